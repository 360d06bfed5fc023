//! Takes a `use` item apart into the names that it binds.

use syn::ext::IdentExt;
use syn::{ItemUse, UseTree};

pub struct Import {
    pub path: Vec<String>,
    /// `*` for a glob, and `_` for a trait that gets no name.
    pub name: String,
}

/// A path that starts with `::` has an empty first segment.
pub fn of(item: &ItemUse) -> Vec<Import> {
    let (start, mut found) =
        (Vec::from_iter(item.leading_colon.map(|_| String::new())), Vec::new());
    add(&item.tree, start, &mut found);
    found
}

fn add(tree: &UseTree, mut path: Vec<String>, found: &mut Vec<Import>) {
    let (last, name) = match tree {
        UseTree::Path(step) => {
            path.push(step.ident.unraw().to_string());
            return add(&step.tree, path, found);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| add(tree, path.clone(), found));
        }
        UseTree::Glob(_) => return found.push(Import { path, name: "*".to_owned() }),
        UseTree::Name(leaf) => (&leaf.ident, None),
        UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.unraw().to_string())),
    };
    if last != "self" || path.is_empty() {
        path.push(last.unraw().to_string());
    }
    let name = name.or_else(|| path.last().cloned()).unwrap_or_default();
    found.push(Import { path, name });
}

//! Decides which folders are copied, by following the `path` of every dependency.

use crate::files;
use crate::workspace::{Workspace, folder_of};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item, TableLike};

pub struct Packages {
    /// The folders to copy, each with all that is under it.
    pub trees: BTreeSet<PathBuf>,
    /// Each manifest that a path leads to, by its folder.
    pub manifests: BTreeMap<PathBuf, DocumentMut>,
}

impl Packages {
    pub fn is_copied(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.trees.contains(folder))
    }
}

pub fn find(workspace: &Workspace) -> Result<Packages> {
    let members = workspace.members().iter().map(|package| files::normalize(folder_of(package)));
    let trees: BTreeSet<_> = members.chain([workspace.root.clone()]).collect();
    let mut waiting: Vec<_> =
        trees.iter().chain(workspace.overrides.patches.values()).cloned().collect();
    let mut packages = Packages { trees, manifests: BTreeMap::new() };
    // Each pair says: if the first folder is copied, the second must be.
    let mut ties = Vec::new();
    while let Some(folder) = waiting.pop() {
        if packages.manifests.contains_key(&folder) {
            continue;
        }
        let mut manifest = match read(&folder) {
            Ok(manifest) => manifest,
            // Cargo has read what the build needs, so this is a path that it ignores.
            Err(_) if !packages.trees.contains(&folder) => continue,
            Err(error) => return Err(error),
        };
        let mut inherits = false;
        for (_, dependency) in dependencies(&mut manifest) {
            inherits |= dependency.contains_key("workspace");
            if let Some(path) = dependency.get("path").and_then(Item::as_str) {
                let path = files::normalize(&folder.join(path));
                // Left where it is, a package that depends on a member would link the original too.
                ties.push((path.clone(), folder.clone()));
                waiting.push(path);
            }
        }
        if let Some(root) = workspace_root(&folder, &manifest, inherits) {
            ties.push((folder.clone(), root.clone()));
            waiting.push(root);
        }
        packages.manifests.insert(folder, manifest);
    }
    while let Some((_, next)) =
        ties.iter().find(|(a, b)| packages.is_copied(a) && !packages.is_copied(b))
    {
        packages.trees.insert(next.clone());
    }
    Ok(packages)
}

fn read(folder: &Path) -> Result<DocumentMut> {
    let path = folder.join("Cargo.toml");
    files::read(&path)?.parse().with_context(|| format!("cannot parse {}", path.display()))
}

/// The root of the workspace from which the package in `folder` inherits, if it does.
fn workspace_root(
    folder: &Path,
    manifest: &DocumentMut,
    inherits_dependency: bool,
) -> Option<PathBuf> {
    let package = manifest.get("package")?.as_table_like()?;
    if let Some(root) = package.get("workspace").and_then(Item::as_str) {
        return Some(files::normalize(&folder.join(root)));
    }
    let mut fields = package.iter().map(|(_, field)| field).chain(manifest.get("lints"));
    if !inherits_dependency && !fields.any(|field| field.get("workspace").is_some()) {
        return None;
    }
    let is_root = |folder: &&Path| read(folder).is_ok_and(|it| it.contains_key("workspace"));
    folder.ancestors().find(is_root).map(Path::to_owned)
}

/// Every dependency that is written as a table, with its key: in `[patch]` and `[replace]` too.
pub fn dependencies(manifest: &mut DocumentMut) -> Vec<(String, &mut dyn TableLike)> {
    fn children(item: &mut Item) -> impl Iterator<Item = (String, &mut Item)> {
        let entries = item.as_table_like_mut().into_iter().flat_map(|table| table.iter_mut());
        entries.map(|(key, item)| (key.get().to_owned(), item))
    }
    fn lists(item: &mut Item) -> impl Iterator<Item = &mut Item> {
        children(item).filter(|(key, _)| key.ends_with("dependencies")).map(|(_, list)| list)
    }

    let mut found = Vec::new();
    for (key, item) in children(manifest.as_item_mut()) {
        match key.as_str() {
            "patch" => found.extend(children(item).map(|(_, list)| list)),
            "target" => found.extend(children(item).flat_map(|(_, platform)| lists(platform))),
            "workspace" => found.extend(lists(item)),
            _ if key == "replace" || key.ends_with("dependencies") => found.push(item),
            _ => {}
        }
    }
    let entries = found.into_iter().flat_map(children);
    entries.filter_map(|(key, entry)| Some((key, entry.as_table_like_mut()?))).collect()
}

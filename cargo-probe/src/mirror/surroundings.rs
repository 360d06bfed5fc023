//! Links to what lies around the copied folders, for `include_str!("../../README.md")` and the like.
//!
//! Linking every neighbour would put the user's home folder within reach of whatever archives
//! `target/`. So links go only to the rest of the repository and to what the source names.

use super::Mirror;
use super::plan::{Entry, Plan, is_above};
use crate::files;
use crate::workspace::Workspace;
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub fn link(plan: &mut Plan, workspace: &Workspace, trees: &BTreeSet<PathBuf>, mirror: &Mirror) {
    let is_copied = |path: &Path| path.ancestors().any(|folder| trees.contains(folder));
    let repository = workspace.root.ancestors().find(|folder| folder.join(".git").exists());
    let mut wanted = named_paths(plan);
    for (path, entry) in plan.iter().filter(|(path, _)| !is_copied(path)) {
        let folder = match entry {
            Entry::Folder if repository.is_some_and(|root| path.starts_with(root)) => path,
            // An edited module needs its neighbours, wherever it is.
            Entry::Text(_) => path.parent().unwrap_or(path),
            _ => continue,
        };
        wanted.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()));
    }
    for path in wanted.iter().filter(|path| !is_copied(path)) {
        let Some(first) = path.ancestors().take_while(|it| !plan.contains_key(*it)).last() else {
            continue;
        };
        let is_in_folder =
            matches!(first.parent().and_then(|it| plan.get(it)), Some(Entry::Folder));
        let is_seen_anyway =
            (first.ends_with(".git") || first.ends_with(".cargo")) && is_above(first, mirror);
        if is_in_folder && first.exists() && !is_seen_anyway && !mirror.folder.starts_with(first) {
            plan.insert(first.to_owned(), Entry::Link(first.to_owned()));
        }
    }
}

/// What the strings with `../` may mean: from their file, or from its package's folder.
fn named_paths(plan: &Plan) -> BTreeSet<PathBuf> {
    let upward = Regex::new(r#"["'](?:\{\w*\})?/?((?:[\w.-]+/)*\.\./[^"'\n]*)"#)
        .expect("the pattern is valid");
    let mut named = BTreeSet::new();
    for (path, entry) in plan {
        let read;
        let text = match entry {
            Entry::Text(text) => text,
            Entry::Copy if path.extension().is_some_and(|it| it == "rs" || it == "toml") => {
                read = fs::read_to_string(path).unwrap_or_default();
                &read
            }
            _ => continue,
        };
        if !text.contains("../") {
            continue;
        }
        let package = path.ancestors().find(|it| plan.contains_key(&it.join("Cargo.toml")));
        for found in upward.captures_iter(text) {
            let bases = path.parent().into_iter().chain(package);
            named.extend(bases.map(|base| files::normalize(&base.join(&found[1]))));
        }
    }
    named
}

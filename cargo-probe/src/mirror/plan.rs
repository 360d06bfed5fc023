//! What the mirror should hold.

use super::{Edits, Mirror, surroundings};
use crate::files;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub enum Entry {
    Folder,
    Copy,
    /// A copy that Cargo goes on to change. It is renewed only when the original changes.
    Seed,
    Text(String),
    Link(PathBuf),
}

/// The entries by the absolute path of their original, so a folder comes before what it holds.
pub type Plan = BTreeMap<PathBuf, Entry>;

pub fn make(
    workspace: &Workspace,
    trees: &BTreeSet<PathBuf>,
    edits: Edits,
    mirror: &Mirror,
) -> Result<Plan> {
    let mut plan = Plan::new();
    for (path, text) in edits {
        plan.extend(path.ancestors().skip(1).map(|folder| (folder.to_owned(), Entry::Folder)));
        plan.insert(path, Entry::Text(text));
    }
    let ours = [&workspace.target, &workspace.folder].map(fs::canonicalize);
    let mut walk = Walk { plan, trees, mirror, ours: ours.into_iter().flatten().collect() };
    for tree in trees.iter().filter(|it| !it.ancestors().skip(1).any(|up| trees.contains(up))) {
        walk.folder(tree).with_context(|| format!("cannot read {}", tree.display()))?;
    }
    let mut plan = walk.plan;
    plan.insert(workspace.root.join("Cargo.lock"), Entry::Seed);
    if workspace.target == workspace.root.join("target") {
        // Tests take it for granted as a place for scratch files.
        plan.insert(workspace.target.clone(), Entry::Folder);
        // nextest writes its JUnit report there, and CI looks for it in the user's folder.
        if workspace.root.join(".config/nextest.toml").exists() {
            let reports = workspace.target.join("nextest");
            files::create_folder(&reports)?;
            plan.insert(reports.clone(), Entry::Link(reports));
        }
    }
    surroundings::link(&mut plan, workspace, trees, mirror);
    Ok(plan)
}

/// Whether a Cargo started inside the mirror finds `path` anyway, on its way up.
pub fn is_above(path: &Path, mirror: &Mirror) -> bool {
    path.parent().is_some_and(|folder| mirror.folder.starts_with(folder))
}

struct Walk<'a> {
    plan: Plan,
    trees: &'a BTreeSet<PathBuf>,
    mirror: &'a Mirror,
    /// The real paths of the folders that the mirror itself is in.
    ours: Vec<PathBuf>,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Path) -> std::io::Result<()> {
        let entries = fs::read_dir(folder)?;
        self.plan.insert(folder.to_owned(), Entry::Folder);
        for entry in entries {
            let entry = entry?;
            self.entry(entry.path(), entry.file_type()?);
        }
        Ok(())
    }

    fn entry(&mut self, path: PathBuf, kind: fs::FileType) {
        let is_needed = match self.plan.get(&path) {
            // It leads to an edited file, so it is a real folder even if the original is a link.
            Some(Entry::Folder) => true,
            Some(_) => return,
            None => false,
        };
        if (!kind.is_file() && self.is_build_output(&path)) || self.is_config_seen_anyway(&path) {
            return;
        }
        let entry = if path.ends_with(".git") {
            return self.repository(path);
        } else if kind.is_symlink() && !is_needed {
            Entry::Link(self.destination(&path))
        } else if kind.is_file() {
            Entry::Copy
        } else if !kind.is_dir() && !is_needed {
            // A socket or a pipe.
            Entry::Link(path.clone())
        } else if (is_needed || !path.ends_with("node_modules")) && self.folder(&path).is_ok() {
            return;
        } else {
            // Too large to copy, or not ours to read.
            Entry::Link(path.clone())
        };
        self.plan.insert(path, entry);
    }

    fn is_build_output(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|real| self.ours.contains(&real))
            || path.join(".rustc_info.json").exists()
            || (path.ends_with("target") && path.join("CACHEDIR.TAG").exists())
    }

    /// Cargo joins the lists of a configuration that it reads twice, so flags would be repeated.
    fn is_config_seen_anyway(&self, path: &Path) -> bool {
        (path.ends_with(".cargo/config.toml") || path.ends_with(".cargo/config"))
            && path.parent().is_some_and(|folder| is_above(folder, self.mirror))
    }

    /// Copies the files that build scripts watch. They do not make a repository, so git goes on
    /// up to the user's, and never takes the edited files for its work tree.
    fn repository(&mut self, path: PathBuf) {
        if !path.is_dir() {
            return;
        }
        if !is_above(&path, self.mirror) {
            self.plan.insert(path.clone(), Entry::Link(path));
            return;
        }
        for name in ["HEAD", "index", "logs", "packed-refs", "refs"] {
            if let Ok(found) = fs::metadata(path.join(name)) {
                self.entry(path.join(name), found.file_type());
            }
        }
        self.plan.insert(path, Entry::Folder);
    }

    /// Where the mirror's twin of `link` points: at the copy if there is one, else at the original.
    fn destination(&self, link: &Path) -> PathBuf {
        let written = fs::read_link(link).unwrap_or_else(|_| link.to_owned());
        let joined = link.parent().unwrap_or(link).join(&written);
        let original = files::normalize(&joined);
        let is_copied = original.ancestors().any(|folder| self.trees.contains(folder))
            && !original
                .ancestors()
                .any(|folder| self.is_build_output(folder) && !self.plan.contains_key(folder));
        match (is_copied, written.is_absolute()) {
            (true, false) => written,
            (true, true) => self.mirror.path_of(&original),
            (false, _) => joined,
        }
    }
}

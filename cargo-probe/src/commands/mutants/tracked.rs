//! Warns of the tracked files that the tests have changed.

use crate::{files, git, source, status};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Its drop compares the files with what they held when it was made.
pub struct TrackedFiles<'a> {
    root: &'a Path,
    /// `None` outside a repository.
    before: Option<BTreeMap<PathBuf, Option<u64>>>,
}

impl<'a> TrackedFiles<'a> {
    pub fn watch(root: &'a Path) -> Self {
        Self { root, before: git::modified_files(root).ok() }
    }

    /// A value that changes with what any tracked file holds.
    pub fn state(root: &Path) -> String {
        files::key((git::index(root).ok(), git::modified_files(root).ok()))
    }
}

impl Drop for TrackedFiles<'_> {
    fn drop(&mut self) {
        let Some((before, after)) = self.before.take().zip(git::modified_files(self.root).ok())
        else {
            return;
        };
        let all = BTreeSet::from_iter(before.keys().chain(after.keys()));
        for path in all.into_iter().filter(|&path| before.get(path) != after.get(path)) {
            let path = source::display_path(self.root, path);
            status::warning(format_args!(
                "{path} is tracked, and has changed while the tests ran; see `git diff`"
            ));
        }
    }
}

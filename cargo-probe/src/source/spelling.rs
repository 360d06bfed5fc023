//! How the compiler spells a file's path, as in `file!()`, and the way back.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spelling {
    /// Where relative paths start, if the crate has any.
    pub folder: Option<PathBuf>,
    /// The user's `--remap-path-prefix`, of which the last that matches applies.
    pub remaps: Vec<(PathBuf, PathBuf)>,
}

impl Spelling {
    pub fn apply(&self, path: &Path) -> PathBuf {
        let remapped =
            |(from, to): &(PathBuf, PathBuf)| Some(to.join(path.strip_prefix(from).ok()?));
        self.remaps.iter().rev().find_map(remapped).unwrap_or_else(|| path.to_owned())
    }

    /// The spelling of the absolute path `file`, if the compiler takes the straight way to it.
    pub fn of(&self, file: &Path) -> PathBuf {
        let relative = self.folder.as_ref().and_then(|folder| pathdiff::diff_paths(file, folder));
        self.apply(relative.as_deref().unwrap_or(file))
    }

    /// The absolute path of each file that would be spelled so.
    pub fn meanings<'a>(&'a self, spelled: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        let unmapped =
            |(from, to): &(PathBuf, PathBuf)| Some(from.join(spelled.strip_prefix(to).ok()?));
        let paths = self.remaps.iter().filter_map(unmapped).chain([spelled.to_owned()]);
        let paths = paths.filter(move |path| self.apply(path) == spelled);
        let paths = paths.map(|path| self.folder.clone().unwrap_or_default().join(path));
        paths.filter(|path| path.has_root()).map(|path| crate::files::resolve(&path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_each_path_that_the_last_matching_prefix_turns_into_it() {
        let remaps = [("a", "x"), ("b", "x"), ("b/in", "y")].map(|(a, b)| (a.into(), b.into()));
        let spelling = Spelling { folder: Some("/ws".into()), remaps: remaps.into() };
        let meanings = |name| spelling.meanings(Path::new(name)).collect::<Vec<_>>();
        assert_eq!(meanings("x/f.rs"), ["/ws/a/f.rs", "/ws/b/f.rs", "/ws/x/f.rs"].map(Path::new));
        assert_eq!(meanings("x/in/f.rs"), ["/ws/a/in/f.rs", "/ws/x/in/f.rs"].map(Path::new));
        assert!(meanings("a/f.rs").is_empty());
    }
}

//! Where the compiler must read another file than the source names.
//!
//! A relative path stays among the spliced files, and an absolute one leads to the originals. That
//! is wrong for source that is embedded as data, and for code that a variable locates. One letter
//! of such a path or variable is changed, and the wrapper gives the new name its meaning.

use super::includes::Quoted;
use super::modules::Found;
use super::text;
use crate::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Detours {
    /// Each path on which the compiler looks for a module, with its `..` and its links.
    pub routes: BTreeSet<PathBuf>,
    /// New file names, each with the original that it must lead to.
    pub originals: BTreeMap<PathBuf, PathBuf>,
    /// New variables, each with the one whose path it must give among the spliced files.
    pub variables: BTreeMap<String, String>,
}

impl Detours {
    /// Changes the letters in `found`, and returns whether it has any. `is_module` takes a path.
    pub(super) fn add(&mut self, found: &mut Found, is_module: impl Fn(&Path) -> bool) -> bool {
        self.routes.append(&mut found.routes);
        let mut letters = Vec::new();
        for Quoted { value, letter } in &found.outline.embedded_sources {
            let route = found.file.with_file_name(value);
            if Path::new(value).is_relative() && is_module(&files::resolve(&route)) {
                self.originals.insert(route.with_extension("r~"), files::resolve(&route));
                letters.push((*letter, "~"));
            }
        }
        for Quoted { value, letter } in &found.followed_variables {
            let new = if value.starts_with('_') { "Z" } else { "_" };
            self.variables.insert(format!("{new}{}", &value[1..]), value.clone());
            letters.push((*letter, new));
        }
        let start = text::split_preamble(&found.text).0.len();
        for (at, letter) in &letters {
            found.text.replace_range(start + at..=start + at, letter);
        }
        !letters.is_empty()
    }
}

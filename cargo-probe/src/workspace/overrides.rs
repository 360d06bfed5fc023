//! The dependencies that Cargo's configuration redirects to local folders.
//!
//! Stable Cargo cannot print its configuration. It has accepted these files by now, so one that
//! cannot be read here is one that it does not need.

use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Context, Result};
use cargo_metadata::semver::Version;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item, Value};

#[derive(Default)]
pub struct Overrides {
    /// The folder of each `[patch]` that has one, by its source and its key.
    pub patches: BTreeMap<[String; 2], PathBuf>,
    /// The folders in `paths`, which Cargo searches for packages.
    pub paths: Vec<PathBuf>,
    skips_includes: bool,
}

impl Overrides {
    pub fn read(args: &CargoArgs) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest_first = here.ancestors().map(|folder| folder.join(".cargo"));
        let folders: Vec<_> = nearest_first.chain(home::cargo_home_with_cwd(&here)).collect();
        let about = cargo::stdout(&mut cargo::command(&["--version"]))?;
        let mut overrides = Self { skips_includes: predates_includes(&about), ..Self::default() };
        for folder in folders.iter().rev() {
            let names = ["config", "config.toml"].map(|name| folder.join(name));
            names.iter().find(|path| path.exists()).inspect(|path| overrides.add_file(path));
        }
        for value in args.values("--config") {
            if here.join(value).is_file() {
                overrides.add_file(&here.join(value));
            } else {
                overrides.add(&value.to_string_lossy(), &here, &here);
            }
        }
        Ok(overrides)
    }

    fn add_file(&mut self, path: &Path) {
        if let (Ok(text), Some(folder)) = (files::read(path), path.parent()) {
            self.add(&text, folder, folder.parent().unwrap_or(folder));
        }
    }

    /// Puts `text` over what was read before. Its includes start in `folder`, other paths in `base`.
    fn add(&mut self, text: &str, folder: &Path, base: &Path) {
        let Ok(config) = text.parse::<DocumentMut>() else { return };
        for include in list(config.get("include").filter(|_| !self.skips_includes)) {
            let path = include.as_inline_table().map_or(Some(&include), |keys| keys.get("path"));
            path.and_then(Value::as_str).inspect(|path| self.add_file(&folder.join(path)));
        }
        let absolute = |path: &str| files::normalize(&base.join(path));
        self.paths.extend(list(config.get("paths")).iter().filter_map(Value::as_str).map(absolute));
        for (source, patches) in entries(config.get("patch")) {
            for (key, patch) in entries(Some(patches)) {
                if let Some(path) = patch.get("path").and_then(Item::as_str) {
                    self.patches.insert([source, key].map(str::to_owned), absolute(path));
                }
            }
        }
    }
}

/// Whether the Cargo that says `about` itself ignores the key `include`. A nightly may read it.
fn predates_includes(about: &str) -> bool {
    let version = about.split_whitespace().nth(1).and_then(|word| Version::parse(word).ok());
    version.is_some_and(|version| version.pre.is_empty() && version < Version::new(1, 94, 0))
}

/// The elements of an array, or of an array of tables.
fn list(item: Option<&Item>) -> toml_edit::Array {
    let value = item.and_then(|item| item.clone().into_value().ok());
    value.as_ref().and_then(Value::as_array).cloned().unwrap_or_default()
}

fn entries(item: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    item.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_overrules_its_includes_and_a_later_include_an_earlier_one() {
        let top = tempfile::tempdir().unwrap();
        let write = |path: &str, text| files::write_if_changed(&top.path().join(path), text);
        write("a/first.toml", "patch.r = { x.path = '1', y.path = '1', z.path = '1' }").unwrap();
        write("a/b/second.toml", "patch.r = { y.path = '2', z.path = '2' }").unwrap();
        let own = "[patch.r]\nz.path = '3'\n[[include]]\npath = 'first.toml'\n\
                   [[include]]\npath = 'b/second.toml'\n\
                   [[include]]\npath = 'absent.toml'\noptional = true";
        write("a/own.toml", own).unwrap();
        let mut overrides = Overrides::default();
        overrides.add_file(&top.path().join("a/own.toml"));
        let folders: Vec<_> = overrides.patches.into_values().collect();
        assert_eq!(folders, ["1", "a/2", "3"].map(|path| top.path().join(path)));
    }
}

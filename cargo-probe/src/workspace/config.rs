//! The compiler and the wrappers that the user has told Cargo to run.
//!
//! Stable Cargo cannot print its configuration. It has accepted these files by now, so one that
//! cannot be read here is one that it does not need.

use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Context, Result};
use cargo_metadata::cargo_platform::Platform;
use cargo_metadata::semver::Version;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item, Value};

/// The keys in `[build]`.
const KEYS: [&str; 4] = ["rustc", "rustc-wrapper", "rustc-workspace-wrapper", "rustdoc"];

pub struct Compilers {
    pub rustc: PathBuf,
    pub rustdoc: PathBuf,
    pub wrapper: Option<PathBuf>,
    pub workspace_wrapper: Option<PathBuf>,
    /// Those of `--target`, or else of `build.target`.
    pub targets: Vec<String>,
    /// The words of each runner, by its triple or its `cfg(..)`. A variable's is by its name.
    runners: BTreeMap<String, Vec<OsString>>,
}

#[derive(Default)]
struct Reader {
    programs: BTreeMap<&'static str, PathBuf>,
    targets: Vec<String>,
    runners: BTreeMap<String, Vec<OsString>>,
    skips_includes: bool,
}

impl Compilers {
    /// Reads each source of settings over those that Cargo ranks below it.
    pub fn read(args: &CargoArgs) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest_first = here.ancestors().map(|folder| folder.join(".cargo"));
        let folders: Vec<_> = nearest_first.chain(home::cargo_home_with_cwd(&here)).collect();
        let about = cargo::stdout(&mut cargo::command(&["--version"]))?;
        let mut reader = Reader { skips_includes: predates_includes(&about), ..Reader::default() };
        for folder in folders.iter().rev() {
            let names = ["config", "config.toml"].map(|name| folder.join(name));
            names.iter().find(|path| path.exists()).inspect(|path| reader.add_file(path));
        }
        reader.add_variables("CARGO_BUILD_", &here);
        reader.add_target_variables(&here);
        for value in args.values("--config") {
            if here.join(value).is_file() {
                reader.add_file(&here.join(value));
            } else {
                reader.add(&value.to_string_lossy(), &here, &here);
            }
        }
        reader.add_variables("", &here);
        let [rustc, wrapper, workspace_wrapper, rustdoc] =
            KEYS.map(|key| reader.programs.remove(key).filter(|it| !it.as_os_str().is_empty()));
        let rustc = rustc.unwrap_or_else(|| "rustc".into());
        let rustdoc = rustdoc.unwrap_or_else(|| "rustdoc".into());
        let Reader { targets, runners, .. } = reader;
        let named = Vec::from_iter(args.values("--target").map(|it| it.to_string_lossy().into()));
        let targets = if named.is_empty() { targets } else { named };
        Ok(Self { rustc, rustdoc, wrapper, workspace_wrapper, targets, runners })
    }

    /// The variable that sets the runner of `triple`.
    pub fn runner_variable(triple: &str) -> String {
        format!("CARGO_TARGET_{}_RUNNER", triple.to_uppercase().replace(['-', '.'], "_"))
    }

    /// The words before a program for `triple`, which has the options `cfgs`.
    pub fn runner(&self, triple: &str, cfgs: &str) -> &[OsString] {
        let cfgs = Vec::from_iter(cfgs.lines().flat_map(str::parse));
        let holds = |key: &str| key.parse::<Platform>().is_ok_and(|it| it.matches(triple, &cfgs));
        let named = [&Self::runner_variable(triple), triple]
            .into_iter()
            .find_map(|it| self.runners.get(it));
        named
            .or(self.runners.iter().find(|(key, _)| holds(key)).map(|it| it.1))
            .map_or(&[], Vec::as_slice)
    }
}

impl Reader {
    fn add_variables(&mut self, prefix: &str, here: &Path) {
        for key in KEYS {
            let name = format!("{prefix}{}", key.to_uppercase().replace('-', "_"));
            std::env::var(name).into_iter().for_each(|program| self.set(key, &program, here));
        }
    }

    fn add_target_variables(&mut self, here: &Path) {
        std::env::var("CARGO_BUILD_TARGET").into_iter().for_each(|it| self.targets = vec![it]);
        for (name, value) in std::env::vars_os() {
            if let Some(name) = name.to_str().filter(|it| it.ends_with("_RUNNER")) {
                self.set_runner(name, value.to_string_lossy().split_whitespace(), here);
            }
        }
    }

    fn add_file(&mut self, path: &Path) {
        if let (Ok(text), Some(folder)) = (files::read(path), path.parent()) {
            self.add(&text, folder, folder.parent().unwrap_or(folder));
        }
    }

    /// The includes of `text` start in `folder`, and its other paths in `base`.
    fn add(&mut self, text: &str, folder: &Path, base: &Path) {
        let Ok(config) = text.parse::<DocumentMut>() else { return };
        for include in list(config.get("include").filter(|_| !self.skips_includes)) {
            let path = include.as_inline_table().map_or(Some(&include), |keys| keys.get("path"));
            path.and_then(Value::as_str).inspect(|path| self.add_file(&folder.join(path)));
        }
        for key in KEYS {
            let program = config.get("build").and_then(|build| build.get(key)?.as_str());
            program.inspect(|program| self.set(key, program, base));
        }
        if let Some(targets) = config.get("build").and_then(|build| build.get("target")) {
            self.targets = words(targets).map(Into::into).collect();
        }
        for (key, table) in
            config.get("target").and_then(Item::as_table_like).iter().flat_map(|it| it.iter())
        {
            table.get("runner").inspect(|runner| self.set_runner(key, words(runner), base));
        }
    }

    fn set(&mut self, key: &'static str, program: &str, base: &Path) {
        self.programs.insert(key, locate(program, base));
    }

    fn set_runner<'a>(&mut self, key: &str, mut words: impl Iterator<Item = &'a str>, base: &Path) {
        let program = words.next().map(|program| locate(program, base).into());
        self.runners
            .insert(key.to_owned(), program.into_iter().chain(words.map(Into::into)).collect());
    }
}

/// A bare name is one on the `PATH`.
fn locate(program: &str, base: &Path) -> PathBuf {
    if program.contains(std::path::is_separator) { base.join(program) } else { program.into() }
}

/// Those of a string, or of an array of strings.
fn words(item: &Item) -> impl Iterator<Item = &str> {
    let listed = item.as_array().into_iter().flatten().filter_map(Value::as_str);
    item.as_str().into_iter().flat_map(str::split_whitespace).chain(listed)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_overrules_its_includes_and_a_later_include_an_earlier_one() {
        let top = tempfile::tempdir().unwrap();
        let write = |path: &str, text| files::write_if_changed(&top.path().join(path), text);
        let first = "build = { rustc = 'x/1', rustc-wrapper = '1', rustc-workspace-wrapper = '1' }";
        write("a/first.toml", first).unwrap();
        write(
            "a/b/second.toml",
            "build = { rustc-wrapper = '2', rustc-workspace-wrapper = 'x/2' }",
        )
        .unwrap();
        let own = "[build]\nrustc-wrapper = 'bare'\n[[include]]\npath = 'first.toml'\n\
                   [[include]]\npath = 'b/second.toml'\n\
                   [[include]]\npath = 'absent.toml'\noptional = true";
        write("a/own.toml", own).unwrap();
        let mut reader = Reader::default();
        reader.add_file(&top.path().join("a/own.toml"));
        let expected = [top.path().join("x/1"), "bare".into(), top.path().join("a/x/2")];
        assert_eq!(
            Vec::from_iter(KEYS.iter().flat_map(|key| reader.programs.remove(key))),
            expected
        );
    }
}

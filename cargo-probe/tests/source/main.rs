//! Reading a crate's source: its files, the attributes' places and what is left out.

#[path = "../common/mod.rs"]
mod common;

mod built;
mod exclusions;
mod macros;
mod modules;
mod splicing;
mod unmeasured;

use cargo_probe::data::{self, Selection};
use cargo_probe::source::{self, Survey, Target, Treatment, Wanted};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// A package named `shop`. Its crates are `src/lib.rs` and, if there is one, `build.rs`.
struct Package {
    folder: TempDir,
    wanted: Wanted,
}

impl Package {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in files.iter().chain(&[("Cargo.toml", "")]) {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { folder, wanted: Wanted { names_strays: true, ..Wanted::default() } }
    }

    fn of(library: &str) -> Self {
        Self::new(&[("src/lib.rs", library)])
    }

    fn survey(&self) -> Survey {
        let target = |path: &str, is_build_script: bool| Target {
            package: "shop".to_owned(),
            name: "shop".to_owned(),
            root_file: self.folder.path().join(path),
            runtime: "::probe_core".to_owned(),
            is_test_code: is_build_script,
            is_selected: true,
            unchanged_because: is_build_script.then(|| "a build script".to_owned()),
            ..Target::default()
        };
        let targets = [target("src/lib.rs", false), target("build.rs", true)];
        source::survey(self.folder.path(), &targets, &self.wanted).unwrap()
    }

    fn treatment(&self, path: &str) -> Option<Treatment> {
        self.survey().inventory.files.remove(path).map(|file| file.treatment)
    }

    fn spliced(&self) -> String {
        self.survey().spliced.remove(Path::new("src/lib.rs")).unwrap()
    }

    fn list(&self) -> String {
        data::list(self.folder.path(), &self.survey(), &Selection::default()).unwrap()
    }

    /// What follows `label` on each line of the list that has it.
    fn listed(&self, label: &str) -> Vec<String> {
        self.list().lines().filter_map(|line| Some(line.split_once(label)?.1.to_owned())).collect()
    }

    fn functions(&self) -> Vec<String> {
        self.listed(": Function in ")
    }

    fn unmeasured(&self) -> Vec<String> {
        self.listed(": not measured: ")
    }

    /// The line and kind of each probe, as in `1 Function, 2 Call`.
    fn probes(&self) -> String {
        let probe = |line: &str| {
            let (place, rest) = line.split_once(": ").unwrap();
            format!("{} {}", place.split(':').nth(1).unwrap(), rest.split(' ').next().unwrap())
        };
        let list = self.list();
        let probes = list.lines().filter(|line| !line.contains("not measured"));
        probes.map(probe).collect::<Vec<_>>().join(", ")
    }
}

//! The workspace's crates, and which of them can take probes.

use super::{Resolved, Workspace, folder_of};
use crate::source::{NEEDS_STD, Target};
use cargo_metadata::{CrateType, Dependency, DependencyKind, Edition, Package, TargetKind};
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

pub const RUNTIME_PACKAGE: &str = "probe-core";

impl Workspace {
    /// `selected` has the names of packages.
    pub fn targets(
        &self,
        selected: &BTreeSet<String>,
        measures_build_scripts: bool,
    ) -> Vec<Target> {
        let mut targets = Vec::new();
        for package in self.members() {
            let runtime = runtime_key(package).replace('-', "_");
            for target in &package.targets {
                let prefix = if target.edition == Edition::E2015 { "" } else { "::" };
                let is_left_out = target.is_custom_build() && !measures_build_scripts;
                let obstacle =
                    obstacle(package, target).or(is_left_out.then_some("a build script"));
                let folder = folder_of(package).to_string_lossy().into_owned();
                targets.push(Target {
                    package: package.name.to_string(),
                    name: target.name.replace('-', "_"),
                    root_file: crate::files::normalize(target.src_path.as_std_path()),
                    runtime: format!("{prefix}{runtime}"),
                    binary_id: binary_id(package, target),
                    is_build_script: target.is_custom_build(),
                    is_proc_macro: target.is_proc_macro(),
                    is_test_code: target.is_test()
                        || target.is_bench()
                        || target.is_example()
                        || is_left_out,
                    is_selected: selected.contains(package.name.as_str()),
                    unchanged_because: obstacle.map(str::to_owned),
                    variables: [("CARGO_MANIFEST_DIR".to_owned(), folder)].into(),
                    ..Target::default()
                });
            }
        }
        targets
    }

    /// The members whose code runs in a build script or a procedural macro of another member.
    pub fn used_by_the_build(&self) -> BTreeSet<String> {
        let mut used = BTreeSet::new();
        loop {
            let known = used.len();
            for package in self.members() {
                let is_used = used.contains(package.name.as_str())
                    || package.targets.iter().any(|target| target.is_proc_macro());
                let runs = |it: &&Dependency| {
                    it.kind == DependencyKind::Build || is_used && it.kind == DependencyKind::Normal
                };
                let local = package.dependencies.iter().filter(|it| it.path.is_some());
                used.extend(local.filter(runs).map(|it| it.name.clone()));
            }
            if used.len() == known {
                return used;
            }
        }
    }

    pub fn has_build_script(&self) -> bool {
        self.members().iter().flat_map(|package| &package.targets).any(|it| it.is_custom_build())
    }

    pub fn has_crate_type(&self, wanted: &CrateType) -> bool {
        let mut targets = self.members().iter().flat_map(|package| &package.targets);
        targets.any(|target| target.crate_types.contains(wanted))
    }

    /// Whether a member has a binary or an example.
    pub fn has_program(&self) -> bool {
        let mut targets = self.members().iter().flat_map(|package| &package.targets);
        targets.any(|target| target.is_bin() || target.is_example())
    }

    /// The binary that `cargo run` starts when none is named, if it can choose one.
    pub fn default_binary(&self, resolved: &Resolved) -> Option<&str> {
        let selected =
            self.members().iter().filter(|it| resolved.selected.contains(it.name.as_str()));
        let defaults: Vec<_> =
            selected.clone().filter_map(|it| it.default_run.as_deref()).collect();
        let binaries = selected.flat_map(|it| &it.targets).filter(|target| target.is_bin());
        match (&defaults[..], &binaries.collect::<Vec<_>>()[..]) {
            ([name], _) => Some(name),
            (_, [binary]) => Some(&binary.name),
            _ => None,
        }
    }
}

fn binary_id(package: &Package, target: &cargo_metadata::Target) -> Option<String> {
    let (package, name) = (&package.name, &target.name);
    match target.kind.first()? {
        TargetKind::CustomBuild | TargetKind::Example => None,
        TargetKind::Test => Some(format!("{package}::{name}")),
        kind @ (TargetKind::Bin | TargetKind::Bench) => Some(format!("{package}::{kind}/{name}")),
        _ => Some(package.to_string()),
    }
}

/// The name under which `package` depends on probe-core. Cargo allows it only one.
fn runtime_key(package: &Package) -> &str {
    let existing = package.dependencies.iter().filter(|it| it.name == RUNTIME_PACKAGE);
    existing.filter_map(|it| it.rename.as_deref()).next().unwrap_or(RUNTIME_PACKAGE)
}

fn obstacle(package: &Package, target: &cargo_metadata::Target) -> Option<&'static str> {
    if package.name.as_str() == RUNTIME_PACKAGE {
        Some("it is the probes' own runtime")
    } else if has_panic_handler(package, target) {
        Some(NEEDS_STD)
    } else {
        None
    }
}

fn has_panic_handler(package: &Package, target: &cargo_metadata::Target) -> bool {
    static NO_STD: LazyLock<Regex> = LazyLock::new(|| pattern(r"#!\[[^\]]*(?-u:\b)no_std(?-u:\b)"));
    static HANDLER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"#\[[^\]]*(?-u:\b)panic_handler\s*\)?\]"));
    let root = target.src_path.as_std_path();
    let holds =
        |file: &Path, regex: &Regex| fs::read_to_string(file).is_ok_and(|it| regex.is_match(&it));
    let is_other_root =
        |file: &Path| file != root && package.targets.iter().any(|it| it.src_path == file);
    holds(root, &NO_STD)
        && root.parent().is_some_and(|folder| {
            any_source(folder, &|file| !is_other_root(file) && holds(file, &HANDLER))
        })
}

/// Matches `attribute` where a line starts with it, and so not in a comment.
fn pattern(attribute: &str) -> Regex {
    Regex::new(&format!(r"(?m)^\u{{feff}}?\s*(#!?\[[^\]]*\]\s*)*{attribute}"))
        .expect("the pattern is valid")
}

/// Whether `test` holds for a Rust file that may be a module of the crate in `folder`.
fn any_source(folder: &Path, test: &dyn Fn(&Path) -> bool) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_foreign =
                ["bin", "examples", "target", "tests"].iter().any(|it| path.ends_with(it));
            !is_foreign && !path.join("Cargo.toml").exists() && any_source(&path, test)
        } else {
            path.extension().is_some_and(|extension| extension == "rs") && test(&path)
        }
    })
}

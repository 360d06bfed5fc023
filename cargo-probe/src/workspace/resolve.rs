//! Asks Cargo which packages the command line selects, and what they depend on.

use super::{CONTEXT_FLAGS, RUNTIME_PACKAGE, Workspace};
use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::process::Stdio;

const SELECTION_FLAGS: &[&str] = &[
    "--all",
    "--all-features",
    "--color",
    "--exclude",
    "--features",
    "--no-default-features",
    "--package",
    "--quiet",
    "--target",
    "--workspace",
];

pub struct Resolved {
    /// The names of the selected packages.
    pub selected: BTreeSet<String>,
}

impl Workspace {
    /// Writes the lock file as a build would, or fails as a build would under `--locked`.
    pub fn resolve(&self, args: &CargoArgs) -> Result<Resolved> {
        Ok(Resolved { selected: packages_in_tree(self, &["--depth=0", "--edges=normal"], args)? })
    }

    /// Cargo's spelling of each dependency in `names`. Members need no mention, and are left out.
    pub fn find_dependencies(
        &self,
        names: &[String],
        args: &CargoArgs,
    ) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        let known =
            if names.is_empty() { BTreeSet::new() } else { packages_in_tree(self, &[], args)? };
        for name in names {
            let is_meant = |known: &&String| known.replace('-', "_") == name.replace('-', "_");
            let Some(name) = known.iter().find(is_meant) else {
                bail!("--dep-coverage: no selected package depends on `{name}`; see `cargo tree`");
            };
            ensure!(name != RUNTIME_PACKAGE, "--dep-coverage: {name} is the probes' own runtime");
            if self.members().iter().all(|member| member.name.as_str() != name) {
                found.insert(name.clone());
            }
        }
        Ok(found)
    }

    /// Whether the workspace has a probe-core of its own, which must be of this version. Call it
    /// after [`Self::resolve`].
    pub fn uses_runtime(&self, args: &CargoArgs) -> Result<bool> {
        const VERSION: &str = env!("CARGO_PKG_VERSION");
        let mut dependencies = self.members().iter().flat_map(|member| &member.dependencies);
        let is_named = dependencies.any(|dependency| dependency.name == RUNTIME_PACKAGE);
        let lock = files::read(&self.root.join("Cargo.lock"));
        // Most have none, and are spared a start of Cargo.
        if !is_named && lock.is_ok_and(|lock| !lock.contains(RUNTIME_PACKAGE)) {
            return Ok(false);
        }
        let mut ask = cargo::command(&["pkgid", RUNTIME_PACKAGE]);
        let Ok(id) = cargo::stdout(ask.args(args.only(CONTEXT_FLAGS))) else {
            ensure!(
                !is_named,
                "the workspace must use just one {RUNTIME_PACKAGE}; \
                 see `cargo tree --invert {RUNTIME_PACKAGE} --target all`"
            );
            return Ok(false);
        };
        let version = id.trim_end().rsplit(['#', '@']).next().unwrap_or_default();
        ensure!(
            version == VERSION,
            "the workspace uses {RUNTIME_PACKAGE} {version}, but this is cargo-probe {VERSION}; \
             depend on {RUNTIME_PACKAGE} {VERSION}, or install cargo-probe {version}"
        );
        Ok(true)
    }
}

/// Unlike `cargo metadata`, this downloads nothing that the build does not need.
fn packages_in_tree(
    workspace: &Workspace,
    reach: &[&str],
    args: &CargoArgs,
) -> Result<BTreeSet<String>> {
    let mut tree = cargo::command(&["tree", "--prefix=none"]);
    tree.args(reach).args(args.only(CONTEXT_FLAGS));
    // Cargo keeps the compiler's answers there for one set of wrappers, and the build has others.
    tree.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|it| (it, &workspace.folder)));
    // To `cargo tree`, `--all` once meant something else.
    let flags = args.only(SELECTION_FLAGS);
    tree.args(flags.map(|word| if word == "--all" { "--workspace".into() } else { word }));
    // Downloads take time, and a change to the lock file is news.
    let output = cargo::capture(tree.stderr(Stdio::inherit()))?;
    ensure!(output.status.success(), "Cargo cannot resolve the workspace as it is written");
    let packages = String::from_utf8_lossy(&output.stdout);
    let packages = anstream::adapter::strip_str(&packages).to_string();
    Ok(packages.lines().filter_map(|line| line.split_whitespace().next()).map(Into::into).collect())
}

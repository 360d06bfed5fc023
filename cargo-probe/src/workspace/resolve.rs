//! Lets Cargo settle the user's own lock file, and say which packages the command line selects.

use super::{CONTEXT_FLAGS, RUNTIME_PACKAGE, Workspace, folder_of};
use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Stdio;
use toml_edit::{DocumentMut, Item, Value};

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
    /// Whether something in the workspace already depends on probe-core.
    pub has_runtime: bool,
}

impl Workspace {
    /// Writes `Cargo.lock` as a build would, or fails as a build would under `--locked`.
    pub fn resolve(&self, args: &CargoArgs) -> Result<Resolved> {
        // Unlike `cargo metadata`, this downloads nothing that the build does not need.
        let mut tree = cargo::command(&["tree", "--depth=0", "--edges=normal", "--prefix=none"]);
        tree.args(args.only(CONTEXT_FLAGS));
        // To `cargo tree`, `--all` once meant something else.
        let flags = args.only(SELECTION_FLAGS);
        tree.args(flags.map(|word| if word == "--all" { "--workspace".into() } else { word }));
        // Downloads take time, and a change to the lock file is news.
        let output = cargo::capture(tree.stderr(Stdio::inherit()))?;
        ensure!(output.status.success(), "Cargo cannot resolve the workspace as it is written");
        let packages = String::from_utf8_lossy(&output.stdout);
        let packages = anstream::adapter::strip_str(&packages).to_string();
        let names = packages.lines().filter_map(|line| line.split_whitespace().next());

        let path = self.root.join("Cargo.lock");
        let lock: DocumentMut = files::read(&path)?
            .parse()
            .with_context(|| format!("cannot parse {}", path.display()))?;
        let locked = lock.get("package").and_then(|packages| packages.as_array_of_tables());
        let mut has_runtime = false;
        for package in locked.into_iter().flatten() {
            has_runtime |= package.get("name").and_then(Item::as_str) == Some(RUNTIME_PACKAGE);
            let dependencies = package.get("dependencies").and_then(Item::as_array);
            for dependency in dependencies.into_iter().flatten().filter_map(Value::as_str) {
                // A version and a source may follow the name.
                self.refuse_path_override(dependency.split(' ').next().unwrap_or(dependency))?;
            }
        }
        Ok(Resolved { selected: names.map(str::to_owned).collect(), has_runtime })
    }

    /// Nothing can take an entry out of `paths`, so the dependency `name` would be the original.
    fn refuse_path_override(&self, name: &str) -> Result<()> {
        let member = self.members().iter().find(|member| member.name.as_str() == name);
        let holds_it = |path: &&PathBuf| member.is_some_and(|it| folder_of(it).starts_with(path));
        if let Some(path) = self.overrides.paths.iter().find(holds_it) {
            bail!(
                "`paths` in Cargo's configuration names {}, so `{name}` would be linked without \
                 probes; use a `[patch]` instead",
                path.display()
            );
        }
        Ok(())
    }
}

//! Links the agent into each program of the mirror.

use super::packages::Packages;
use super::{Edits, Mirror};
use crate::files;
use crate::runtime::{Runtime, agent};
use crate::workspace::{Workspace, takes_agent};
use anyhow::Result;
use cargo_metadata::Package;
use std::path::Path;

pub fn link(
    workspace: &Workspace,
    packages: &Packages,
    runtime: &Runtime,
    mirror: &Mirror,
    edits: &mut Edits,
) -> Result<()> {
    let Some(folder) = &runtime.agent else { return Ok(()) };
    let mut core = runtime.source.clone();
    if let Some(path) = core.get("path").and_then(|path| path.as_str()).map(Path::new) {
        let path = super::manifests::repaired(path, workspace, packages, mirror);
        core.insert("path", files::utf8(&path)?.into());
    }
    agent::write(folder, &core, workspace)?;

    for package in workspace.members() {
        for target in package.targets.iter().filter(|target| takes_agent(package, target)) {
            let path = files::normalize(target.src_path.as_std_path());
            let Ok(text) = files::read(&path) else { continue };
            let is_program =
                target.is_bin() || target.is_example() || target.is_test() || target.is_bench();
            // A library may end up in a build script or a macro, which are not to be watched.
            let is_forced =
                has_binary(package) && super::lints_unused_dependencies(workspace, package, &text);
            let condition = if is_program || is_forced { "" } else { "#[cfg(test)] " };
            *edits.entry(path).or_insert(text) +=
                &format!("\n{condition}extern crate {} as _;\n", agent::CRATE);
        }
    }
    Ok(())
}

/// The table in which `package` depends on the agent. As a dev-dependency it makes no cycle, even
/// where a `[patch]` has the agent's own dependencies use this very package.
pub fn table(package: &Package) -> &'static str {
    if has_binary(package) { "dependencies" } else { "dev-dependencies" }
}

fn has_binary(package: &Package) -> bool {
    package.targets.iter().any(|target| target.is_bin() && takes_agent(package, target))
}

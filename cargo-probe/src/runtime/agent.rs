//! Builds the crate that puts a tracer, profiler or debugger into the user's programs.

use super::libraries::{self, Package, Supply, manifest};
use super::workshop::{CORE, Workshop};
use super::{Compiler, embedded, write_sources};
use crate::files;
use anyhow::Result;
use std::env::consts::DLL_EXTENSION;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Not the package's own name, which a dependency of the user's might have.
pub const CRATE: &str = "cargo_probe_agent";

/// Those of probe-agent and probe-tools, by the names of their crates.
const DEPENDENCIES: [(&str, &str); 10] = [
    ("allocator_api2", "{ package = 'allocator-api2', version = '0.4' }"),
    ("dashmap", "'6'"),
    ("globset", "{ version = '0.4', default-features = false }"),
    ("libc", "'0.2'"),
    ("once_cell", "'1'"),
    ("postcard", "{ version = '1', default-features = false, features = ['use-std'] }"),
    ("regex", "{ version = '1', default-features = false, features = ['std', 'unicode'] }"),
    ("serde", "{ version = '1', features = ['derive'] }"),
    ("spin", "{ version = '0.12', default-features = false, features = ['spin_mutex'] }"),
    ("strsim", "'0.11'"),
];

/// Gets the dependencies without building them.
pub fn fetch(supply: &Supply, compiler: &Compiler) -> Result<()> {
    let _lock = files::lock(&supply.cache)?;
    dependencies(supply, compiler)?.fetch(supply).map(drop)
}

/// Builds the agent over the workshop's probe-core.
pub(super) fn build(workshop: &Workshop, compiler: &Compiler, supply: &Supply) -> Result<()> {
    let mut externs = build_dependencies(workshop, compiler, supply)?;
    externs.push((CORE, workshop.library(CORE)));
    let crates = [
        ("probe_tools", embedded::TOOLS, r#"--cfg=feature="serde""#),
        (CRATE, embedded::AGENT, "--cfg=probe_in_program"),
    ];
    for (name, sources, cfg) in crates {
        let package = workshop.folder.join(name);
        write_sources(&package, sources)?;
        workshop.build(name, &package.join("src/lib.rs"), &externs, |rustc| _ = rustc.arg(cfg))?;
        externs.push((name, workshop.library(name)));
    }
    Ok(())
}

/// Puts every library in the workshop, and returns those of [`DEPENDENCIES`].
fn build_dependencies(
    workshop: &Workshop,
    compiler: &Compiler,
    supply: &Supply,
) -> Result<Vec<(&'static str, PathBuf)>> {
    let _lock = files::lock(&supply.cache)?;
    let (package, key) = (dependencies(supply, compiler)?, &workshop.key);
    let mut externs = Vec::new();
    for artifact in package.build(supply, workshop.is_optimised)? {
        let name = DEPENDENCIES.iter().map(|it| it.0).find(|name| *name == artifact.target.name);
        // A newer Cargo may keep the metadata out of the library.
        for extension in ["rmeta", "rlib", DLL_EXTENSION] {
            let Ok(file) = libraries::file_of(&artifact, extension) else { continue };
            // Some end up among the user's libraries, which Cargo may have given the same names.
            let stem = file.file_stem().unwrap_or_default().display();
            let own = workshop.folder.join(format!("{stem}-{key}.{extension}"));
            files::replace(&own, &std::fs::read(file)?)?;
            externs.extend(name.map(|name| (name, own)));
        }
    }
    Ok(externs)
}

fn dependencies<'a>(supply: &Supply, compiler: &'a Compiler) -> Result<Package<'a>> {
    let folder = supply.cache.join("agent-dependencies");
    let list: String =
        DEPENDENCIES.iter().map(|(name, keys)| format!("{name} = {keys}\n")).collect();
    let manifest = manifest("agent-dependencies", "2024", &format!("[dependencies]\n{list}"));
    files::write_if_changed(&folder.join("Cargo.toml"), &manifest)?;
    files::write_if_changed(&folder.join("src/lib.rs"), "")?;
    static NEEDS: LazyLock<String> = LazyLock::new(|| DEPENDENCIES.map(|it| it.0).join(", "));
    Ok(Package { folder, needs: &NEEDS, compiler })
}

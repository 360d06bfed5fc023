//! Builds the attribute, once for each compiler.

use super::libraries::{self, Package, Supply, manifest};
use super::{Compiler, embedded, write_sources};
use crate::{files, status};
use anyhow::{Context, Result};
use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::path::PathBuf;

pub const CRATE: &str = "probe_macros";

const MACROS_MANIFEST: &str = "[lib]
proc-macro = true
[dependencies]
probe-syntax.path = '../probe-syntax'
";

const SYNTAX_MANIFEST: &str = "[dependencies]
probe-model.path = '../probe-model'
proc-macro2 = { version = '1.0.103', features = ['span-locations'] }
quote = '1.0.40'
syn = { version = '3', features = ['full', 'visit-mut'] }
";

/// Returns the path of the library.
pub fn provide(supply: &Supply, compiler: &Compiler) -> Result<PathBuf> {
    let key = files::key((
        (&compiler.about, embedded::MACROS, embedded::SYNTAX, embedded::MODEL),
        manifest("", "", SYNTAX_MANIFEST),
    ));
    let library = supply.cache.join(format!("{DLL_PREFIX}{CRATE}-{key}.{DLL_EXTENSION}"));
    if library.exists() {
        return Ok(library);
    }
    let _lock = files::lock(&supply.cache)?;
    if !library.exists() {
        status::step("Preparing", "the #[probe] attribute, once for this compiler");
        let built =
            build(supply, &compiler.for_host()).context("cannot build the #[probe] attribute")?;
        files::replace(&library, &built)?;
    }
    Ok(library)
}

fn build(supply: &Supply, compiler: &Compiler) -> Result<Vec<u8>> {
    let write = |name, edition, rest, sources| {
        let folder = supply.cache.join(name);
        files::remove(&folder)?;
        files::write_if_changed(&folder.join("Cargo.toml"), &manifest(name, edition, rest))?;
        write_sources(&folder, sources).map(|()| folder)
    };
    write("probe-model", "2024", "", embedded::MODEL)?;
    write("probe-syntax", "2024", SYNTAX_MANIFEST, embedded::SYNTAX)?;
    let folder = write("probe-macros", "2021", MACROS_MANIFEST, embedded::MACROS)?;
    let package = Package { folder, needs: "syn, quote and proc-macro2", compiler };
    // Optimised, the attribute takes five times as long to build, and saves no time that shows.
    let artifacts = package.build(supply, false)?;
    let own = artifacts.iter().find(|artifact| artifact.target.name == CRATE);
    Ok(std::fs::read(libraries::file_of(own.context("Cargo named no library")?, DLL_EXTENSION)?)?)
}

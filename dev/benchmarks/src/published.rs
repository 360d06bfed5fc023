//! Copies of published crates.

use crate::generated;
use crate::programs::{cargo, succeed};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

/// A writable copy of the crate, whose dependencies are fetched.
pub fn copy(name: &str, version: &str) -> Result<TempDir> {
    let (from, to) = (fetch(name, version)?, tempfile::tempdir()?);
    for entry in WalkDir::new(&from) {
        let entry = entry?;
        let place = to.path().join(entry.path().strip_prefix(&from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(place)?;
        } else {
            fs::copy(entry.path(), place)?;
        }
    }
    succeed(cargo("fetch").current_dir(&to)).map(|_| to)
}

/// The crate's folder in Cargo's cache.
fn fetch(name: &str, version: &str) -> Result<PathBuf> {
    let user = tempfile::tempdir()?;
    fs::create_dir(user.path().join("src"))?;
    fs::write(user.path().join("src/lib.rs"), "")?;
    generated::write_manifest(user.path(), &format!("{name} = \"={version}\""))?;
    let metadata = succeed(cargo("metadata").arg("--format-version=1").current_dir(&user))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("Cargo did not fetch the crate")?).with_file_name(""))
}

//! Finds source files at run time.

use once_cell::sync::Lazy;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The folders that a probe's path may be relative to, the likeliest first.
///
/// Cargo compiles from the workspace's root, which has the lock file, but runs a test in its
/// package's folder, which may have another `src/lib.rs`.
static ROOTS: Lazy<Vec<PathBuf>> = Lazy::new(|| {
    let starts =
        env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).into_iter().chain(env::current_dir());
    let starts: Vec<PathBuf> = starts.collect();
    let mut roots: Vec<&Path> = starts.iter().flat_map(|start| start.ancestors()).collect();
    roots.sort_by_cached_key(|root| !root.join("Cargo.lock").exists());
    roots.into_iter().map(Path::to_owned).collect()
});

pub(super) fn read(path: &str) -> io::Result<String> {
    let found = ROOTS.iter().map(|root| root.join(path)).find(|file| file.is_file());
    fs::read_to_string(found.unwrap_or_else(|| path.into()))
}

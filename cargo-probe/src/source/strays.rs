//! Finds the Rust files in a crate's folder, whether or not its modules lead to them.

use std::fs;
use std::path::{Path, PathBuf};

/// The Rust files in the folder of `root_file` and below it, in order.
pub fn beside(root_file: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = Vec::from_iter(root_file.parent().map(Path::to_owned));
    while let Some(folder) = folders.pop() {
        // A package's own folder also holds its build output, its fixtures and other packages.
        if folder.join("Cargo.toml").exists() {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") && path.is_file()
            {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

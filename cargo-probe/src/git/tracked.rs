//! Searches among the files that a repository tracks.

use super::{git, top_above};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The mode, the hash and the path of each file in the index, each ended by a zero byte.
pub fn index(root: &Path) -> Result<String> {
    git(&top_above(root)?, &["ls-files", "--stage", "-z"])
}

/// The symbolic links that the repository around `root` tracks.
pub fn tracked_links(root: &Path) -> Result<Vec<PathBuf>> {
    let (top, listing) = (top_above(root)?, index(root)?);
    let links = listing.split_terminator('\0').filter(|entry| entry.starts_with("120000 "));
    Ok(links.filter_map(|entry| Some(top.join(entry.split_once('\t')?.1))).collect())
}

/// The files that the repository around `root` tracks, and that hold one of `texts`.
pub fn files_holding(root: &Path, texts: &[String]) -> Result<Vec<PathBuf>> {
    let top = top_above(root)?;
    let mut grep = Command::new("git");
    grep.current_dir(&top).args(["grep", "--no-color", "--fixed-strings", "-I", "-l", "-z"]);
    grep.args(texts.iter().flat_map(|text| ["-e", text]));
    let output = grep.stdin(Stdio::null()).output().context("cannot run git")?;
    // It exits with 1 if it finds nothing.
    if !matches!(output.status.code(), Some(0 | 1)) {
        bail!("git grep: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    let paths = String::from_utf8_lossy(&output.stdout);
    Ok(paths.split_terminator('\0').map(|path| top.join(path)).collect())
}

/// The tracked files that differ from the index, each with the hash of what it holds now.
pub fn modified_files(root: &Path) -> Result<BTreeMap<PathBuf, Option<u64>>> {
    let top = top_above(root)?;
    let listing = git(&top, &["ls-files", "--modified", "-z"])?;
    let paths = listing.split_terminator('\0').map(|path| top.join(path));
    Ok(paths.map(|path| (path.clone(), crate::source::hash_of_file(&path).ok())).collect())
}

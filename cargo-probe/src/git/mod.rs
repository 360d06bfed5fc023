//! What git can tell of the workspace.

mod changes;
mod history;
mod tracked;

pub use changes::{ChangedFile, Changes};
pub use history::{LineMap, find_version, renames};
pub use tracked::{files_holding, index, modified_files, tracked_links};

use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The top folder of the repository around `root`, without links.
fn top_above(root: &Path) -> Result<PathBuf> {
    let up = line(git(root, &["rev-parse", "--show-cdup"]))
        .with_context(|| format!("{} is not in a git repository", root.display()))?;
    Ok(crate::files::normalize(&dunce::canonicalize(root)?.join(up)))
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .args(["--literal-pathspecs", "--no-optional-locks"])
        .args(arguments);
    let output = command.stdin(Stdio::null()).output().context("cannot run git")?;
    if !output.status.success() {
        bail!("git {}: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn line(output: Result<String>) -> Result<String> {
    Ok(output?.trim_end().to_owned())
}

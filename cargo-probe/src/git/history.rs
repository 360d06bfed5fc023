//! Older versions of a file, and which of their lines are still there.

use super::git;
use anyhow::{Context, Result, bail};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

/// The newest committed text of the file at `path`, on any branch, that `is_wanted` accepts.
pub fn find_version(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
    // Asking in the file's own folder finds it behind a link and in a submodule.
    let path = dunce::canonicalize(path).unwrap_or_else(|_| crate::files::resolve(path));
    let folder = path.ancestors().skip(1).find(|it| it.is_dir()).context("it is in no folder")?;
    let name = crate::source::display_path(folder, &path);
    let listing = ["--format=", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature"];
    let commits = ["--all", "--full-history", "--root", "-m"];
    let mut tried = std::collections::HashSet::new();
    // The version is seldom old, and the whole history may be long.
    for limit in ["--max-count=4", "--max-count=-1"] {
        let log = git(folder, &[&["log"][..], &listing, &commits, &[limit, "--", &name]].concat())?;
        // Each entry is `:MODE MODE OLD NEW STATUS`, and an id of zeros stands for no file.
        let entries = log.lines().filter_map(|entry| entry.strip_prefix(':'));
        for id in entries.flat_map(|entry| entry.split(' ').skip(2).take(2)) {
            if id.bytes().any(|digit| digit != b'0') && tried.insert(id.to_owned()) {
                let text = git(folder, &["cat-file", "blob", id])?;
                if is_wanted(&text) {
                    return Ok(Some(text));
                }
            }
        }
    }
    Ok(None)
}

/// Which lines of a text are the same as in an older one, as `git diff` sees it.
pub struct LineMap {
    /// In order: the new lines of each hunk, and the old line that follows it.
    hunks: Vec<(Range<u32>, u32)>,
}

impl LineMap {
    pub fn between(old: &str, new: &str) -> Result<Self> {
        if old.lines().eq(new.lines()) {
            return Ok(Self { hunks: Vec::new() });
        }
        let diff = diff_texts(&[old], &[new], &["--unified=0", "--inter-hunk-context=0"], "")?;
        // A side without lines names the line before it.
        let side = |text: &str| {
            let (start, length) = text.split_once(',').unwrap_or((text, "1"));
            let (start, length): (u32, u32) = (start.parse().ok()?, length.parse().ok()?);
            Some(if length == 0 { start + 1..start + 1 } else { start..start + length })
        };
        let hunk = |line: &str| {
            let (old, rest) = line.strip_prefix("@@ -")?.split_once(" +")?;
            Some((side(rest.split(' ').next()?)?, side(old)?.end))
        };
        Ok(Self { hunks: diff.lines().filter_map(hunk).collect() })
    }

    /// The number that a line had in the old text, unless it is new or changed.
    pub fn old_line(&self, line: u32) -> Option<u32> {
        let before = &self.hunks[..self.hunks.partition_point(|(new, _)| new.start <= line)];
        before.last().map_or(Some(line), |(new, next)| Some(next + line.checked_sub(new.end)?))
    }
}

/// The indices of the texts in `gone` and in `new` that git takes for one file with a new name.
pub fn renames(gone: &[&str], new: &[&str]) -> Result<Vec<(usize, usize)>> {
    if gone.is_empty() || new.is_empty() {
        return Ok(Vec::new());
    }
    let listing = diff_texts(gone, new, &["--name-status", "--find-renames"], "new-")?;
    let pair = |entry: &str| {
        let index = |path: &str| path.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
        let mut paths = entry.strip_prefix('R')?.split('\t').skip(1);
        Some((index(paths.next()?)?, index(paths.next()?)?))
    };
    Ok(listing.lines().filter_map(pair).collect())
}

/// Compares two folders whose files hold these texts, and are named by their indices.
fn diff_texts(old: &[&str], new: &[&str], options: &[&str], new_prefix: &str) -> Result<String> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    for (side, prefix, texts) in [("a", "", old), ("b", new_prefix, new)] {
        let side = folder.path().join(side);
        crate::files::create_folder(&side)?;
        for (index, text) in texts.iter().enumerate() {
            let path = side.join(format!("{prefix}{index}"));
            let text: String = text.lines().flat_map(|line| [line, "\n"]).collect();
            std::fs::write(&path, text)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    let mut command = Command::new("git");
    // That variable would put lines of context into the hunks.
    command.current_dir(&folder).env_remove("GIT_DIFF_OPTS").stdin(Stdio::null());
    command.args(["diff", "--no-index", "--text", "--no-color", "--no-ext-diff", "--no-textconv"]);
    let output = command.args(options).args(["a", "b"]).output().context("cannot run git")?;
    // The status is 1 both for a difference and for some errors.
    if output.stdout.is_empty() || output.status.code() != Some(1) {
        bail!("git diff: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

//! What has changed since a git revision, uncommitted work included.

use anyhow::{Context, Result, bail};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Changes {
    top: PathBuf,
    base: String,
    pub files: Vec<ChangedFile>,
}

pub struct ChangedFile {
    /// From the workspace's root, or absolute for a file outside it.
    pub path: String,
    in_repository: String,
    /// Its path in the repository at the revision, if it existed.
    was: Option<String>,
}

impl Changes {
    /// Compares the files on disk with the last commit that `revision` and `HEAD` share, so that
    /// what others have added to a branch since does not count.
    pub fn since(root: &Path, revision: &str) -> Result<Self> {
        let up = line(git(root, &["rev-parse", "--show-cdup"]))
            .with_context(|| format!("{} is not in a git repository", root.display()))?;
        let top = crate::files::normalize(&root.join(up));
        let commit = format!("{revision}^{{commit}}");
        let commit = line(git(&top, &["rev-parse", "--verify", "--end-of-options", &commit]))
            .with_context(|| {
                format!("git knows no revision `{revision}`; a shallow clone may lack it")
            })?;
        let base = line(git(&top, &["merge-base", &commit, "HEAD"])).unwrap_or(commit);

        let file = |path: &str, was: Option<&str>| ChangedFile {
            path: crate::source::display_path(root, &top.join(path)),
            in_repository: path.to_owned(),
            was: was.map(str::to_owned),
        };
        let mut files = Vec::new();
        let listing = git(&top, &["diff", "--name-status", "--find-renames", "-z", &base, "--"])?;
        let mut fields = listing.split_terminator('\0');
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            match status.get(..1) {
                Some("A") => files.push(file(path, None)),
                Some("R") => {
                    files.push(file(path, Some(path)));
                    files.extend(fields.next().map(|new| file(new, Some(path))));
                }
                _ => files.push(file(path, Some(path))),
            }
        }
        let untracked = git(&top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        files.extend(untracked.split_terminator('\0').map(|path| file(path, None)));
        Ok(Self { top, base, files })
    }

    /// The file's text at the revision, unless it is new or has moved.
    pub fn old_text(&self, file: &ChangedFile) -> Result<Option<String>> {
        let was = file.was.as_ref().filter(|was| **was == file.in_repository);
        was.map(|was| git(&self.top, &["cat-file", "blob", &format!("{}:{was}", self.base)]))
            .transpose()
    }

    /// The lines of the file on disk that are new or changed.
    pub fn new_lines(&self, file: &ChangedFile) -> Result<Vec<Range<u32>>> {
        let Some(was) = &file.was else { return Ok(Vec::from_iter(Some(1..u32::MAX))) };
        let options = [
            "--unified=0",
            "--inter-hunk-context=0",
            "--find-renames",
            "--text",
            "--ignore-cr-at-eol",
        ];
        let plain = ["--no-color", "--no-ext-diff", "--no-textconv"];
        let paths = [&self.base, "--", was, &file.in_repository];
        let diff = git(&self.top, &[&["diff"][..], &options, &plain, &paths].concat())?;
        Ok(diff.lines().filter_map(lines_of_hunk).collect())
    }
}

/// The new side of `@@ -1,2 +3,4 @@`.
fn lines_of_hunk(line: &str) -> Option<Range<u32>> {
    let new = line.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, length) = new.split_once(',').unwrap_or((new, "1"));
    let start: u32 = start.parse().ok()?;
    Some(start..start + length.parse::<u32>().ok()?)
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

/// The symbolic links that the repository around `root` tracks.
pub fn tracked_links(root: &Path) -> Result<Vec<PathBuf>> {
    let top = top_above(root)?;
    let listing = git(&top, &["ls-files", "--stage", "-z"])?;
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

fn top_above(root: &Path) -> Result<PathBuf> {
    Ok(crate::files::normalize(&root.join(line(git(root, &["rev-parse", "--show-cdup"]))?)))
}

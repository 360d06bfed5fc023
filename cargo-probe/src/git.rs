//! What has changed since a git revision, uncommitted work included.

use crate::{files, source};
use anyhow::{Context, Result, bail};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The mode of a submodule in a tree.
const SUBMODULE: &str = "160000";
const ALL_LINES: Range<u32> = 1..u32::MAX;

pub struct Changes {
    root: PathBuf,
    pub files: Vec<ChangedFile>,
}

/// A repository or a submodule, and the commit to compare it with.
#[derive(Clone)]
struct Comparison {
    /// Without links.
    top: PathBuf,
    base: String,
}

pub struct ChangedFile {
    /// From the workspace's root.
    pub path: String,
    within: Comparison,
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
        let root = root.canonicalize()?;
        let top = files::normalize(&root.join(up));
        let commit = format!("{revision}^{{commit}}");
        let commit = line(git(&top, &["rev-parse", "--verify", "--end-of-options", &commit]))
            .with_context(|| {
                format!("git knows no revision `{revision}`; a shallow clone may lack it")
            })?;
        let base = line(git(&top, &["merge-base", &commit, "HEAD"])).unwrap_or(commit);
        let mut changes = Self { root, files: Vec::new() };
        changes.add(&Comparison { top, base })?;
        Ok(changes)
    }

    fn add(&mut self, within: &Comparison) -> Result<()> {
        let Comparison { top, base } = within;
        let options = ["--raw", "--no-abbrev", "--find-renames", "--ignore-submodules=none", "-z"];
        let listing = git(top, &[&["diff"][..], &options, &[base, "--"]].concat())?;
        let mut fields = listing.split_terminator('\0');
        while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
            let facts = Vec::from_iter(facts.trim_start_matches(':').split(' '));
            let [old_mode, _, old_object, _, status] = facts[..] else { continue };
            let is_new = status.starts_with(['A', 'T']);
            let now = if status.starts_with('R') { fields.next().unwrap_or(path) } else { path };
            if now != path {
                self.push(within, path, Some(path));
            }
            if old_mode == SUBMODULE && top.join(now).join(".git").exists() {
                self.add(&Comparison { top: top.join(now), base: old_object.to_owned() })
                    .with_context(|| {
                        format!("cannot compare the submodule {now}; fetch it whole")
                    })?;
            } else {
                self.push(within, now, Some(path).filter(|_| !is_new));
            }
        }
        let untracked = git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        untracked.split_terminator('\0').for_each(|path| self.push(within, path, None));
        Ok(())
    }

    fn push(&mut self, within: &Comparison, path: &str, was: Option<&str>) {
        self.files.push(ChangedFile {
            path: source::display_path(&self.root, &within.top.join(path)),
            within: within.clone(),
            in_repository: path.to_owned(),
            was: was.map(str::to_owned),
        });
    }

    /// A function that gives the new and changed lines of the file at a path from the workspace's
    /// root, or `None` if it is as it was. The path may lead through links.
    pub fn lines_by_path(&self) -> impl Fn(&str) -> Result<Option<Vec<Range<u32>>>> {
        let places =
            self.files.iter().map(|file| (file.within.top.join(&file.in_repository), file));
        // A link that leads elsewhere than before, or a new submodule, brings in whole files.
        let (wholes, edited): (HashMap<_, _>, HashMap<_, _>) =
            places.partition(|(place, _)| place.is_symlink() || place.is_dir());
        let wholes = Vec::from_iter(
            wholes.keys().filter_map(|it| Some((it.canonicalize().ok()?, it.is_symlink()))),
        );
        move |path| {
            let named = files::normalize(&self.root.join(path));
            let real = named.canonicalize().unwrap_or_else(|_| named.clone());
            let mut around = wholes.iter().filter(|(target, _)| real.starts_with(target));
            if around.any(|(_, is_link)| !is_link || real != named) {
                return Ok(Some(vec![ALL_LINES]));
            }
            edited.get(&real).map(|file| self.new_lines(file)).transpose()
        }
    }

    /// The file's text at the revision, unless it is new or has moved.
    pub fn old_text(&self, file: &ChangedFile) -> Result<Option<String>> {
        let Comparison { top, base } = &file.within;
        let was = file.was.as_ref().filter(|was| **was == file.in_repository);
        was.map(|was| git(top, &["cat-file", "blob", &format!("{base}:{was}")])).transpose()
    }

    /// The lines of the file on disk that are new or changed.
    pub fn new_lines(&self, file: &ChangedFile) -> Result<Vec<Range<u32>>> {
        let Some(was) = &file.was else { return Ok(vec![ALL_LINES]) };
        let options = [
            "--unified=0",
            "--inter-hunk-context=0",
            "--find-renames",
            "--text",
            "--ignore-cr-at-eol",
        ];
        let plain = ["--no-color", "--no-ext-diff", "--no-textconv"];
        let paths = [&file.within.base, "--", was, &file.in_repository];
        let diff = git(&file.within.top, &[&["diff"][..], &options, &plain, &paths].concat())?;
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

/// The newest committed text of the file at `path`, on any branch, that `is_wanted` accepts.
pub fn find_version(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
    // Asking in the file's own folder finds it behind a link and in a submodule.
    let path = path.canonicalize().unwrap_or_else(|_| crate::files::resolve(path));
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

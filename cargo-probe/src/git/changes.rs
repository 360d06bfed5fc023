//! What has changed since a git revision, uncommitted work included.

use super::{git, line, top_above};
use crate::{files, source};
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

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
        let (top, root) = (top_above(root)?, dunce::canonicalize(root)?);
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
        // Both sides of each comparison take this form, which on Windows has a prefix of its own.
        let resolved = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let edited: HashMap<_, _> = edited.iter().map(|(it, &file)| (resolved(it), file)).collect();
        let wholes = Vec::from_iter(wholes.keys().map(|it| (resolved(it), it.is_symlink())));
        let root = resolved(&self.root);
        move |path| {
            let named = files::normalize(&root.join(path));
            let real = resolved(&named);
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

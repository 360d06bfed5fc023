//! Which files get mutants, and which of those are wanted.

use crate::data::Selection;
use crate::git::Changes;
use crate::report::Report;
use crate::report::mutants::Mutant;
use crate::source::Inventory;
use anyhow::{Result, ensure};
use probe_core::{NodeKind, Site, SourceSection};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

/// Files of results hold it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub files: BTreeSet<String>,
    /// The revision of `--diff`, and what has changed since.
    diff: Option<(String, LinesByFile)>,
}

type LinesByFile = BTreeMap<String, Vec<Range<u32>>>;

impl Scope {
    pub fn new(root: &Path, inventory: &Inventory, selection: &Selection) -> Result<Self> {
        let flags = selection.probes.selection();
        ensure!(
            flags.tags.is_empty() && flags.labels.is_empty(),
            "mutants have no tags or labels; choose them with --file, --function or --lines"
        );
        let filter = selection.probes.file_filter();
        let is_wanted = |path: &&str| {
            let start = SourceSection::new(probe_tools::stored::intern(path), (1, 1), (1, 1));
            inventory.files[*path].crates.iter().any(|&index| inventory.crates[index].is_selected)
                && filter.matches_site(&Site::new(NodeKind::Function, "").with_section(start))
        };
        let files = selection.files(root, inventory)?.into_iter().filter(is_wanted);
        let mut scope = Self { files: files.map(String::from).collect(), diff: None };
        if let Some(revision) = &selection.diff {
            let (changes, mut hunks) = (Changes::since(root, revision)?, BTreeMap::new());
            let changed_lines = changes.lines_by_path();
            for path in &scope.files {
                hunks.extend(changed_lines(path)?.map(|lines| (path.clone(), lines)));
            }
            scope.files.retain(|path| hunks.contains_key(path));
            scope.diff = Some((revision.clone(), hunks));
        }
        Ok(scope)
    }

    /// What is left of it under the flags of a later report.
    pub(super) fn within(self, other: Self) -> Self {
        Self { files: &self.files & &other.files, diff: other.diff.or(self.diff) }
    }

    /// Whether `--diff`, if it was given, has any line of `section`.
    pub(super) fn has(&self, section: SourceSection) -> bool {
        let (first, last) = (section.line(), section.end_line());
        // An empty hunk stands for lines that were removed after its start.
        let touches = |hunk: &Range<u32>| match hunk.is_empty() {
            true => (first..last).contains(&hunk.start),
            false => hunk.start <= last && first < hunk.end,
        };
        let hunks = self.diff.as_ref().map(|(_, hunks)| hunks.get(section.file()));
        hunks.is_none_or(|hunks| hunks.into_iter().flatten().any(touches))
    }

    /// With `--diff`, keeps only the changed lines, and the first of each mutant and of its function.
    pub(super) fn narrow(&self, report: &mut Report, mutants: &[Mutant]) {
        let Some((revision, _)) = &self.diff else { return };
        for file in report.coverage.files() {
            let count = report.sources[file.path].lines().count() as u32;
            let is_changed =
                |&line: &u32| self.has(SourceSection::new(file.path, (line, 1), (line, 1)));
            let mut kept = BTreeSet::from_iter((1..=count).filter(is_changed));
            for mutant in mutants.iter().filter(|it| it.section.file() == file.path) {
                let around =
                    file.functions.iter().filter(|it| it.section.contains(&mutant.section));
                kept.extend(around.map(|it| it.section.line()).chain([mutant.section.line()]));
            }
            report.changed_lines.insert(file.path, kept);
        }
        let kept = &report.changed_lines;
        report.coverage.retain_lines(|path, line| kept[path].contains(&line));
        report.changed_since = Some(revision.clone());
    }
}

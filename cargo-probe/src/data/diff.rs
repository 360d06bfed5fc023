//! Narrows a report to the lines changed since a revision.

use super::unseen::Texts;
use crate::git::Changes;
use crate::report::Report;
use crate::source::{Extent, Region, RegionKind};
use anyhow::Result;
use probe_core::{SourceSection, Unmeasured};
use probe_tools::coverage::FileCoverage;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};

pub fn narrow(
    report: &mut Report,
    sources: &BTreeMap<String, String>,
    texts: &Texts,
    revision: &str,
) -> Result<()> {
    let changes = Changes::since(&report.root, revision)?;
    let changed: HashMap<&str, _> =
        changes.files.iter().map(|file| (&file.path[..], file)).collect();
    let measured = report.coverage.files().iter().map(|file| file.path);
    let paths = measured.chain(report.left_out.iter().map(|code| code.section.file()));
    let mut edits = BTreeMap::new();
    for path in BTreeSet::from_iter(paths) {
        if let Some(change) = changed.get(path) {
            edits.insert(path, edited_lines(&sources[path], &changes.new_lines(change)?));
        }
    }
    let mut kept = BTreeMap::new();
    for file in report.coverage.files() {
        if let Some(edited) = edits.get(file.path) {
            kept.insert(file.path, lines_to_keep(file, &texts.regions[file.path], edited));
        }
    }
    let is_edited = |code: &Unmeasured| {
        let lines = edits.get(code.section.file()).map(|it| it.range(lines_of(code.section)));
        lines.into_iter().flatten().any(|(_, code_column)| code_column.is_some())
    };
    report.left_out.retain(is_edited);
    report.coverage.retain_unmeasured(is_edited);
    let is_kept = |path: &str, line| kept.get(path).is_some_and(|lines| lines.contains(&line));
    report.coverage.retain_lines(is_kept);
    report.unchanged.retain(|file| file.is_lost() || changed.contains_key(&file.path[..]));
    (report.changed_since, report.changed_lines) = (Some(revision.to_owned()), kept);
    Ok(())
}

/// Each changed line, with the column of its code if it has any.
type Edited = BTreeMap<u32, Option<u32>>;

fn edited_lines(source: &str, hunks: &[Range<u32>]) -> Edited {
    let lines = (1..).zip(source.lines());
    let changed = lines.filter(|(number, _)| hunks.iter().any(|hunk| hunk.contains(number)));
    changed.map(|(number, text)| (number, code_column(text))).collect()
}

fn lines_to_keep(file: &FileCoverage, regions: &Region, edited: &Edited) -> BTreeSet<u32> {
    let mut kept = BTreeSet::new();
    for (&number, &column) in edited {
        kept.insert(number);
        // Or an edit to the second line of an untested call would pass every gate.
        if let (None, Some(column)) = (file.line(number), column) {
            let around = regions.around((number, column)).filter(|it| may_skip_its_code(it));
            kept.extend(start_of_enclosing(file, number, around.last().map(|it| it.inside)));
        }
    }
    // One condition cannot be shown without the others.
    for decision in &file.decisions {
        if kept.range(lines_of(decision.section)).next().is_some() {
            kept.extend(lines_of(decision.section));
        }
    }
    kept
}

/// Where a line starts to hold more than a comment, brackets and separators.
fn code_column(line: &str) -> Option<u32> {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "(){}[],;".contains(c));
    let has_code = !(rest.is_empty() || rest.starts_with("//") || rest.starts_with("/*"));
    has_code.then(|| line[..line.len() - rest.len()].chars().count() as u32 + 1)
}

/// Whether the code around `region` can run without the code in it.
fn may_skip_its_code(region: &Region) -> bool {
    !matches!(region.kind, RegionKind::File { .. } | RegionKind::Function)
}

/// The first line of the innermost statement or function that runs over line `number`. If that line
/// is in a macro or under a `cfg`, nothing from outside those `bounds` makes it count as run.
fn start_of_enclosing(file: &FileCoverage, number: u32, bounds: Option<Extent>) -> Option<u32> {
    let functions = file.functions.iter().map(|it| (it.section, it.count));
    let all = functions.chain(file.statements.iter().map(|it| (it.section, it.count)));
    let enclosing = all.filter(|&(section, _)| lines_of(section).contains(&number));
    let (section, count) = enclosing.max_by_key(|(section, _)| section.start())?;
    let vouches = bounds.is_none_or(|bounds| count > 0 && bounds.contains(section.start()));
    (vouches || file.line(section.line())?.count == 0).then_some(section.line())
}

fn lines_of(section: SourceSection) -> RangeInclusive<u32> {
    section.line()..=section.end_line()
}

//! Narrows a report to the lines changed since a revision.

use super::unseen::Texts;
use crate::git::Changes;
use crate::report::Report;
use crate::source::{Extent, Region, RegionKind};
use anyhow::Result;
use probe_core::{SourceSection, Unmeasured};
use probe_tools::coverage::{Branch, BranchOutcome, FileCoverage};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

pub fn narrow(
    report: &mut Report,
    sources: &BTreeMap<String, String>,
    texts: &Texts,
    revision: &str,
) -> Result<()> {
    let changes = Changes::since(&report.root, revision)?;
    let changed_lines = changes.lines_by_path();
    let measured = report.coverage.files().iter().map(|file| file.path);
    let paths = measured.chain(report.left_out.iter().map(|code| code.section.file()));
    let mut edits = BTreeMap::new();
    for path in BTreeSet::from_iter(paths) {
        edits
            .extend(changed_lines(path)?.map(|hunks| (path, edited_lines(&sources[path], &hunks))));
    }
    let mut kept = BTreeMap::new();
    for file in report.coverage.files_mut() {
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
    for file in std::mem::take(&mut report.unchanged) {
        if file.is_lost() || changed_lines(&file.path)?.is_some() {
            report.unchanged.push(file);
        }
    }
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

/// Also drops the branches and conditions that were not edited, though a line to keep has them.
fn lines_to_keep(file: &mut FileCoverage, regions: &Region, edited: &Edited) -> BTreeSet<u32> {
    let is_edited = |section: SourceSection| {
        let mut lines = edited.range(lines_of(section));
        lines.any(|(&number, code)| code.is_some() || number == section.line())
    };
    let mut kept = BTreeSet::from_iter(edited.keys().copied());
    let branches = std::mem::take(&mut file.branches).into_iter();
    file.branches = branches.flat_map(|branch| edited_ways(branch, is_edited)).collect();
    file.branches.sort_by_key(|branch| branch.section.start());
    kept.extend(file.branches.iter().map(|branch| branch.section.line()));

    // One condition cannot be shown without the others.
    file.decisions.retain(|decision| is_edited(decision.section));
    kept.extend(file.decisions.iter().flat_map(|decision| lines_of(decision.section)));
    file.conditions.retain(|condition| {
        let mut decisions = file.decisions.iter();
        is_edited(condition.section)
            || decisions.any(|it| it.conditions.contains(&condition.section))
    });
    let was_counted = BTreeSet::from_iter(file.lines.iter().map(|line| line.number));
    *file = file.within(SourceSection::new(file.path, (1, 1), (u32::MAX, 1)));

    for (&number, &column) in edited {
        // Or an edit to the second line of an untested call would pass every gate.
        if let (false, Some(column)) = (was_counted.contains(&number), column)
            && !file.branches.iter().any(|it| lines_of(it.section).contains(&number))
        {
            let around = regions.around((number, column)).filter(|it| may_skip_its_code(it));
            kept.extend(start_of_enclosing(file, number, around.last().map(|it| it.inside)));
        }
    }
    kept
}

/// All of `branch` if its head was edited. Otherwise each edited arm, as a branch at its pattern.
fn edited_ways(branch: Branch, is_edited: impl Fn(SourceSection) -> bool) -> Vec<Branch> {
    if is_edited(branch.section) {
        return vec![branch];
    }
    let alone = |arm: &BranchOutcome| {
        let section = arm.pattern.filter(|&pattern| is_edited(pattern))?;
        let mut alone = branch.clone();
        (alone.section, alone.outcomes) = (section, vec![*arm]);
        Some(alone)
    };
    branch.outcomes.iter().filter_map(alone).collect()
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

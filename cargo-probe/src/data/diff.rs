//! Narrows a report to the lines changed since a revision.

use crate::git::Changes;
use crate::report::Report;
use anyhow::Result;
use probe_core::SourceSection;
use probe_tools::coverage::FileCoverage;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};

pub fn narrow(
    report: &mut Report,
    sources: &BTreeMap<String, String>,
    revision: &str,
) -> Result<()> {
    let changes = Changes::since(&report.root, revision)?;
    let changed: HashMap<&str, _> =
        changes.files.iter().map(|file| (&file.path[..], file)).collect();
    let mut kept = BTreeMap::new();
    for file in report.coverage.files() {
        if let Some(change) = changed.get(file.path) {
            let hunks = changes.new_lines(change)?;
            kept.insert(file.path, lines_to_keep(file, &sources[file.path], &hunks));
        }
    }
    let is_kept = |path: &str, line| kept.get(path).is_some_and(|lines| lines.contains(&line));
    report.coverage.retain_lines(is_kept);
    report.unchanged.retain(|file| file.is_lost() || changed.contains_key(&file.path[..]));
    (report.changed_since, report.changed_lines) = (Some(revision.to_owned()), kept);
    Ok(())
}

fn lines_to_keep(file: &FileCoverage, source: &str, hunks: &[Range<u32>]) -> BTreeSet<u32> {
    let mut kept = BTreeSet::new();
    for (number, text) in (1..).zip(source.lines()) {
        if hunks.iter().any(|hunk| hunk.contains(&number)) {
            kept.insert(number);
            // Or an edit to the second line of an untested call would pass every gate.
            if file.line(number).is_none() && has_code(text) {
                kept.extend(start_of_enclosing(file, number));
            }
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

/// Whether a line holds more than a comment, brackets and separators.
fn has_code(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "(){}[],;".contains(c));
    !(rest.is_empty() || rest.starts_with("//") || rest.starts_with("/*"))
}

/// The first line of the innermost statement or function that runs over line `number`.
fn start_of_enclosing(file: &FileCoverage, number: u32) -> Option<u32> {
    let functions = file.functions.iter().map(|function| function.section);
    let sections = functions.chain(file.statements.iter().map(|statement| statement.section));
    sections.filter(|&section| lines_of(section).contains(&number)).map(|at| at.line()).max()
}

fn lines_of(section: SourceSection) -> RangeInclusive<u32> {
    section.line()..=section.end_line()
}

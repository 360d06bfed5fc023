//! Codecov's own JSON: for each line a count, or a fraction if it has branches.

use crate::report::Report;
use anyhow::Result;
use probe_tools::coverage::{FileCoverage, Line, Ratio};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Document {
    coverage: BTreeMap<&'static str, BTreeMap<u32, Hits>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Hits {
    Count(u64),
    Fraction(String),
}

pub fn render(report: &Report) -> Result<String> {
    let lines = |file: &FileCoverage| {
        file.lines.iter().map(|line| (line.number, hits(file, line))).collect()
    };
    let files = report.coverage.files().iter().filter(|file| !file.lines.is_empty());
    let coverage = files.map(|file| (file.path, lines(file))).collect();
    Ok(serde_json::to_string(&Document { coverage })? + "\n")
}

fn hits(file: &FileCoverage, line: &Line) -> Hits {
    let branches = branches_on(file, line.number);
    match (branches.covered(), branches.total()) {
        (_, total) if total == 0 || line.count == 0 => Hits::Count(line.count),
        // Codecov reads "0/2" as a line that never ran, so here the line itself counts as one.
        (0, total) => Hits::Fraction(format!("1/{}", total + 1)),
        (covered, total) => Hits::Fraction(format!("{covered}/{total}")),
    }
}

/// The outcomes of the branch points that start on a line.
pub(super) fn branches_on(file: &FileCoverage, line: u32) -> Ratio {
    let from = file.branches.partition_point(|branch| branch.section.line() < line);
    let here = file.branches[from..].iter().take_while(|branch| branch.section.line() == line);
    Ratio::of(here.flat_map(|branch| &branch.outcomes).map(|outcome| outcome.count))
}

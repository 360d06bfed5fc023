//! Codecov's own JSON: for each line a count, or a fraction if it has branches.

use super::readers::Dialect;
use crate::report::Report;
use anyhow::Result;
use probe_tools::coverage::{FileCoverage, Line};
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

pub fn render(report: &Report, dialect: Dialect) -> Result<String> {
    let dialect = dialect.for_codecov();
    let lines = |file: &FileCoverage| {
        file.lines.iter().map(|line| (line.number, hits(file, line, dialect))).collect()
    };
    let files = report.coverage.files().iter().filter(|file| !file.lines.is_empty());
    let coverage = files.map(|file| (file.path, lines(file))).collect();
    Ok(serde_json::to_string(&Document { coverage })? + "\n")
}

fn hits(file: &FileCoverage, line: &Line, dialect: Dialect) -> Hits {
    let outcomes = dialect.outcomes(file, line);
    match (outcomes.covered(), outcomes.total()) {
        (0, _) => Hits::Count(line.count),
        (covered, total) => Hits::Fraction(format!("{covered}/{total}")),
    }
}

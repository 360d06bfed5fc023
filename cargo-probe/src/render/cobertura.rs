//! Cobertura XML: a package for each folder, a class for each file.

use super::readers::Dialect;
use super::templates::Templates;
use crate::report::Report;
use anyhow::Result;
use probe_tools::coverage::{FileCoverage, Function, Ratio, Reader, Totals};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Serialize)]
struct Document {
    version: &'static str,
    timestamp: u64,
    source: Option<String>,
    rates: Rates,
    packages: Vec<Package>,
}

#[derive(Serialize)]
struct Package {
    name: String,
    rates: Rates,
    classes: Vec<Class>,
}

#[derive(Serialize)]
struct Class {
    path: &'static str,
    rates: Rates,
    methods: Vec<Method>,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Method {
    name: &'static str,
    rates: Rates,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    number: u32,
    hits: u64,
    branches: Option<String>,
}

#[derive(Serialize)]
struct Rates {
    lines: Rate,
    branches: Rate,
}

#[derive(Serialize)]
struct Rate {
    covered: usize,
    valid: usize,
    rate: String,
}

pub fn render(report: &Report, dialect: Dialect, summary_only: bool) -> Result<String> {
    let files = || report.coverage.files().iter().filter(|file| !file.lines.is_empty());
    let mut folders: BTreeMap<&str, Vec<&FileCoverage>> = BTreeMap::new();
    for file in files() {
        let folder = file.path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        folders.entry(folder).or_default().push(file);
    }
    let package = |(name, files): (&str, Vec<&FileCoverage>)| Package {
        name: name.to_owned(),
        rates: rates(files.iter().map(|file| file.totals()).sum(), dialect),
        classes: files.into_iter().map(|file| class(file, dialect, summary_only)).collect(),
    };
    // Readers put the source before each file's name, even before an absolute one.
    let is_absolute = files().next().is_some() && files().all(|it| Path::new(it.path).has_root());
    let document = Document {
        version: env!("CARGO_PKG_VERSION"),
        // Codecov refuses a report that is more than 12 hours old.
        timestamp: SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs(),
        source: (!is_absolute).then(|| report.root.display().to_string()),
        rates: rates(report.coverage.totals(), dialect),
        packages: folders.into_iter().map(package).collect(),
    };
    Templates::new()?.render("cobertura.xml", document)
}

fn class(file: &FileCoverage, dialect: Dialect, summary_only: bool) -> Class {
    let method = |function: &Function| {
        let part = file.within(function.section);
        // Codecov merges these with the class's lines, and a part of a line that ran in full would
        // hide what the rest of that line missed.
        let has_lines = dialect.reader() != Some(Reader::Codecov);
        let lines = if has_lines { lines(&part, dialect) } else { Vec::new() };
        Method { name: function.name, rates: rates(part.totals(), dialect), lines }
    };
    let (methods, lines) = if summary_only {
        Default::default()
    } else {
        (file.functions.iter().map(method).collect(), lines(file, dialect))
    };
    Class { path: file.path, rates: rates(file.totals(), dialect), methods, lines }
}

fn lines(file: &FileCoverage, dialect: Dialect) -> Vec<Line> {
    let line = |line: &probe_tools::coverage::Line| Line {
        number: line.number,
        hits: dialect.count(line),
        branches: condition_coverage(dialect.outcomes(file, line)),
    };
    file.lines.iter().map(line).collect()
}

/// Codecov takes just this shape, with a whole percentage: `50% (1/2)`.
fn condition_coverage(ratio: Ratio) -> Option<String> {
    let (covered, total) = (ratio.covered(), ratio.total());
    let percent = (covered * 100).checked_div(total)?.max(usize::from(covered > 0));
    Some(format!("{percent}% ({covered}/{total})"))
}

fn rates(totals: Totals, dialect: Dialect) -> Rates {
    let rate = |ratio: Ratio| {
        let (covered, valid) = (ratio.covered(), ratio.total());
        // Where there is nothing to run, nothing was missed.
        let rate = if valid == 0 { 1.0 } else { covered as f64 / valid as f64 };
        Rate { covered, valid, rate: rate.to_string() }
    };
    let branches = if dialect.has_branches() { totals.branches } else { Ratio::default() };
    Rates { lines: rate(totals.lines), branches: rate(branches) }
}

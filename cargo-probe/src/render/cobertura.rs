//! Cobertura XML: a package for each folder, a class for each file.

use super::codecov::branches_on;
use super::templates::Templates;
use crate::report::Report;
use anyhow::Result;
use probe_tools::coverage::{FileCoverage, Function, Ratio, Totals};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Serialize)]
struct Document {
    version: &'static str,
    timestamp: u64,
    source: String,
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
    path: String,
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

pub fn render(report: &Report, summary_only: bool) -> Result<String> {
    // `.git` is a file in a worktree or a submodule.
    let repository = report.root.ancestors().find(|folder| folder.join(".git").exists());
    let repository = repository.unwrap_or(&report.root);
    let workspace = report.root.strip_prefix(repository)?;

    let mut folders: BTreeMap<String, Vec<(String, &FileCoverage)>> = BTreeMap::new();
    for file in report.coverage.files().iter().filter(|file| !file.lines.is_empty()) {
        let path = normalize(&workspace.join(file.path));
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        folders.entry(folder.to_owned()).or_default().push((path, file));
    }
    let package = |(name, files): (String, Vec<(String, &FileCoverage)>)| Package {
        name,
        rates: files.iter().map(|(_, file)| file.totals()).sum::<Totals>().into(),
        classes: files.into_iter().map(|(path, file)| class(path, file, summary_only)).collect(),
    };
    let document = Document {
        version: env!("CARGO_PKG_VERSION"),
        // Codecov refuses a report that is more than 12 hours old.
        timestamp: SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs(),
        source: repository.display().to_string(),
        rates: report.coverage.totals().into(),
        packages: folders.into_iter().map(package).collect(),
    };
    Templates::new()?.render("cobertura.xml", document)
}

fn class(path: String, file: &FileCoverage, summary_only: bool) -> Class {
    let method = |function: &Function| {
        let part = file.within(function.section);
        Method { name: function.name, rates: part.totals().into(), lines: lines(&part) }
    };
    let (methods, lines) = if summary_only {
        Default::default()
    } else {
        (file.functions.iter().map(method).collect(), lines(file))
    };
    Class { path, rates: file.totals().into(), methods, lines }
}

fn lines(file: &FileCoverage) -> Vec<Line> {
    let line = |line: &probe_tools::coverage::Line| Line {
        number: line.number,
        hits: line.count,
        branches: condition_coverage(branches_on(file, line.number)),
    };
    file.lines.iter().map(line).collect()
}

/// Codecov takes just this shape, with a whole percentage: `50% (1/2)`.
fn condition_coverage(ratio: Ratio) -> Option<String> {
    let (covered, total) = (ratio.covered(), ratio.total());
    let percent = (covered * 100).checked_div(total)?.max(usize::from(covered > 0));
    Some(format!("{percent}% ({covered}/{total})"))
}

/// With forward slashes and no needless `..`, as the repository's host spells the path.
fn normalize(path: &Path) -> String {
    let mut parts = Vec::new();
    for component in path.components() {
        match (component, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(component),
        }
    }
    let path: std::path::PathBuf = parts.into_iter().collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl From<Totals> for Rates {
    fn from(totals: Totals) -> Self {
        let rate = |ratio: Ratio| {
            let (covered, valid) = (ratio.covered(), ratio.total());
            // Where there is nothing to run, nothing was missed.
            let rate = if valid == 0 { 1.0 } else { covered as f64 / valid as f64 };
            Rate { covered, valid, rate: rate.to_string() }
        };
        Self { lines: rate(totals.lines), branches: rate(totals.branches) }
    }
}

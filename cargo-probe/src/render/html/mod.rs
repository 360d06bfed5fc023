//! The static HTML report: an index of files, an index of functions and a page for each file.
//!
//! This module gathers what each page shows. The markup is in `../templates`.

mod attribution;
mod decisions;
mod folds;
mod highlight;
mod listing;
mod output_dir;

use super::summary::Grade;
use super::templates::Templates;
use crate::report::{Report, Unchanged};
use anyhow::Result;
use attribution::{NAMES_FILE, Sets, Shares};
use output_dir::OutputDir;
use probe_tools::coverage::{FileCoverage, Function, Totals};
use serde::Serialize;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const ASSETS: [(&str, &str); 5] = [
    ("report.css", include_str!("report.css")),
    ("source.css", include_str!("source.css")),
    ("report.js", include_str!("report.js")),
    ("tests.css", include_str!("tests.css")),
    ("tests.js", include_str!("tests.js")),
];

/// What the layout needs, and beside it what one page needs.
#[derive(Serialize)]
struct Page<'a, T> {
    workspace: &'a str,
    version: &'static str,
    changed_since: Option<&'a str>,
    has_tests: bool,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct Index<'a> {
    totals: &'a [Figure],
    files: &'a [FileRow],
    unmeasured: Vec<UnmeasuredRow>,
    left_out: Vec<UnmeasuredRow>,
    unchanged: &'a [Unchanged],
}

#[derive(Serialize)]
struct Functions<'a> {
    totals: &'a [Figure],
    functions: Vec<FunctionRow>,
}

#[derive(Serialize)]
struct Source<'a> {
    file: &'a FileRow,
    previous: Option<&'a FileRow>,
    next: Option<&'a FileRow>,
    rows: Option<Vec<listing::Row>>,
    sets: String,
}

#[derive(Serialize)]
struct FileRow {
    path: &'static str,
    folder: &'static str,
    name: &'static str,
    page: String,
    is_linked: bool,
    missed_lines: usize,
    figures: Vec<Figure>,
    shares: Shares,
}

#[derive(Serialize)]
struct FunctionRow {
    name: &'static str,
    place: Place,
    calls: u64,
    is_const: bool,
    missed_lines: usize,
    figures: Vec<Figure>,
    shares: Shares,
}

#[derive(Serialize)]
struct UnmeasuredRow {
    name: &'static str,
    place: Place,
    /// A file that a `cfg` left out has none.
    has_page: bool,
    reason: String,
}

#[derive(Serialize)]
struct Place {
    path: &'static str,
    page: String,
    line: u32,
}

/// One ratio, ready to show.
#[derive(Serialize)]
struct Figure {
    heading: &'static str,
    covered: usize,
    total: usize,
    percent: Option<f64>,
    text: String,
    grade: Grade,
}

/// Writes the report into `dir`, and returns the path of its first page.
pub fn write(report: &Report, dir: &Path) -> Result<PathBuf> {
    let files = report.coverage.files();
    let rows: Vec<FileRow> = files.iter().map(|file| file_row(report, file)).collect();
    let fixed =
        ASSETS.iter().map(|(name, _)| *name).chain(["index.html", "functions.html", NAMES_FILE]);
    let folder = OutputDir::claim(dir, fixed.chain(rows.iter().map(|row| &*row.page)).collect())?;
    let site = Site {
        report,
        templates: Templates::new()?,
        workspace: report.root.file_name().unwrap_or("workspace".as_ref()).display().to_string(),
    };

    for (name, text) in ASSETS {
        folder.write(name, text)?;
    }
    folder.write(NAMES_FILE, &attribution::names(&report.tests)?)?;
    for (at, (file, row)) in files.iter().zip(&rows).enumerate() {
        let mut sets = Sets::default();
        let source = Source {
            file: row,
            previous: at.checked_sub(1).map(|before| &rows[before]),
            next: rows.get(at + 1),
            rows: report
                .sources
                .get(file.path)
                .map(|text| listing::rows(report, file, text, &mut sets)),
            sets: sets.encode(),
        };
        folder.write(&row.page, &site.render("source.html", source)?)?;
    }

    let totals = &figures(report.coverage.totals());
    let functions = files.iter().flat_map(|file| function_rows(report, file)).collect();
    folder.write(
        "functions.html",
        &site.render("functions.html", Functions { totals, functions })?,
    )?;

    let row = |code: &probe_core::Unmeasured| UnmeasuredRow {
        name: code.function,
        place: place(code.section),
        has_page: files.binary_search_by_key(&code.section.file(), |file| file.path).is_ok(),
        reason: code.reason.to_string(),
    };
    let index = Index {
        totals,
        files: &rows,
        unmeasured: report.coverage.unmeasured().map(row).collect(),
        left_out: report.left_out.iter().map(row).collect(),
        unchanged: &report.unchanged,
    };
    folder.write("index.html", &site.render("index.html", index)?)?;
    Ok(dir.join("index.html"))
}

struct Site<'a> {
    report: &'a Report,
    templates: Templates,
    workspace: String,
}

impl Site<'_> {
    fn render(&self, template: &str, content: impl Serialize) -> Result<String> {
        let page = Page {
            workspace: &self.workspace,
            version: env!("CARGO_PKG_VERSION"),
            changed_since: self.report.changed_since.as_deref(),
            has_tests: !self.report.tests.runners.is_empty(),
            content,
        };
        self.templates.render(template, page)
    }
}

fn file_row(report: &Report, file: &FileCoverage) -> FileRow {
    let (folder, name) = file.path.split_at(file.path.rfind('/').map_or(0, |slash| slash + 1));
    let totals = file.totals();
    FileRow {
        path: file.path,
        folder,
        name,
        page: page_name(file.path),
        is_linked: !report.unlinked.contains(file.path),
        missed_lines: totals.lines.missed(),
        figures: figures(totals),
        shares: Shares::of_file(&report.tests, file),
    }
}

fn function_rows(report: &Report, file: &FileCoverage) -> impl Iterator<Item = FunctionRow> {
    file.functions.iter().map(|function: &Function| {
        let code = file.within(function.section);
        let totals = code.totals();
        FunctionRow {
            name: function.name,
            place: place(function.section),
            calls: function.count,
            is_const: function.is_const,
            missed_lines: totals.lines.missed(),
            figures: figures(totals),
            shares: Shares::of_function(&report.tests, function.name, &code),
        }
    })
}

fn place(section: probe_core::SourceSection) -> Place {
    Place { path: section.file(), page: page_name(section.file()), line: section.line() }
}

fn figures(totals: Totals) -> Vec<Figure> {
    let columns = totals.columns().into_iter();
    columns
        .map(|(heading, ratio)| Figure {
            heading,
            covered: ratio.covered(),
            total: ratio.total(),
            percent: ratio.percent(),
            text: ratio.percent_text(),
            grade: Grade::of(ratio),
        })
        .collect()
}

/// A name that is safe in a URL and on every file system, and that cannot leave the folder. The
/// hash tells apart paths that differ only in case or in what was replaced.
fn page_name(path: &str) -> String {
    const MAX_READABLE: usize = 80;
    let readable = path.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let end = &readable[readable.len().saturating_sub(MAX_READABLE)..];
    format!("{}-{:016x}.html", end.trim_start_matches('-'), xxh3_64(path.as_bytes()))
}

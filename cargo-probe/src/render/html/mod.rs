//! The static HTML report: an index of files, an index of functions and a page for each file.
//!
//! This module gathers what each page shows. The markup is in `../templates`, and the styles and
//! scripts are in `assets`.

mod attribution;
mod catalog;
mod decisions;
mod draft;
mod figures;
mod folds;
mod highlight;
mod listing;
mod mutants;
mod output_dir;
mod tree;
mod uncounted;

use super::mutants::by_file;
use super::templates::Templates;
use crate::report::Report;
use crate::report::mutants::{Mutant, score};
use anyhow::Result;
use attribution::Sets;
use catalog::Catalog;
use figures::{Figure, Ratios};
use output_dir::OutputDir;
use probe_tools::coverage::FileCoverage;
use serde::Serialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use uncounted::{LeftOut, Uncounted};
use xxhash_rust::xxh3::xxh3_64;

const ASSETS: [(&str, &str); 9] = [
    ("report.css", include_str!("assets/report.css")),
    ("index.css", include_str!("assets/index.css")),
    ("source.css", include_str!("assets/source.css")),
    ("tests.css", include_str!("assets/tests.css")),
    ("report.js", include_str!("assets/report.js")),
    ("search.js", include_str!("assets/search.js")),
    ("tests.js", include_str!("assets/tests.js")),
    ("index.js", include_str!("assets/index.js")),
    ("source.js", include_str!("assets/source.js")),
];

const MUTANTS_ASSET: (&str, &str) = ("mutants.css", include_str!("assets/mutants.css"));

/// What every report has beside the assets and the pages of the files.
const GENERATED: [&str; 5] =
    ["index.html", "functions.html", "names.js", "catalog.js", "shares.js"];

/// What the layout needs, and beside it what one page needs.
#[derive(Serialize)]
struct Page<'a, T> {
    workspace: &'a str,
    version: &'static str,
    changed_since: Option<&'a str>,
    has_tests: bool,
    has_mutants: bool,
    caveats: &'a [Vec<String>],
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct Index<'a> {
    totals: &'a [Figure],
    rows: Vec<tree::Row<'a>>,
    has_folders: bool,
    uncounted: &'a Uncounted<'a>,
}

#[derive(Serialize)]
struct Functions<'a> {
    totals: &'a [Figure],
    /// The name, page, line and calls of each, for a browser without scripts.
    functions: Vec<(&'a str, &'a str, u32, u64)>,
    uncounted: &'a Uncounted<'a>,
}

#[derive(Serialize)]
struct Source<'a> {
    file: &'a FileRow<'a>,
    previous: Option<&'a FileRow<'a>>,
    next: Option<&'a FileRow<'a>>,
    rows: Option<Vec<listing::Row>>,
    sets: String,
    uncounted: Uncounted<'a>,
}

#[derive(Serialize)]
struct FileRow<'a> {
    path: &'static str,
    folder: &'static str,
    name: &'static str,
    page: String,
    is_linked: bool,
    unmeasured: usize,
    left_out: usize,
    #[serde(skip)]
    mutants: &'a [Mutant],
    #[serde(skip)]
    ratios: Ratios,
    figures: Vec<Figure>,
}

/// Writes the report into `dir`, and returns the path of its first page.
pub fn write(report: &Report, dir: &Path) -> Result<PathBuf> {
    let files = report.coverage.files();
    let left_out = LeftOut::of(report);
    let has_mutants = report.mutation.is_some();
    let mutants: HashMap<_, _> = report.mutation.iter().flat_map(by_file).collect();
    let row = |file: &FileCoverage| {
        file_row(report, file, mutants.get(file.path).copied().unwrap_or_default(), &left_out)
    };
    let rows: Vec<FileRow> = files.iter().map(row).collect();
    let assets = ASSETS.into_iter().chain(has_mutants.then_some(MUTANTS_ASSET));
    let fixed = assets.clone().map(|(name, _)| name).chain(GENERATED);
    let folder = OutputDir::claim(dir, fixed.chain(rows.iter().map(|row| &*row.page)).collect())?;
    let site = Site {
        report,
        templates: Templates::new()?,
        workspace: report.root.file_name().unwrap_or("workspace".as_ref()).display().to_string(),
        caveats: mutants::caveats(report),
    };

    for (name, text) in assets {
        folder.write(name, text)?;
    }
    for (at, (file, row)) in files.iter().zip(&rows).enumerate() {
        let mut sets = Sets::default();
        let left_out = left_out.in_file(file.path);
        let text = report.sources.get(file.path);
        let source = Source {
            file: row,
            previous: at.checked_sub(1).map(|before| &rows[before]),
            next: rows.get(at + 1),
            rows: text
                .map(|text| listing::rows(report, file, row.mutants, left_out, text, &mut sets)),
            sets: sets.encode(),
            uncounted: Uncounted::in_file(report, file, left_out),
        };
        folder.write(&row.page, &site.render("source.html", source)?)?;
    }

    let uncounted = &Uncounted::in_report(report);
    let (catalog, shares) = Catalog::with_shares(report, &rows, uncounted);
    folder.write("names.js", &script("runners", attribution::names(&report.tests))?)?;
    folder.write("catalog.js", &script("catalog", catalog)?)?;
    folder.write("shares.js", &script("shares", shares)?)?;

    let totals = &Ratios::sum(rows.iter().map(|row| row.ratios), has_mutants).figures();
    let functions = files.iter().zip(&rows).flat_map(|(file, row)| {
        file.functions.iter().map(|it| (it.name, &*row.page, it.section.line(), it.count))
    });
    let functions = Functions { totals, functions: functions.collect(), uncounted };
    folder.write("functions.html", &site.render("functions.html", functions)?)?;

    // Last, so that a report that has an index is whole.
    let tree = tree::rows(&rows);
    let index = Index { totals, has_folders: tree.len() > rows.len(), rows: tree, uncounted };
    folder.write("index.html", &site.render("index.html", index)?)?;
    Ok(dir.join("index.html"))
}

struct Site<'a> {
    report: &'a Report,
    templates: Templates,
    workspace: String,
    caveats: Vec<Vec<String>>,
}

impl Site<'_> {
    fn render(&self, template: &str, content: impl Serialize) -> Result<String> {
        let page = Page {
            workspace: &self.workspace,
            version: env!("CARGO_PKG_VERSION"),
            changed_since: self.report.changed_since.as_deref(),
            has_tests: !self.report.tests.runners.is_empty(),
            has_mutants: self.report.mutation.is_some(),
            caveats: &self.caveats,
            content,
        };
        self.templates.render(template, page)
    }
}

fn file_row<'a>(
    report: &Report,
    file: &FileCoverage,
    mutants: &'a [Mutant],
    left_out: &LeftOut,
) -> FileRow<'a> {
    let (folder, name) = file.path.split_at(file.path.rfind('/').map_or(0, |slash| slash + 1));
    let ratios =
        Ratios { totals: file.totals(), mutants: report.mutation.as_ref().map(|_| score(mutants)) };
    FileRow {
        path: file.path,
        folder,
        name,
        page: page_name(file.path),
        is_linked: !report.unlinked.contains(file.path),
        unmeasured: file.unmeasured.len(),
        left_out: left_out.in_file(file.path).len(),
        mutants,
        ratios,
        figures: ratios.figures(),
    }
}

/// Splits words that have code between backticks into prose and code by turns.
fn by_turns(words: &str) -> Vec<String> {
    words.split('`').map(str::to_owned).collect()
}

/// Data as a script that defines `name`, because a page from `file://` may not fetch anything else.
fn script(name: &str, data: impl Serialize) -> Result<String> {
    // It stays text even for a tool that inlines scripts.
    let json = serde_json::to_string(&data)?.replace('<', "\\u003c");
    Ok(format!("const {name} = {json};\n"))
}

/// A name that is safe in a URL and on every file system, and that cannot leave the folder. The
/// hash tells apart paths that differ only in case or in what was replaced.
fn page_name(path: &str) -> String {
    const MAX_READABLE: usize = 80;
    let readable = path.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let end = &readable[readable.len().saturating_sub(MAX_READABLE)..];
    format!("{}-{:016x}.html", end.trim_start_matches('-'), xxh3_64(path.as_bytes()))
}

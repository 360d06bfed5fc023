//! Every file and function as data, for the search and the index of functions.
//!
//! As markup, tens of thousands of functions would take a browser many seconds to show. Entries are
//! tuples, because the names of fields would be most of the script.

use super::FileRow;
use super::attribution::Shares;
use super::figures::Ratios;
use super::uncounted::Uncounted;
use crate::render::summary::Grade;
use crate::report::Report;
use crate::report::mutants::score;
use probe_tools::coverage::Ratio;
use serde::Serialize;

/// Covered, total, the percentage as text and its grade, or nothing if there is nothing to cover.
type Figure = Option<(usize, usize, String, Grade)>;

/// The name, the index of the file, the line, the calls, whether it is a `const fn`, and the
/// figures of every column but that of functions.
type Function = (&'static str, usize, u32, u64, bool, Vec<Figure>);

#[derive(Default, Serialize)]
pub struct Catalog<'a> {
    /// The path, the page and the figure of the lines.
    files: Vec<(&'static str, &'a str, Figure)>,
    functions: Vec<Function>,
    /// What is in no total: its name, its place, the address that names it, and why.
    uncounted: Vec<(&'a str, String, String, &'static str)>,
}

/// In the order of the catalog. They can be far larger, and only a narrowed index loads them.
#[derive(Default, Serialize)]
pub struct AllShares {
    files: Vec<Shares>,
    functions: Vec<Shares>,
}

impl<'a> Catalog<'a> {
    pub fn with_shares(
        report: &Report,
        rows: &'a [FileRow],
        uncounted: &'a Uncounted,
    ) -> (Self, AllShares) {
        let (mut catalog, mut shares) = (Self::default(), AllShares::default());
        for (at, (file, row)) in report.coverage.files().iter().zip(rows).enumerate() {
            catalog.files.push((file.path, &row.page, figure(row.ratios.totals.lines)));
            shares.files.push(Shares::of_file(&report.tests, file));
            for function in &file.functions {
                let code = file.within(function.section);
                let own = row.mutants.iter().filter(|it| function.section.contains(&it.section));
                let mutants = row.ratios.mutants.map(|_| score(own));
                let mut columns = Ratios { totals: code.totals(), mutants }.columns();
                columns.retain(|&(heading, _)| heading != "Functions");
                catalog.functions.push((
                    function.name,
                    at,
                    function.section.line(),
                    function.count,
                    function.is_const,
                    columns.into_iter().map(|(_, ratio)| figure(ratio)).collect(),
                ));
                shares.functions.push(Shares::of_function(&report.tests, function.name, &code));
            }
        }
        catalog.add_uncounted(uncounted);
        (catalog, shares)
    }

    fn add_uncounted(&mut self, uncounted: &'a Uncounted) {
        for file in uncounted.files {
            let address = "index.html#unchanged".to_owned();
            self.uncounted.push((&file.path, String::new(), address, "no counts"));
        }
        let unmeasured = uncounted.unmeasured.iter().flat_map(|reason| &reason.items);
        let left_out = uncounted.left_out.iter().map(|item| (item, "left out by cfg"));
        for (item, why) in unmeasured.map(|item| (item, "not measured")).chain(left_out) {
            let address = match &item.page {
                Some(page) => format!("{page}#L{}", item.line),
                None => "index.html#left-out".to_owned(),
            };
            self.uncounted.push((item.name, format!("{}:{}", item.path, item.line), address, why));
        }
    }
}

fn figure(ratio: Ratio) -> Figure {
    (ratio.total() > 0)
        .then(|| (ratio.covered(), ratio.total(), ratio.percent_text(), Grade::of(ratio)))
}

//! The ratios of a function, a file or a folder, ready to show.

use crate::render::summary::Grade;
use probe_tools::coverage::Totals;
use serde::Serialize;

#[derive(Serialize)]
pub struct Figure {
    heading: &'static str,
    covered: usize,
    total: usize,
    percent: Option<f64>,
    text: String,
    grade: Grade,
}

/// A figure for each column of the table. The first is that of the lines.
pub fn figures(totals: Totals) -> Vec<Figure> {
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

//! The ratios of a function, a file or a folder, ready to show.

use crate::render::summary::Grade;
use probe_tools::coverage::{Ratio, Totals};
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

#[derive(Clone, Copy)]
pub struct Ratios {
    pub totals: Totals,
    /// A report of mutants has their score, and no conditions or MC/DC.
    pub mutants: Option<Ratio>,
}

impl Ratios {
    pub fn sum(parts: impl Iterator<Item = Self> + Clone, has_mutants: bool) -> Self {
        let scores = parts.clone().filter_map(|part| part.mutants);
        let mutants = has_mutants.then(|| scores.fold(Ratio::default(), |sum, it| sum + it));
        Self { totals: parts.map(|part| part.totals).sum(), mutants }
    }

    /// The headings and ratios of the table. The first is that of the lines.
    pub fn columns(self) -> Vec<(&'static str, Ratio)> {
        let mut columns = self.totals.columns();
        if let Some(score) = self.mutants {
            columns.retain(|(heading, _)| !["Conditions", "MC/DC"].contains(heading));
            columns.push(("Mutants", score));
        }
        columns
    }

    pub fn figures(self) -> Vec<Figure> {
        let figure = |(heading, ratio): (_, Ratio)| Figure {
            heading,
            covered: ratio.covered(),
            total: ratio.total(),
            percent: ratio.percent(),
            text: ratio.percent_text(),
            grade: Grade::of(ratio),
        };
        self.columns().into_iter().map(figure).collect()
    }
}

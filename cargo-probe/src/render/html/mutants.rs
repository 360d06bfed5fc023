//! What a page says of the mutants that were not caught.

use super::by_turns;
use crate::render::mutants::diff;
use crate::render::mutants::words::{self, Passed};
use crate::report::Report;
use crate::report::mutants::{Mutant, Verdict};
use serde::Serialize;

/// More diffs under one line would push the code around it out of view.
const MAX_IN_VIEW: usize = 3;

/// The mutants that start on one line.
#[derive(Default, Serialize)]
pub struct Cards {
    in_view: Vec<Card>,
    folded: Vec<Card>,
    unreached: Vec<Card>,
}

#[derive(Serialize)]
struct Card {
    id: String,
    verdict: &'static str,
    /// Prose and code by turns.
    description: Vec<String>,
    diff: Vec<diff::Line>,
    passed: Option<Passed>,
    /// Prose and code by turns.
    remark: Option<Vec<String>>,
}

pub fn is_shown(mutant: &Mutant) -> bool {
    matches!(mutant.verdict, Verdict::Survived | Verdict::Undecided(_) | Verdict::Unreached)
}

/// Each as prose and code by turns, or nothing in a report of coverage.
pub fn caveats(report: &Report) -> Vec<Vec<String>> {
    let all = report.mutation.iter().flat_map(words::caveats);
    all.map(|caveat| by_turns(&words::sentence(&caveat))).collect()
}

impl Cards {
    pub fn add(&mut self, report: &Report, mutant: &Mutant) {
        let list = match mutant.verdict {
            Verdict::Unreached => &mut self.unreached,
            _ if self.in_view.len() < MAX_IN_VIEW => &mut self.in_view,
            _ => &mut self.folded,
        };
        list.push(Card {
            id: mutant.id.clone(),
            verdict: words::label(mutant.verdict),
            description: by_turns(&mutant.description),
            diff: diff::of(report, mutant),
            passed: report.mutation.as_ref().and_then(|mutation| Passed::of(mutation, mutant)),
            remark: words::doubt(mutant.verdict).map(|why| by_turns(&words::sentence(why))),
        });
    }
}

//! The one rule by which a line ran: it did if anything that starts on it ran.

use super::FileCoverage;
use probe_core::{NodeKind, Site};
use std::collections::BTreeMap;

/// A line on which a function, statement or branch point starts.
///
/// It ran if any of those ran, or if an operand of `&&` or `||` that starts on it was evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Line {
    /// The line's number, starting at 1.
    pub number: u32,
    /// The count of the leftmost that ran. An operand gives it only if nothing else ran.
    pub count: u64,
    /// Whether the line ran but something that starts on it did not.
    pub is_partial: bool,
}

impl Line {
    /// The number of the line that has run whenever `site` has.
    ///
    /// It is `None` for what coverage passes over: a site without a section, and an event, whose
    /// macro call is a statement already.
    pub fn number_of(site: &Site) -> Option<u32> {
        let section = site.section();
        (!section.is_none() && site.kind() != NodeKind::Event).then(|| section.line())
    }

    /// Takes in the next thing that starts on the line.
    fn add(&mut self, count: u64, has_miss: bool) {
        if self.count == 0 {
            self.count = count;
        }
        self.is_partial |= has_miss;
    }
}

/// Works out the lines of `file` from its other lists.
pub(super) fn of(file: &FileCoverage) -> Vec<Line> {
    // At one column a function comes before a statement, and that before a branch point.
    let functions = file.functions.iter().map(|it| (it.section, 0, it.count, false));
    let statements = file.statements.iter().map(|it| (it.section, 1, it.count, false));
    let branches = file.branches.iter().map(|it| {
        (it.section, 2, it.count(), it.outcomes.iter().any(|outcome| outcome.count == 0))
    });
    // The expansions of a macro can put several things of one rank at one place.
    let mut starts: BTreeMap<_, (u64, bool)> = BTreeMap::new();
    for (section, rank, count, is_untaken) in functions.chain(statements).chain(branches) {
        let (sum, has_untaken) = starts.entry((section.start(), rank)).or_default();
        *sum = sum.saturating_add(count);
        *has_untaken |= is_untaken;
    }

    let mut lines = BTreeMap::new();
    for (((number, _), _), (count, has_untaken)) in starts {
        let line = lines.entry(number).or_insert(Line { number, count: 0, is_partial: false });
        line.add(count, count == 0 || has_untaken);
    }
    for operand in &file.conditions {
        if let Some(line) = lines.get_mut(&operand.section.line()) {
            // That a pattern was tried does not mean that the arm on its line ran.
            let count = if operand.is_alternative { 0 } else { operand.count() };
            line.add(count, operand.required_counts().any(|count| count == 0));
        }
    }
    let finish = |line: Line| Line { is_partial: line.is_partial && line.count > 0, ..line };
    lines.into_values().map(finish).collect()
}

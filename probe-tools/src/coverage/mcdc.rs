//! Modified condition/decision coverage.
//!
//! This is unique-cause MC/DC in which a condition that short-circuiting skips is a don't-care. A
//! condition is shown when two paths that were taken differ in it and in the result, and agree in
//! every other condition that both evaluate.

use super::Ratio;
use probe_core::{EvaluationPath, SourceSection};
use std::fmt;

/// Two or more conditions joined by `&&`, `||` and `!`, and the ways in which they were evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DecisionCoverage {
    /// The whole expression.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub section: SourceSection,
    /// Its conditions, from left to right.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub conditions: Vec<SourceSection>,
    /// Every possible path, with how often it was taken.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub paths: Vec<(EvaluationPath, u64)>,
}

/// The truth values that a new test must give a decision's conditions. It displays as a letter for
/// each, with `-` where any value will do: `T F -`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NeededTest {
    /// The value of each condition, or `None` if it is not evaluated.
    pub values: Vec<Option<bool>>,
    /// The value that the decision then has.
    pub result: bool,
}

impl DecisionCoverage {
    /// For each condition, whether it has been shown to decide the result on its own.
    pub fn shown(&self) -> Vec<bool> {
        let mut shown = vec![false; self.conditions.len()];
        for (condition, _) in pairs(self.taken(), self.taken()) {
            shown[condition] = true;
        }
        shown
    }

    /// The conditions that have been shown, out of all.
    pub fn ratio(&self) -> Ratio {
        Ratio::of(self.shown().into_iter().map(u64::from))
    }

    /// For each condition, the fewest new tests that would show it: none if it is shown, one if a
    /// path that was taken can be half of the pair, and otherwise two.
    pub fn needed_tests(&self) -> Vec<Vec<NeededTest>> {
        let all = || self.paths.iter().map(|(path, _)| *path);
        let mut needed: Vec<Option<Vec<EvaluationPath>>> =
            self.shown().into_iter().map(|is_shown| is_shown.then(Vec::new)).collect();
        for (condition, [_, new]) in pairs(self.taken(), all()) {
            needed[condition].get_or_insert_with(|| vec![new]);
        }
        let mut left = needed.iter().filter(|tests| tests.is_none()).count();
        let mut both_new = pairs(all().filter(|path| path.result()), all());
        while left > 0
            && let Some((condition, pair)) = both_new.next()
        {
            left -= usize::from(needed[condition].is_none());
            needed[condition].get_or_insert_with(|| pair.to_vec());
        }
        let test = |path| self.test_for(path);
        needed.into_iter().map(|paths| paths.into_iter().flatten().map(test).collect()).collect()
    }

    pub(super) fn test_for(&self, path: EvaluationPath) -> NeededTest {
        NeededTest {
            values: (0..self.conditions.len()).map(|condition| path.value(condition)).collect(),
            result: path.result(),
        }
    }

    pub(super) fn taken(&self) -> impl Iterator<Item = EvaluationPath> + Clone + use<> {
        let taken = self.paths.iter().filter(|(_, count)| *count > 0).map(|(path, _)| *path);
        taken.collect::<Vec<_>>().into_iter()
    }
}

/// Each pair of one path from `first` and one from `second` that shows a condition.
pub(super) fn pairs(
    first: impl Iterator<Item = EvaluationPath>,
    second: impl Iterator<Item = EvaluationPath> + Clone,
) -> impl Iterator<Item = (usize, [EvaluationPath; 2])> {
    first.flat_map(move |a| second.clone().filter_map(move |b| Some((a.sole_cause(b)?, [a, b]))))
}

impl fmt::Display for NeededTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter =
            |value: &Option<bool>| value.map_or("-", |value| if value { "T" } else { "F" });
        f.pad(&self.values.iter().map(letter).collect::<Vec<_>>().join(" "))
    }
}

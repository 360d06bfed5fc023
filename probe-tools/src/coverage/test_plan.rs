//! The new tests that complete the MC/DC of a whole decision.

use super::mcdc::pairs;
use super::{DecisionCoverage, NeededTest};
use probe_core::EvaluationPath;
use std::cmp::Reverse;

/// One test of a [plan](DecisionCoverage::test_plan).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedTest {
    /// The values to give the conditions.
    pub test: NeededTest,
    /// The indices of the conditions that the plan would not show without it. There is at least one.
    pub needed_for: Vec<usize>,
    /// Every other test that can take its place while the rest of the plan stays as it is.
    pub alternatives: Vec<NeededTest>,
}

/// A set of conditions, with a bit for each.
type Conditions = u64;

/// A path that was never taken, and what it would show together with those that were.
#[derive(Clone, Copy)]
struct Candidate {
    path: EvaluationPath,
    shows: Conditions,
}

impl DecisionCoverage {
    /// Distinct new tests that together show every condition not yet shown. None of them can be
    /// left out, though a shorter plan may exist.
    ///
    /// Conditions are taken to be independent, so the values of a test may be impossible.
    pub fn test_plan(&self) -> Vec<PlannedTest> {
        let shown = self.shown();
        let unshown = (0..shown.len()).filter(|&at| !shown[at]).fold(0, |set, at| set | bit(at));
        let taken = self.taken();
        let untaken = self.paths.iter().filter(|(_, count)| *count == 0);
        let candidates: Vec<Candidate> = untaken
            .map(|&(path, _)| Candidate { path, shows: shown_by(path, taken.clone()) })
            .collect();

        let mut plan = Vec::new();
        while let Some(next) = best_addition(&candidates, &plan, unshown & !shown_by_all(&plan)) {
            plan.push(next);
        }
        let goal = unshown & shown_by_all(&plan);
        let lacking = |rest: &[Candidate]| goal & !shown_by_all(rest);
        // A later test can do the work of an earlier one.
        while let Some(at) = (0..plan.len()).find(|&at| lacking(&without(&plan, at)) == 0) {
            plan.remove(at);
        }

        let planned = |at: usize| {
            let rest = without(&plan, at);
            let lacking = lacking(&rest);
            let others = candidates.iter().filter(|other| other.path != plan[at].path);
            let alternatives = others.filter(|other| lacking & !other.shows_with(&rest) == 0);
            PlannedTest {
                test: self.test_for(plan[at].path),
                needed_for: (0..shown.len()).filter(|&at| lacking & bit(at) != 0).collect(),
                alternatives: alternatives.map(|other| self.test_for(other.path)).collect(),
            }
        };
        (0..plan.len()).map(planned).collect()
    }
}

impl Candidate {
    fn shows_with(&self, plan: &[Candidate]) -> Conditions {
        self.shows | shown_by(self.path, plan.iter().map(|planned| planned.path))
    }
}

/// The test that shows most of `wanted`. If none does alone, it is the first half of a new pair.
fn best_addition(all: &[Candidate], plan: &[Candidate], wanted: Conditions) -> Option<Candidate> {
    if wanted == 0 {
        return None;
    }
    let gain = |candidate: &Candidate| (candidate.shows_with(plan) & wanted).count_ones();
    let best = all.iter().min_by_key(|candidate| Reverse(gain(candidate)))?;
    if gain(best) > 0 {
        return Some(*best);
    }
    let paths = || all.iter().map(|candidate| candidate.path);
    all.iter().find(|candidate| shown_by(candidate.path, paths()) & wanted != 0).copied()
}

fn shown_by(
    path: EvaluationPath,
    partners: impl Iterator<Item = EvaluationPath> + Clone,
) -> Conditions {
    pairs([path].into_iter(), partners).fold(0, |set, (condition, _)| set | bit(condition))
}

fn shown_by_all(plan: &[Candidate]) -> Conditions {
    plan.iter().fold(0, |set, planned| set | planned.shows_with(plan))
}

fn without(plan: &[Candidate], at: usize) -> Vec<Candidate> {
    [&plan[..at], &plan[at + 1..]].concat()
}

fn bit(condition: usize) -> Conditions {
    1 << condition
}

//! What never happened, in words.

use super::{Branch, FileCoverage, Function};
use probe_core::{Outcome, SourceSection};
use std::fmt;

/// One thing that never happened. It displays as words, such as "this `?` never returned early".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The source to mark: a function, statement, branch point, arm pattern or operand.
    pub section: SourceSection,
    /// The outcome that never happened, or `None` if the code itself never ran.
    pub outcome: Option<Outcome>,
    words: &'static str,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.words)
    }
}

impl FileCoverage {
    /// Everything in the file that never happened, in source order. A branch or operand that was
    /// never evaluated is one miss, not one for each outcome.
    pub fn misses(&self) -> Vec<Miss> {
        let unrun = |section, words| Miss { section, outcome: None, words };
        let functions = self.functions.iter().filter(|function| function.count == 0);
        let statements = self.statements.iter().filter(|statement| statement.count == 0);
        let mut misses: Vec<Miss> = functions
            .map(|function| unrun(function.section, words_for(function)))
            .chain(statements.map(|statement| unrun(statement.section, "this never ran")))
            .chain(self.branches.iter().flat_map(branch_misses))
            .collect();
        for condition in &self.conditions {
            misses.extend(match (condition.when_true, condition.when_false) {
                (0, _) if condition.is_alternative => {
                    let words = "this alternative never matched";
                    Some(Miss { words, ..untaken(condition.section, Outcome::True) })
                }
                _ if condition.is_alternative => None,
                (0, 0) => Some(unrun(condition.section, "this operand was never evaluated")),
                (0, _) => Some(untaken(condition.section, Outcome::True)),
                (_, 0) => Some(untaken(condition.section, Outcome::False)),
                _ => None,
            });
        }
        // Where code that never ran starts with a branch or an operand, the first miss says it all.
        misses.sort_by_key(|miss| miss.section.start());
        misses.dedup_by(|later, first| {
            first.outcome.is_none() && later.section.start() == first.section.start()
        });
        misses
    }
}

fn words_for(uncalled: &Function) -> &'static str {
    if uncalled.is_const {
        "this `const fn` was never called at run time, but the compiler may have evaluated it"
    } else {
        "this function was never called"
    }
}

fn branch_misses(branch: &Branch) -> Vec<Miss> {
    // A report of changed lines has an edited arm as a branch of its own.
    let is_one_arm = matches!(branch.outcomes[..], [arm] if arm.pattern == Some(branch.section));
    if branch.count() == 0 && !is_one_arm {
        let words = "this branch was never decided";
        return vec![Miss { section: branch.section, outcome: None, words }];
    }
    let missed = branch.outcomes.iter().filter(|outcome| outcome.count == 0);
    missed.map(|missed| untaken(missed.pattern.unwrap_or(branch.section), missed.outcome)).collect()
}

fn untaken(section: SourceSection, outcome: Outcome) -> Miss {
    let words = match outcome {
        Outcome::Then => "this `if` was never true",
        Outcome::Else => "this `if` was never false",
        Outcome::Repeat => "this `while` never ran its body",
        Outcome::Exit => "this `while` never ended by its condition",
        Outcome::Next => "this `for` never got an item",
        Outcome::Exhausted => "this `for` never ran out of items",
        Outcome::Arm(_) => "this arm was never chosen",
        Outcome::GuardPassed => "this guard never passed",
        Outcome::GuardFailed => "this guard never failed",
        Outcome::Matched => "this pattern never matched",
        Outcome::Unmatched => "this pattern never failed to match",
        Outcome::Unwrapped => "this `?` always returned early",
        Outcome::Propagated => "this `?` never returned early",
        Outcome::True => "this operand was never true",
        Outcome::False => "this operand was never false",
        Outcome::Ensured => "this `ensure!` always failed",
        Outcome::Bailed => "this `ensure!` never failed",
        _ => "this outcome never happened",
    };
    Miss { section, outcome: Some(outcome), words }
}

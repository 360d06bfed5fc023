//! Finds what happened in a file's earlier run, and no longer does.

use crate::report::findings::{Finding, Search};
use probe_core::{Outcome, SourceSection};
use probe_tools::coverage::{Branch, BranchOutcome, FileCoverage};
use std::collections::HashSet;

/// What can happen at a place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Called,
    Began,
    Decided,
    Went(Outcome),
    ShownByMcdc,
}

/// `old_line` gives the number in `old` of each line of `new` that is untouched.
pub fn find(
    old: &FileCoverage,
    new: &FileCoverage,
    source: &str,
    old_line: &dyn Fn(u32) -> Option<u32>,
) -> Vec<Finding> {
    let events = events_of(old);
    let happened = |(at, event): (SourceSection, Event)| {
        old_line(at.line()).is_some_and(|line| events.contains(&((line, at.column()), event)))
    };

    // Only the losses stay as misses: any other is dropped, or is given a count.
    let mut file = new.clone();
    let excuse = |count: &mut u64, happened: bool| *count = (*count).max(u64::from(!happened));
    for line in &mut file.lines {
        let before = old_line(line.number).and_then(|number| old.line(number));
        excuse(&mut line.count, before.is_some_and(|line| line.count > 0));
    }
    file.functions.retain(|it| happened((it.section, Event::Called)));
    file.statements.retain(|it| happened((it.section, Event::Began)));
    file.branches.retain(|it| it.count() > 0 || happened((it.section, Event::Decided)));
    for branch in file.branches.iter_mut().filter(|branch| branch.count() > 0) {
        let is_kept = |way: &&BranchOutcome| way.count > 0 || happened(going(branch, way));
        branch.outcomes = branch.outcomes.iter().filter(is_kept).copied().collect();
    }
    file.conditions.retain_mut(|it| {
        let was = |outcome| happened((it.section, Event::Went(outcome)));
        let (was_true, was_false) = (was(Outcome::True), was(Outcome::False));
        if it.count() > 0 {
            excuse(&mut it.when_true, was_true);
            excuse(&mut it.when_false, was_false);
        }
        was_true || was_false && !it.is_alternative
    });

    let hides_line = &|line| old_line(line).is_none();
    let wants_condition = &|condition| happened((condition, Event::ShownByMcdc));
    Search { file: &file, source, hides_line, wants_condition }.findings()
}

/// Everything that happened, by the line and column at which its code starts.
fn events_of(file: &FileCoverage) -> HashSet<((u32, u32), Event)> {
    let mut events = HashSet::new();
    let mut add = |(at, event): (SourceSection, Event), count: u64| {
        events.extend((count > 0).then_some((at.start(), event)));
    };
    file.functions.iter().for_each(|it| add((it.section, Event::Called), it.count));
    file.statements.iter().for_each(|it| add((it.section, Event::Began), it.count));
    for branch in &file.branches {
        add((branch.section, Event::Decided), branch.count());
        branch.outcomes.iter().for_each(|way| add(going(branch, way), way.count));
    }
    for condition in &file.conditions {
        add((condition.section, Event::Went(Outcome::True)), condition.when_true);
        add((condition.section, Event::Went(Outcome::False)), condition.when_false);
    }
    for decision in &file.decisions {
        for (&condition, is_shown) in decision.conditions.iter().zip(decision.shown()) {
            add((condition, Event::ShownByMcdc), u64::from(is_shown));
        }
    }
    events
}

fn going(branch: &Branch, way: &BranchOutcome) -> (SourceSection, Event) {
    match (way.outcome, way.pattern) {
        // An arm is known by its pattern, because a new arm changes the numbers of those after it.
        (Outcome::Arm(_), Some(pattern)) => (pattern, Event::Went(Outcome::Arm(0))),
        (outcome, pattern) => (pattern.unwrap_or(branch.section), Event::Went(outcome)),
    }
}

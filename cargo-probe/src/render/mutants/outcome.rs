//! Whether a run passes. The exit codes are those of cargo-mutants, so that its scripts carry over.

use super::tally::Tally;
use crate::render::gates::{Minimum, lost_counts};
use crate::report::Report;
use crate::report::mutants::Mutation;
use crate::status::counted;

pub const PASSED: i32 = 0;
pub const MISSED: i32 = 2;
const TIMED_OUT: i32 = 3;

/// The code of a run without a gate.
pub fn exit_code(mutation: &Mutation) -> i32 {
    let tally = Tally::of(&mutation.mutants);
    if tally.pending > 0 {
        // A script may well tolerate timeouts, and must not take a part of a run for all of it.
        MISSED
    } else if tally.timed_out > 0 {
        TIMED_OUT
    } else if tally.score.missed() > 0 {
        MISSED
    } else {
        PASSED
    }
}

pub fn gate_failure(report: &Report, mutation: &Mutation, least: Minimum) -> Option<String> {
    let gate = format!("--fail-under-mutants {least}");
    let Tally { pending, score, .. } = Tally::of(&mutation.mutants);
    // A change or a shard may well have nothing to mutate, but a whole run without any is broken.
    let is_part = report.changed_since.is_some() || mutation.shard.is_some();
    if let Some(message) = lost_counts(report, &gate) {
        Some(message)
    } else if pending > 0 {
        Some(format!("{} did not run, so {gate} is not met", counted(pending, "mutant")))
    } else if score.total() == 0 && !(is_part && mutation.mutants.is_empty()) {
        Some(format!("no mutant was built, so {gate} is not met"))
    } else {
        (!least.is_met_by(score))
            .then(|| format!("the mutation score is {}, below {gate}", least.shortfall(score)))
    }
}

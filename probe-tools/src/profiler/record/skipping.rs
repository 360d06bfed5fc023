//! Finds the functions that are too short to time, and counts their calls in another way.

use super::{Recorder, clock};
use probe_core::{Counts, Probe, ProbeId, Scope, Skipper};
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// Calls are judged in rounds of this many, so that being preempted spoils only one round.
pub(super) const ROUND: u32 = 1024;
/// A call is too short if it takes less than this many times the cost of its zone.
const SHORT: u64 = 8;
/// It is too thin if it takes less than the first of these, of which less than the second is its own.
const THIN: (u64, u64) = (40, 1);
const PROOF: i32 = 2;
/// A function that has turned short for good is still skipped soon.
const LOWEST_SCORE: i32 = -64;

/// How one function's calls on one thread have gone.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    calls: u32,
    total: u64,
    own: u64,
    /// Of earlier rounds, so that a short stretch does not end the timing of a long function.
    score: i32,
}

impl Trial {
    /// Takes a call's nanoseconds, and returns whether the function has now proved too short.
    #[inline]
    pub(super) fn add(&mut self, total: u64, own: u64, zone_cost: u64) -> bool {
        self.calls += 1;
        self.total = self.total.saturating_add(total);
        self.own += own;
        self.calls == ROUND && self.end_round(u64::from(ROUND) * zone_cost)
    }

    #[cold]
    fn end_round(&mut self, cost: u64) -> bool {
        let points = match (self.total / cost, self.own / cost) {
            (..SHORT, _) => PROOF,
            // Once is not enough: its callees may just have been skipped, and left it their time.
            (total, own) if total < THIN.0 && own < THIN.1 => PROOF / 2,
            _ => -PROOF,
        };
        let score = (self.score + points).clamp(LOWEST_SCORE, PROOF);
        *self = Self { score, ..Self::default() };
        score == PROOF
    }
}

/// What an adaptive run has beside its recorders.
pub(crate) struct Skipping {
    /// In nanoseconds.
    pub(super) zone_cost: u64,
    /// It exists only once the listener is attached.
    pub(super) skipper: OnceLock<Skipper>,
    scope: Scope,
    at_start: Counts,
}

impl Skipping {
    /// This must come before the listener is attached, so that the counts include all that it hears.
    pub(crate) fn start(scope: &Scope) -> Self {
        let zone_cost = (clock::zone_cost().as_nanos() as u64).max(1);
        Self { zone_cost, skipper: OnceLock::new(), scope: scope.clone(), at_start: scope.counts() }
    }

    /// If it fails, the function's next round leads here again.
    pub(super) fn skip(&self, function: ProbeId) {
        self.skipper.get().map(|skipper| skipper.skip(function));
    }

    /// For each function that proved short, the calls that `recorders` have not heard of.
    pub(crate) fn untimed_calls(
        &self,
        recorders: &[Recorder],
        probes: &[Probe],
    ) -> BTreeMap<Probe, u64> {
        let counts = self.scope.counts().since(&self.at_start);
        let functions = || {
            let all = recorders.iter().flat_map(|recorder| recorder.functions.iter());
            all.map(|function| (probes[function.probe as usize], function))
        };
        let short = functions().filter(|(_, function)| function.proved_short);
        let mut untimed = BTreeMap::from_iter(short.map(|(probe, _)| (probe, counts.get(probe))));
        for (probe, function) in functions() {
            untimed
                .entry(probe)
                .and_modify(|left| *left = left.saturating_sub(function.sums.calls));
        }
        untimed
    }
}

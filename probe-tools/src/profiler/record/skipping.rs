//! Finds the functions that are too short to time, and counts their calls in another way.

use super::{Recorder, clock};
use probe_core::{Counts, Probe, ProbeId, Scope, Skipper};
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// Calls are judged in rounds of this many, so that being preempted spoils only one round.
pub(super) const ROUND: u32 = 1024;
/// A call is too short if it takes less than this many times the cost of its zone.
const SHORT: u64 = 8;

/// One thread's current round of calls of one function.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    calls: u32,
    nanos: u64,
}

impl Trial {
    /// Returns whether this call ends a round in which the calls were too short on average.
    #[inline]
    pub(super) fn add(&mut self, nanos: u64, zone_cost: u64) -> bool {
        *self = Self { calls: self.calls + 1, nanos: self.nanos.saturating_add(nanos) };
        self.calls == ROUND && std::mem::take(self).nanos < u64::from(ROUND) * SHORT * zone_cost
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

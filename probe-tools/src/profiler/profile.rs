//! What a profiler had gathered at one moment, as plain data.

use super::function::Sums;
use super::record::{self, Recorder, Run};
use super::{CallTree, FunctionError, FunctionProfile, Note, ThreadProfile};
use crate::names::is_short_for;
use probe_core::Probe;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// With fewer calls, the probes of a function cost too little in all to be worth a warning.
const MANY_CALLS: u64 = 1000;

/// What a [`Profiler`](super::Profiler) had gathered at one moment. It displays as a table, most
/// self time first, below whatever limits its accuracy:
///
/// ```text
/// Calls    Total       %     Self      %      p50      p90      p99      Max  Function
///     2  8.00 ms   88.9%  8.00 ms  88.9%  3.00 ms  5.00 ms  5.00 ms  5.00 ms  app::parse
///     1  9.00 ms  100.0%  1.00 ms  11.1%  9.00 ms  9.00 ms  9.00 ms  9.00 ms  app::main
/// ```
///
/// A precision limits the rows: `{profile:.20}`.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(super) functions: BTreeMap<Probe, FunctionProfile>,
    pub(super) tree: CallTree,
    /// One, unless profiles were merged.
    pub(super) timelines: Vec<Timeline>,
    pub(super) counts: Counts,
    pub(super) zone_cost: Duration,
}

/// The stored zones of one process.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// Its id and name, if they were given.
    pub(super) process: Option<(u32, String)>,
    /// The moment from which its zones are timed.
    pub(super) origin: SystemTime,
    pub(super) threads: BTreeMap<u32, ThreadProfile>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Counts {
    zones: u64,
    dropped_zones: u64,
    dropped_notes: u64,
    calls_without_path: u64,
    paused_nanos: u64,
    /// The zones whose cost is in `paused_nanos`.
    discounted_zones: u64,
}

impl Profile {
    /// Every function and span that was called, most self time first.
    pub fn functions(&self) -> Vec<&FunctionProfile> {
        let mut functions: Vec<_> = self.functions.values().collect();
        functions.sort_by_key(|function| (Reverse(function.sums.own), function.name()));
        functions
    }

    /// The function or span whose name is `name`, or else ends in `::name`. Any method can also be
    /// named `Type::method`.
    ///
    /// # Errors
    ///
    /// If none of that name was called, or several were. Spans of one name in several places
    /// differ only in their [probes](FunctionProfile::probe).
    pub fn function(&self, name: &str) -> Result<&FunctionProfile, FunctionError> {
        let mut fitting = Vec::from_iter(self.functions.values());
        fitting.retain(|function| is_short_for(name, function.name()));
        if fitting.iter().any(|function| function.name() == name) {
            fitting.retain(|function| function.name() == name);
        }
        let name = name.to_owned();
        match fitting[..] {
            [only] => Ok(only),
            [] => Err(FunctionError::NotCalled { name }),
            _ => {
                let mut candidates = Vec::from_iter(fitting.iter().map(|it| it.name().to_owned()));
                candidates.sort();
                Err(FunctionError::Ambiguous { name, candidates })
            }
        }
    }

    /// Who called whom, over all threads.
    pub fn call_tree(&self) -> &CallTree {
        &self.tree
    }

    /// The threads that have stored zones, process by process. There are none in aggregate mode.
    pub fn threads(&self) -> impl ExactSizeIterator<Item = &ThreadProfile> {
        Vec::from_iter(self.timelines.iter().flat_map(|it| it.threads.values())).into_iter()
    }

    /// The time spent in zones, summed over threads.
    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.functions.values().map(|function| function.sums.own).sum())
    }

    /// The time for which the profiler held threads inside zones to add up their calls, and, if it
    /// is [adaptive](super::Profiler::adaptive), to write them down. The table and the tree leave
    /// it out; the starts and ends of zones are on the wall clock.
    pub fn paused(&self) -> Duration {
        Duration::from_nanos(self.counts.paused_nanos)
    }

    /// How many zones were not stored because of the [limit](super::Profiler::with_zone_limit).
    pub fn dropped_zones(&self) -> u64 {
        self.counts.dropped_zones
    }

    /// How many notes were not stored because of the same limit.
    pub fn dropped_notes(&self) -> u64 {
        self.counts.dropped_notes
    }

    /// How many calls the call tree lacks because of its [limit](super::Profiler::with_path_limit).
    pub fn calls_without_path(&self) -> u64 {
        self.counts.calls_without_path
    }

    /// The least that a zone costs: writing down its start and its end, as measured in the process.
    /// A plain call costs little more. Only an [adaptive](super::Profiler::adaptive) profiler
    /// subtracts it from the reported times.
    pub fn zone_cost(&self) -> Duration {
        self.zone_cost
    }

    /// The [cost](Self::zone_cost) of all the zones, stored or not.
    pub fn overhead(&self) -> Duration {
        self.zone_cost.mul_f64(self.counts.zones as f64)
    }

    /// Whether the times leave out the [overhead](Self::overhead).
    pub(super) fn is_discounted(&self) -> bool {
        self.counts.zones > 0 && self.counts.discounted_zones == self.counts.zones
    }

    /// The functions whose times say more about the probes than about them, most calls first: those
    /// with at least 1,000 calls that took, on average, less than twice a zone's cost. A function
    /// with [skipped calls](FunctionProfile::skipped_calls) is not among them.
    pub fn dominated_by_probes(&self) -> Vec<&FunctionProfile> {
        let is_dominated = |function: &&FunctionProfile| {
            let cost = self.zone_cost.mul_f64(function.calls() as f64);
            function.skipped_calls() == 0
                && function.calls() >= MANY_CALLS
                && function.total().is_some_and(|total| total < 2 * cost)
        };
        let mut functions: Vec<_> = self.functions.values().filter(is_dominated).collect();
        functions.sort_by_key(|function| Reverse(function.calls()));
        functions
    }

    /// Adds `other`, such as the profile of another process. The tables and the call trees add up.
    /// Its threads stay apart, and a [timeline](Self::chrome_trace) shows them as another process.
    pub fn merge(&mut self, other: &Profile) {
        if self.functions.is_empty() {
            self.zone_cost = other.zone_cost;
        } else if !other.functions.is_empty() {
            self.zone_cost = self.zone_cost.min(other.zone_cost);
        }
        other.functions.values().for_each(|it| self.add_function(it.probe, &it.sums));
        self.tree.add(other.tree.sums(), usize::MAX);
        self.timelines.extend_from_slice(&other.timelines);
        let (own, other) = (&mut self.counts, other.counts);
        own.zones += other.zones;
        own.dropped_zones += other.dropped_zones;
        own.dropped_notes += other.dropped_notes;
        own.calls_without_path += other.calls_without_path;
        own.paused_nanos += other.paused_nanos;
        own.discounted_zones += other.discounted_zones;
    }

    /// Gives the process its id and name in a [timeline](Self::chrome_trace), where it would
    /// otherwise be numbered from 1. Call it before merging: only the first process is named.
    pub fn name_process(&mut self, id: u32, name: &str) {
        if let Some(timeline) = self.timelines.first_mut() {
            timeline.process = Some((id, name.to_owned()));
        }
    }

    /// How much of the zone limit is used.
    pub(super) fn stored(&self) -> usize {
        self.threads().map(|thread| thread.zones.len() + thread.notes.len()).sum()
    }

    pub(super) fn add(&mut self, run: &Run) {
        let recorders = run.read();
        // Listed afterwards, so that it has every probe that they name.
        let probes: Arc<[Probe]> = probe_core::probes().into();
        if let Some(skipping) = &run.skipping {
            self.counts.discounted_zones += recorders.iter().map(|it| it.zone_count).sum::<u64>();
            for (probe, calls) in skipping.untimed_calls(&recorders, &probes) {
                self.add_function(probe, &Sums { calls, skipped: calls, ..Sums::default() });
            }
        }
        recorders.into_iter().for_each(|recorder| self.add_recorder(&recorder, &probes));
        self.zone_cost = record::zone_cost();
    }

    pub(super) fn add_function(&mut self, probe: Probe, sums: &Sums) {
        let new = || FunctionProfile { probe, sums: Box::default() };
        self.functions.entry(probe).or_insert_with(new).sums.add(sums);
        self.tree.skipped.extend((sums.skipped > 0).then_some(probe));
    }

    pub(super) fn add_recorder(&mut self, recorder: &Recorder, probes: &Arc<[Probe]>) {
        for function in recorder.functions.iter() {
            self.add_function(probes[function.probe as usize], &function.sums);
        }
        let (paths, store) = (&recorder.paths, &recorder.store);
        let sums = paths.sums().map(|(probe, sums)| (probes[probe as usize], sums));
        self.counts.calls_without_path += paths.refused + self.tree.add(sums, paths.limit);
        self.counts.zones += recorder.zone_count;
        self.counts.paused_nanos += recorder.paused;
        if store.is_wanted {
            self.counts.dropped_zones += recorder.zone_count - store.zones.len() as u64;
            self.counts.dropped_notes += store.dropped_notes;
        }

        let mut notes: Vec<_> = store.notes().collect();
        notes.sort_by_key(|&(zone, ..)| zone);
        let mut notes = notes.into_iter().peekable();
        for (owner, zones) in store.threads() {
            if self.timelines.is_empty() {
                let (origin, threads) = (record::origin(), BTreeMap::new());
                self.timelines.push(Timeline { process: None, origin, threads });
            }
            let thread =
                self.timelines[0].threads.entry(owner.number).or_insert_with(|| ThreadProfile {
                    number: owner.number,
                    name: owner.name(),
                    zones: Vec::new(),
                    notes: Vec::new(),
                    probes: probes.clone(),
                });
            while let Some((zone, probe, text)) = notes.next_if(|note| zones.contains(&note.0)) {
                let zone = thread.zones.len() + (zone - zones.start);
                thread.notes.push(Note { zone, probe: probes[probe as usize], text: text.into() });
            }
            thread.zones.extend_from_slice(&store.zones[zones]);
            thread.probes = probes.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use probe_core::{NodeKind, Site};

    /// The caveats after the first, for names, calls and nanoseconds a call, if a zone costs 40 ns.
    fn warning(rows: &[(&'static str, u64, u64)]) -> Vec<String> {
        let mut profile = Profile { zone_cost: Duration::from_nanos(40), ..Profile::default() };
        for &(name, calls, nanos) in rows {
            let probe = probe_core::insert_probe(Site::new(NodeKind::Function, name));
            let sums = Box::new(Sums { calls, total: calls * nanos, ..Sums::default() });
            profile.functions.insert(probe, FunctionProfile { probe, sums });
        }
        profile.caveats().to_string().lines().skip(1).map(str::to_owned).collect()
    }

    #[test]
    fn the_caveats_name_the_five_most_called_functions_that_probes_dominate() {
        let fine = [("rare", 999, 1), ("long", 9000, 80)];
        assert_eq!(warning(&fine), [""; 0]);
        let short = ["a", "b", "c", "d", "e", "f", "g"].into_iter().zip(1000..);
        let rows: Vec<_> = short.map(|(name, calls)| (name, calls, 79)).chain(fine).collect();
        assert_eq!(
            warning(&rows),
            [
                "These are so short that probes dominate their time; filter them out:",
                "  g (1006 calls)",
                "  f (1005 calls)",
                "  e (1004 calls)",
                "  d (1003 calls)",
                "  c (1002 calls)",
                "  and 2 more",
            ]
        );
    }
}

//! The call tree of all threads. It is flat in memory, so nothing recurses over it.

use crate::names::name_of;
use probe_core::Probe;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

/// Every chain of calls that occurred, with its calls and times. It displays as an indented table:
///
/// ```text
/// Calls    Total     Self  Function
///     1  9.00 ms  1.00 ms  app::main
///     2  8.00 ms  8.00 ms    app::parse
/// ```
#[derive(Clone, Debug, Default)]
pub struct CallTree {
    /// A caller comes before its callees.
    paths: Vec<CallPath>,
    by_caller: HashMap<(Option<usize>, Probe), usize>,
    /// The functions that have [calls on no path](super::FunctionProfile::skipped_calls).
    pub(super) skipped: BTreeSet<Probe>,
}

/// One function, as reached through one chain of callers.
#[derive(Clone, Debug)]
pub struct CallPath {
    probe: Probe,
    caller: Option<usize>,
    depth: usize,
    calls: u64,
    is_untimed: bool,
    pub(super) total: u64,
    pub(super) own: u64,
}

/// What a path adds to a tree.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PathSums {
    /// The index of an earlier path in the same list.
    pub(super) caller: Option<usize>,
    pub(super) is_untimed: bool,
    pub(super) calls: u64,
    pub(super) total: u64,
}

impl CallTree {
    /// Every path, each followed by those below it. Siblings come longest first.
    pub fn paths(&self) -> impl Iterator<Item = &CallPath> {
        let mut order: Vec<usize> = (0..self.paths.len()).collect();
        order.sort_unstable_by_key(|&at| {
            let path = &self.paths[at];
            (path.caller, path.total, Reverse(path.probe))
        });
        let below = move |caller: Option<usize>, pending: &mut Vec<usize>| {
            let rest = &order[order.partition_point(|&at| self.paths[at].caller < caller)..];
            pending.extend(rest.iter().take_while(|&&at| self.paths[at].caller == caller));
        };
        let mut pending = Vec::new();
        below(None, &mut pending);
        std::iter::from_fn(move || {
            let at = pending.pop()?;
            below(Some(at), &mut pending);
            Some(&self.paths[at])
        })
    }

    /// The paths, as [`Self::add`] takes them.
    pub(super) fn sums(&self) -> impl Iterator<Item = (Probe, PathSums)> {
        self.paths.iter().map(|&CallPath { probe, caller, is_untimed, calls, total, .. }| {
            (probe, PathSums { caller, is_untimed, calls, total })
        })
    }

    /// Merges the paths of a thread or a tree. Returns how many calls found no room under `limit`.
    pub(super) fn add(
        &mut self,
        paths: impl IntoIterator<Item = (Probe, PathSums)>,
        limit: usize,
    ) -> u64 {
        // Where each of `paths` went.
        let mut places: Vec<Option<usize>> = Vec::new();
        let mut without_path = 0;
        for (probe, path) in paths {
            let place = match path.caller {
                Some(caller) => places[caller].and_then(|at| self.place(Some(at), probe, limit)),
                None => self.place(None, probe, limit),
            };
            if let Some(at) = place {
                let merged = &mut self.paths[at];
                merged.is_untimed = path.is_untimed;
                merged.calls += path.calls;
                merged.total += path.total;
                merged.own += path.total;
                if let Some(caller) = merged.caller {
                    self.paths[caller].own = self.paths[caller].own.saturating_sub(path.total);
                }
            } else {
                without_path += path.calls;
            }
            places.push(place);
        }
        without_path
    }

    fn place(&mut self, caller: Option<usize>, probe: Probe, limit: usize) -> Option<usize> {
        if let Some(&at) = self.by_caller.get(&(caller, probe)) {
            return Some(at);
        }
        let at = Some(self.paths.len()).filter(|&at| at < limit)?;
        let depth = caller.map_or(0, |caller| self.paths[caller].depth + 1);
        self.paths.push(CallPath {
            probe,
            caller,
            depth,
            calls: 0,
            is_untimed: false,
            total: 0,
            own: 0,
        });
        self.by_caller.insert((caller, probe), at);
        Some(at)
    }
}

impl CallPath {
    /// The probe of the function or span at its end.
    pub fn probe(&self) -> Probe {
        self.probe
    }

    /// That function's qualified name, or the span's `category:name`.
    pub fn name(&self) -> &'static str {
        name_of(self.probe)
    }

    /// How many callers it has above it.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many calls began here, but for [skipped](super::FunctionProfile::skipped_calls) ones.
    /// A future may be resumed on a path where none began.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The busy time here and below, unless it is [not measured](super::FunctionProfile).
    pub fn total(&self) -> Option<Duration> {
        (!self.is_untimed).then(|| Duration::from_nanos(self.total))
    }

    /// The part of [`total`](Self::total) that is in no path below.
    pub fn self_time(&self) -> Option<Duration> {
        self.total().map(|_| Duration::from_nanos(self.own))
    }
}

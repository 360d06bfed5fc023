//! One row of the table.

use super::Ending;
use super::histogram::Histogram;
use crate::names::name_of;
use probe_core::Probe;
use std::fmt;
use std::time::Duration;

/// The sums of one function, in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sums {
    pub(super) is_untimed: bool,
    pub(super) calls: u64,
    /// Those of `calls` that are in no other sum.
    pub(super) skipped: u64,
    pub(super) total: u64,
    pub(super) own: u64,
    pub(super) waiting: u64,
    pub(super) endings: [u64; Ending::ALL.len()],
    pub(super) busy: Histogram,
}

impl Sums {
    pub(super) fn add(&mut self, other: &Self) {
        self.is_untimed |= other.is_untimed;
        self.calls += other.calls;
        self.skipped += other.skipped;
        self.total += other.total;
        self.own += other.own;
        self.waiting += other.waiting;
        self.endings.iter_mut().zip(other.endings).for_each(|(own, other)| *own += other);
        self.busy.add(&other.busy);
    }
}

/// The calls and times of one function or span, over all threads.
///
/// Its times are `None` if it [may be suspended unseen](probe_core::Site::hides_suspensions), or
/// is a span in such a function.
#[derive(Clone, Debug)]
pub struct FunctionProfile {
    pub(super) probe: Probe,
    pub(super) sums: Box<Sums>,
}

impl FunctionProfile {
    /// Its probe, which says where it is.
    pub fn probe(&self) -> Probe {
        self.probe
    }

    /// The function's qualified name, or the span's `category:name`.
    pub fn name(&self) -> &'static str {
        name_of(self.probe)
    }

    /// How many calls began. A future counts once, however often it is polled.
    pub fn calls(&self) -> u64 {
        self.sums.calls
    }

    /// How many of its calls an [adaptive](super::Profiler::adaptive) profiler only counted. They
    /// are in none of the figures below, and in no zone or call path.
    pub fn skipped_calls(&self) -> u64 {
        self.sums.skipped
    }

    /// How many calls ended in this way. It is 0 for a function whose times are not measured.
    pub fn ended(&self, ending: Ending) -> u64 {
        self.sums.endings[ending as usize]
    }

    /// The time for which it was on a thread's stack. A recursive call adds nothing more.
    pub fn total(&self) -> Option<Duration> {
        self.measured(self.sums.total)
    }

    /// The part of [`total`](Self::total) that was not spent in another zone.
    pub fn self_time(&self) -> Option<Duration> {
        self.measured(self.sums.own)
    }

    /// The time for which its calls were suspended, which is no part of [`total`](Self::total).
    pub fn waiting(&self) -> Option<Duration> {
        self.measured(self.sums.waiting)
    }

    /// The busy time, callees included, that `percent` of the calls did not exceed, to within
    /// about 3%. At 0 and 100 it is exactly the shortest and the longest.
    pub fn percentile(&self, percent: f64) -> Option<Duration> {
        self.measured(self.sums.busy.percentile(percent)?)
    }

    fn measured(&self, nanos: u64) -> Option<Duration> {
        (!self.sums.is_untimed).then(|| Duration::from_nanos(nanos))
    }
}

/// A name that does not pick out one row of a [`Profile`](super::Profile).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FunctionError {
    /// The profiler saw no call of a function or span with this name.
    #[non_exhaustive]
    NotCalled {
        /// The name as it was given.
        name: String,
    },
    /// It saw calls of several.
    #[non_exhaustive]
    Ambiguous {
        /// The name as it was given.
        name: String,
        /// Their full names, sorted.
        candidates: Vec<String>,
    },
}

impl fmt::Display for FunctionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotCalled { name } => write!(f, "the profile has no call of `{name}`"),
            Self::Ambiguous { name, candidates } => {
                write!(f, "`{name}` could be any of {}", candidates.join(", "))
            }
        }
    }
}

impl std::error::Error for FunctionError {}

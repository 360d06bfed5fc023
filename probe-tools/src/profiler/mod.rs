//! Where the time went: the [`Profiler`], the [`Profile`] that it reads as, and the exports.

mod function;
mod histogram;
mod profile;
mod record;
mod render;
#[cfg(feature = "serde")]
mod stored;
mod tree;
mod zone;

pub use function::{FunctionError, FunctionProfile};
pub use profile::Profile;
pub use tree::{CallPath, CallTree};
pub use zone::{Ending, Note, ThreadProfile, Zone};

use crate::Filter;
use probe_core::{Binding, Hooks, LifeCycle, Scope};
use record::{Limits, Run, Skipping};
use std::fmt;
use std::sync::Arc;

/// Times every call of a probed function, and every [`event_span!`](probe_core::event_span).
///
/// ```
/// use probe_core::probe;
/// use probe_tools::Profiler;
///
/// #[probe]
/// fn fib(n: u32) -> u32 {
///     if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
/// }
///
/// let profiler = Profiler::for_test();
/// fib(5);
/// let profile = profiler.snapshot();
/// assert_eq!(profile.function("fib").unwrap().calls(), 15);
/// println!("{profile}\n{}", profile.call_tree());
/// ```
///
/// An [`event!`](probe_core::event) attaches its value to the current zone, as a [`Note`].
/// A call that began before the profiler was last installed, enabled or reset is not seen.
#[derive(Debug, Default)]
pub struct Profiler {
    life_cycle: LifeCycle<Profiling>,
}

probe_core::impl_tool!(Profiler);

impl Profiler {
    /// How many zones and notes are stored unless [told otherwise](Self::with_zone_limit).
    /// A zone takes 24 bytes.
    pub const DEFAULT_ZONE_LIMIT: usize = 4_000_000;

    /// How many call paths a thread tells apart unless [told otherwise](Self::with_path_limit).
    pub const DEFAULT_PATH_LIMIT: usize = 250_000;

    /// Times only the functions and spans that pass `filter`. The time of the others is the self
    /// time of their callers.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        self.configure(|profiling| profiling.filter = filter)
    }

    /// Stops timing a plain function once it proves too short to time, and takes the cost of the
    /// remaining zones out of the table and the call tree.
    ///
    /// The function's [count of calls](FunctionProfile::calls) stays exact, and the time of its
    /// [later calls](FunctionProfile::skipped_calls) is its callers' own.
    #[must_use]
    pub fn adaptive(self) -> Self {
        self.configure(|profiling| profiling.is_adaptive = true)
    }

    /// Keeps the table and the call tree but no zones, so that memory does not grow with time.
    #[must_use]
    pub fn aggregate(self) -> Self {
        self.configure(|profiling| profiling.limits.zones = None)
    }

    /// Stores at most `limit` zones and notes, and never more than 2²⁸ - 1. Later ones are
    /// [counted as dropped](Profile::dropped_zones), but are still in the table and the call tree.
    #[must_use]
    pub fn with_zone_limit(self, limit: usize) -> Self {
        self.configure(|profiling| profiling.limits.zones = Some(limit.min(zone::MOST_ZONES)))
    }

    /// Tells at most `limit` call paths apart. Calls on further paths are
    /// [counted](Profile::calls_without_path), and the call tree has them as their callers' self
    /// time. They are still in the table.
    #[must_use]
    pub fn with_path_limit(self, limit: usize) -> Self {
        self.configure(|profiling| profiling.limits.paths = limit.min(zone::MOST_ZONES))
    }

    /// The profile so far. Calls that are still running are closed at this moment, and marked.
    ///
    /// Other threads may go on running, and an `atexit` handler may call this.
    pub fn snapshot(&self) -> Profile {
        self.life_cycle.with(|profiling, _| {
            let mut profile = profiling.past.clone();
            if let Some(live) = &profiling.live {
                profile.add(&live.run);
            }
            profile
        })
    }

    fn configure(self, change: impl FnOnce(&mut Profiling)) -> Self {
        self.life_cycle.configure(change);
        self
    }
}

impl fmt::Display for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

#[derive(Default)]
struct Profiling {
    filter: Filter,
    limits: Limits,
    is_adaptive: bool,
    /// What was gathered before the profiler was last disabled.
    past: Profile,
    live: Option<Live>,
}

/// Each stretch of being enabled has its own run, so an event that arrives late harms nothing.
struct Live {
    bindings: [Binding; 2],
    scope: Scope,
    run: Arc<Run>,
}

impl Hooks for Profiling {
    fn start(&mut self, scope: &Scope) {
        let zones = self.limits.zones.map(|limit| limit.saturating_sub(self.past.stored()));
        let skipping = self.is_adaptive.then(|| Skipping::start(scope));
        let run = Arc::new(Run::new(Limits { zones, ..self.limits }, skipping));
        let bindings = record::listen(&run, scope, &self.filter);
        self.live = Some(Live { bindings, scope: scope.clone(), run });
    }

    fn stop(&mut self) {
        if let Some(Live { bindings, run, .. }) = self.live.take() {
            drop(bindings);
            self.past.add(&run);
        }
    }

    fn clear(&mut self) {
        self.past = Profile::default();
        if let Some(scope) = self.live.take().map(|live| live.scope) {
            self.start(&scope);
        }
    }
}

impl fmt::Debug for Profiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { filter, limits, is_adaptive, .. } = self;
        f.debug_struct("Profiling")
            .field("filter", filter)
            .field("limits", limits)
            .field("is_adaptive", is_adaptive)
            .finish()
    }
}

//! Breakpoints that run inside the process: the [`Debugger`], what it is asked to [`Break`] on,
//! and what its handler sees at a [`Stop`].

mod breakpoint;
mod breakpoints;
mod panics;
mod place;
mod request;
mod search;
mod session;
mod stack;
mod stop;
mod trap;

pub use breakpoint::{Breakpoint, BreakpointId};
pub use breakpoints::Breakpoints;
pub use place::{Place, PlaceError};
pub use request::{Break, Hit};
pub use search::function_probes;
pub use stop::{Frame, Reason, Resume, Stop, Thread};

use crate::{Filter, lock};
use probe_core::{Hooks, LifeCycle, Scope, without_events};
use session::{Session, Shared};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Stops the program at breakpoints, and lets a handler look at it and step through it.
///
/// ```
/// use probe_core::probe;
/// use probe_tools::Debugger;
/// use probe_tools::debugger::{Break, Place, Resume};
/// use std::sync::mpsc;
///
/// #[probe(values)]
/// fn halve(n: u32) -> u32 {
///     n / 2
/// }
///
/// let (sender, seen) = mpsc::channel();
/// let debugger = Debugger::for_test().with_handler(move |stop| {
///     sender.send(stop.frames()[0].arguments()[0].to_string()).unwrap();
///     Resume::Continue
/// });
/// let is_seven = Break::at(Place::function("halve")).when(|hit| hit.parse("n") == Some(7));
/// debugger.breakpoints().add(is_seven)?;
///
/// (0..100).for_each(|n| _ = halve(n));
/// assert_eq!(Vec::from_iter(seen.try_iter()), ["n = 7"]);
/// # Ok::<(), probe_tools::debugger::PlaceError>(())
/// ```
///
/// `reset` sets the hit counts to 0 and forgets the last error. It keeps the breakpoints.
#[derive(Debug, Default)]
pub struct Debugger {
    life_cycle: LifeCycle<Debugging>,
}

probe_core::impl_tool!(Debugger);

impl Debugger {
    /// Calls `handler` at each stop, on the stopped thread and for one thread at a time. Without
    /// one, breakpoints only count their hits.
    ///
    /// Probes that the handler hits cause no stops. It must not wait for a lock that the program
    /// may hold, such as that of stdout, since its holder may be waiting to stop next.
    #[must_use]
    pub fn with_handler(self, handler: impl FnMut(&Stop) -> Resume + Send + 'static) -> Self {
        without_events(|| *lock(&self.shared().handler) = Some(Box::new(handler)));
        self
    }

    /// Records each thread's stack of probed calls, which costs every call and statement.
    /// Otherwise a stop shows only its innermost frame, and recording begins with the first step.
    #[must_use]
    pub fn with_stacks(self) -> Self {
        self.configure(|debugging| debugging.records_stacks = true)
    }

    /// Hides the probes that do not pass `filter`: they take no breakpoints, cause no stops and are
    /// in no stack.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        self.configure(|debugging| debugging.shared.breakpoints.set_filter(filter))
    }

    /// The breakpoints. They can be changed in any state, and from any thread.
    pub fn breakpoints(&self) -> Breakpoints {
        self.shared().breakpoints.clone()
    }

    /// Where each thread is just now. This needs [stacks](Self::with_stacks), and stops no thread.
    pub fn threads(&self) -> Vec<Thread> {
        let session = self.life_cycle.with(|debugging, _| debugging.session.clone());
        without_events(|| session.map(|it| it.stacks.threads()).unwrap_or_default())
    }

    /// How often the handler or a condition has panicked. The program then goes on.
    pub fn panics(&self) -> u64 {
        self.shared().panics.load(Relaxed)
    }

    fn shared(&self) -> Arc<Shared> {
        self.life_cycle.with(|debugging, _| debugging.shared.clone())
    }

    fn configure(self, change: impl FnOnce(&mut Debugging)) -> Self {
        self.life_cycle.configure(change);
        self
    }
}

#[derive(Default)]
struct Debugging {
    shared: Arc<Shared>,
    records_stacks: bool,
    session: Option<Arc<Session>>,
}

impl Hooks for Debugging {
    fn start(&mut self, scope: &Scope) {
        self.session = Some(Session::open(self.shared.clone(), scope, self.records_stacks));
    }

    fn stop(&mut self) {
        if let Some(session) = self.session.take() {
            session.close();
        }
    }

    fn clear(&mut self) {
        self.shared.breakpoints.forget_hits();
        *lock(&self.shared.last_error) = None;
    }
}

impl fmt::Debug for Debugging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debugging")
            .field("breakpoints", &self.shared.breakpoints)
            .field("records_stacks", &self.records_stacks)
            .finish()
    }
}

//! Events: the cold path, taken only at probes that a listener has chosen.

mod attachment;
mod call;
mod fence;
mod listeners;
mod plain;
mod value;

pub(crate) use attachment::attach;
pub use call::{Call, CallId};
pub(crate) use call::{begin, enter};
#[cfg(unix)]
pub(crate) use listeners::Editor;
pub(crate) use listeners::Listeners;
pub(crate) use plain::{Announced, enter_plain};
pub(crate) use value::Peek;
pub use value::Value;

use crate::unit::UnitRef;
use crate::{Probe, sys};
use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

/// What happened at a probe.
///
/// Every probe has `Enter`. A function's `Enter` is followed by one `Return`, `Unwind` or `Cancel`,
/// just before its arguments are dropped. A listener in a narrow scope hears only the part of a call
/// that runs in that scope, so hand the scope to a future that may change thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The function, statement or outcome is about to run. An `async fn` enters at its first poll.
    Enter,
    /// The function returned.
    Return,
    /// A panic is leaving the function.
    Unwind,
    /// An `.await` in the `async fn` is giving up the thread.
    Suspend,
    /// The suspended `async fn` is being polled again, perhaps on another thread.
    Resume,
    /// The suspended `async fn` was dropped. One that is dropped at an `.await`
    /// [hidden in a macro call](crate::Site::hides_suspensions) seems to return instead.
    Cancel,
    /// A function with `#[probe(values)]` returned an `Err`. This takes the place of `Return`.
    ErrorReturn,
    /// An [`event!`](crate::event) was reached.
    Occur,
    /// An [`event_span!`](crate::event_span) began.
    Begin,
    /// The guard of an [`event_span!`](crate::event_span) was dropped.
    End,
}

/// One thing that happened at one probe, on the thread that is told of it.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    kind: EventKind,
    probe: Probe,
    call: Option<CallId>,
    values: &'a [Value<'a>],
    /// Whether it can go on a tape.
    is_plain: bool,
}

impl<'a> Event<'a> {
    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// Where it happened.
    pub fn probe(&self) -> Probe {
        self.probe
    }

    /// For the events of a function or a span, the call that they belong to.
    pub fn call(&self) -> Option<CallId> {
        self.call
    }

    /// The arguments, `self` first, if a function with `#[probe(values)]` is being entered.
    pub fn arguments(&self) -> &'a [Value<'a>] {
        if self.kind == EventKind::Enter { self.values } else { &[] }
    }

    /// What a function with `#[probe(values)]` returned, or the value of the user's own event.
    pub fn value(&self) -> Option<Value<'a>> {
        self.values.first().filter(|_| self.kind != EventKind::Enter).copied()
    }
}

/// Hears of executions, once it is [added](crate::Scope::add_execution_listener) to a scope.
/// Closures that take an `&Event` are listeners too.
pub trait ExecutionListener: Send + Sync + 'static {
    /// Called on the thread where the event happens, which waits meanwhile. No lock is held.
    /// Probes that this call hits are counted, but cause no events.
    fn on_event(&self, event: &Event);
}

impl<F: Fn(&Event) + Send + Sync + 'static> ExecutionListener for F {
    fn on_event(&self, event: &Event) {
        self(event);
    }
}

thread_local!(pub(crate) static MUTED: Cell<bool> = const { Cell::new(false) });

/// Runs `work` with this thread's events turned off. Its probes are still counted.
///
/// A tool uses this while it holds a lock that its listener takes, because even an allocation can
/// run probed code.
#[inline]
pub fn without_events<T>(work: impl FnOnce() -> T) -> T {
    let _visitor = crate::fork::Visitor::unless_known();
    muted(work)
}

/// Whether this thread is inside a listener, a tool's hook or [`without_events`].
///
/// A tool that learns of the program in another way, such as from a panic hook, can then tell the
/// work of tools from the program's own.
pub fn events_are_off() -> bool {
    MUTED.get()
}

/// The fences keep the work where a signal handler sees the thread muted.
#[inline]
fn muted<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            compiler_fence(SeqCst);
            // Unlike `set`, this is inlined.
            MUTED.replace(self.0);
        }
    }
    let _restore = Restore(MUTED.replace(true));
    compiler_fence(SeqCst);
    work()
}

/// Runs `deliver` unless this thread is inside a listener or the runtime.
#[inline]
fn delivering<T>(deliver: impl FnOnce() -> T) -> Option<T> {
    (!MUTED.get()).then(|| muted(|| sys::keeping_errno(deliver)))
}

/// Announces the probes of an armed slot.
#[inline]
pub(crate) fn hit(unit: UnitRef, slot: usize) {
    delivering(|| enter_each(unit.probes_in(slot as u32)));
}

/// Announces the user's own event.
#[cold]
#[inline(never)]
pub(crate) fn occur(unit: UnitRef, values: &[Value<'_>]) {
    delivering(|| {
        for &probe in unit.probes_in(0) {
            attachment::deliver(
                &Event { kind: EventKind::Occur, probe, call: None, values, is_plain: false },
                u32::MAX,
            );
        }
    });
}

fn enter_each(probes: &[Probe]) {
    for &probe in probes {
        attachment::deliver(
            &Event { kind: EventKind::Enter, probe, call: None, values: &[], is_plain: false },
            u32::MAX,
        );
    }
}

//! Events: the cold path, taken only at probes that a listener has chosen.

mod attachment;
pub(crate) mod bytes;
mod call;
mod fence;
mod listeners;
mod plain;
mod skipper;
mod value;

pub use call::{Call, CallId};
pub(crate) use call::{begin, enter};
pub(crate) use plain::{Announced, enter_plain};
pub use skipper::Skipper;
pub(crate) use value::Peek;
pub use value::Value;

use crate::counting::UnitRef;
use crate::mute::{MUTED, muted};
use crate::{EventKind, Probe, sys};

/// One thing that happened at one probe, on the thread that is told of it.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    kind: EventKind,
    probe: Probe,
    call: Option<CallId>,
    values: &'a [Value<'a>],
    taping: Taping,
}

/// Whether an event can go on a tape.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Taping {
    Never,
    Plain,
    /// For a listener that takes calls, after the call's name.
    Named,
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
                &Event { kind: EventKind::Occur, probe, call: None, values, taping: Taping::Never },
                u32::MAX,
            );
        }
    });
}

fn enter_each(probes: &[Probe]) {
    for &probe in probes {
        attachment::deliver(
            &Event {
                kind: EventKind::Enter,
                probe,
                call: None,
                values: &[],
                taping: Taping::Never,
            },
            u32::MAX,
        );
    }
}

//! The events of one call of a function.

use super::{Event, EventKind, Taping, Value, attachment, delivering, enter_each};
use crate::counting::UnitRef;
use crate::tape::Step;
use crate::tape::writer::{self, Route};
use crate::{NodeKind, Probe};
use std::cell::Cell;
use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

/// Tells one call of a function from every other in the process, also when a future moves between
/// threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u64);

impl CallId {
    /// The number, which is below 2⁶³. Numbers are not in the order of the calls.
    #[inline]
    pub fn get(self) -> u64 {
        self.0
    }

    /// The id whose [number](Self::get) was stored, for a tool that reads its data back.
    pub fn restored(number: u64) -> Self {
        Self(number)
    }

    #[inline]
    fn next() -> Self {
        // Threads take ids in batches, so that they do not contend.
        const BATCH: u64 = 1 << 16;
        static NEXT_BATCH: AtomicU64 = AtomicU64::new(0);

        let mut id = NEXT.get();
        if id.is_multiple_of(BATCH) {
            id = NEXT_BATCH.fetch_add(BATCH, Relaxed);
            FIRST_UNBROKEN.set(id);
        }
        // Unlike `set`, this is inlined.
        NEXT.replace(id + 1);
        Self(id)
    }

    /// Whether the call began on this thread, and cannot have left it with a suspended future.
    #[inline]
    fn is_unbroken(self) -> bool {
        (FIRST_UNBROKEN.get()..NEXT.get()).contains(&self.0)
    }
}

thread_local! {
    static NEXT: Cell<u64> = const { Cell::new(0) };
    /// The thread's first id since it last took a batch or suspended a call.
    static FIRST_UNBROKEN: Cell<u64> = const { Cell::new(0) };
}

/// A call in progress, from [`Probe::enter`], or a span from [`event_span!`](crate::event_span).
/// Dropping it ends the call.
#[derive(Debug)]
#[must_use = "dropping the guard ends the call"]
#[repr(C)]
pub struct Call {
    /// `None` if nobody heard the call begin.
    probe: Option<Probe>,
    id: CallId,
    /// Listeners that joined the probe after this one missed the entry, and hear no more.
    /// If the entry went straight to a tape, this is that listener's number instead.
    newest_listener: u32,
    is_taped: bool,
    /// A destructor may make calls that return normally while its thread unwinds.
    /// A future renews it when it is resumed.
    began_in_panic: AtomicBool,
    suspended: AtomicBool,
}

/// Announces the function of `unit`, and whatever shares its slot.
#[cold]
#[inline(never)]
#[expect(improper_ctypes_definitions, reason = "only Rust calls it; the ABI rules out unwinding")]
pub(crate) extern "C" fn enter(unit: UnitRef) -> Call {
    begin(unit, EventKind::Enter, &[])
}

/// Announces the start of a call or a span.
#[inline(always)]
pub(crate) fn begin(unit: UnitRef, kind: EventKind, values: &[Value<'_>]) -> Call {
    let (route, is_panicking) = (Route(unit.tape_route.load(Relaxed)), thread::panicking());
    let (began_in_panic, suspended) = (is_panicking.into(), false.into());
    if values.is_empty() && route.takes_calls() {
        let (probe, id) = (unit.first_probe(), CallId::next());
        if writer::try_write(route, Step::Enter, Some(id.0)) {
            let newest_listener = route.listener();
            return Call { probe, id, newest_listener, is_taped: true, began_in_panic, suspended };
        }
    }
    // The call is built last: copying one whose fields were just written stalls the processor.
    let taping = if values.is_empty() { Taping::Named } else { Taping::Never };
    let (probe, id, newest_listener) = announce(unit, kind, values, taping);
    Call { probe, id, newest_listener, is_taped: false, began_in_panic, suspended }
}

/// Returns the probe if anybody heard it, the call's id, and the newest listener that heard.
#[inline(always)]
pub(super) fn announce(
    unit: UnitRef,
    kind: EventKind,
    values: &[Value<'_>],
    taping: Taping,
) -> (Option<Probe>, CallId, u32) {
    let (mut heard, mut id, mut newest_listener) = (None, CallId(0), 0);
    delivering(|| {
        let Some((&probe, others)) = unit.probes_in(0).split_first() else { return };
        id = CallId::next();
        let event = Event { kind, probe, call: Some(id), values, taping };
        if let Some(newest) = attachment::deliver(&event, u32::MAX) {
            (heard, newest_listener) = (Some(probe), newest);
        }
        if !others.is_empty() {
            enter_each(others);
        }
    });
    (heard, id, newest_listener)
}

impl Call {
    #[inline]
    pub(crate) fn unheard() -> Self {
        Self {
            probe: None,
            id: CallId(0),
            newest_listener: 0,
            is_taped: false,
            began_in_panic: AtomicBool::new(false),
            suspended: AtomicBool::new(false),
        }
    }

    #[inline]
    pub(crate) fn is_heard(&self) -> bool {
        self.probe.is_some()
    }

    #[inline]
    pub(crate) fn id(&self) -> CallId {
        self.id
    }

    /// Ends the call of a guest function with its result, which listeners can then see.
    pub fn end_with(mut self, result: Result<&dyn Debug, &dyn Debug>) {
        let (Ok(value) | Err(value)) = result;
        self.finish(Value::new("", value), result.is_err());
    }

    pub(crate) fn finish(&mut self, value: Value<'_>, is_error: bool) {
        let kind = if is_error { EventKind::ErrorReturn } else { EventKind::Return };
        delivering(|| self.deliver(kind, &[value], Taping::Never));
        self.probe = None;
    }

    #[inline]
    pub(crate) fn suspend(&self) {
        // A body that is watched as a whole is suspended after the `.await` in it.
        if self.probe.is_some() && !self.suspended.swap(true, Relaxed) {
            FIRST_UNBROKEN.set(NEXT.get());
            delivering(|| self.deliver(EventKind::Suspend, &[], Taping::Never));
        }
    }

    #[inline]
    pub(crate) fn resume(&self) {
        if self.probe.is_some() && self.suspended.swap(false, Relaxed) {
            self.began_in_panic.store(thread::panicking(), Relaxed);
            delivering(|| self.deliver(EventKind::Resume, &[], Taping::Never));
        }
    }

    #[cold]
    #[inline(never)]
    extern "C" fn end(&self) {
        let is_unbroken = self.id.is_unbroken() && !self.suspended.load(Relaxed);
        if let Some(probe) = self.probe
            && self.is_taped
            && is_unbroken
            && !thread::panicking()
            && writer::try_write(
                Route::new(self.newest_listener, probe.id()),
                Step::Return,
                Some(self.id.0),
            )
        {
            return;
        }
        self.deliver_end(if is_unbroken { Taping::Named } else { Taping::Never });
    }

    #[inline(never)]
    fn deliver_end(&self, taping: Taping) {
        let kind = if self.probe.is_some_and(|probe| probe.kind() == NodeKind::Event) {
            EventKind::End
        } else if self.suspended.load(Relaxed) {
            EventKind::Cancel
        } else {
            Self::exit_kind(self.began_in_panic.load(Relaxed))
        };
        delivering(|| self.deliver(kind, &[], taping));
    }

    #[inline]
    pub(super) fn exit_kind(began_in_panic: bool) -> EventKind {
        if thread::panicking() && !began_in_panic { EventKind::Unwind } else { EventKind::Return }
    }

    #[inline(always)]
    fn deliver(&self, kind: EventKind, values: &[Value<'_>], taping: Taping) {
        let Some(probe) = self.probe else { return };
        let event = Event { kind, probe, call: Some(self.id), values, taping };
        if self.is_taped {
            attachment::deliver_to(&event, self.newest_listener);
        } else {
            attachment::deliver(&event, self.newest_listener);
        }
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        if self.probe.is_some() {
            self.end();
        }
    }
}

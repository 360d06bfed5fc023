//! The events of one call of a function.

use super::{Event, EventKind, attachment, delivering, enter_each};
use crate::Probe;
use crate::unit::UnitRef;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

/// Tells one call of a function from every other in the process, also when a future moves between
/// threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u64);

impl CallId {
    fn next() -> Self {
        // Threads take ids in batches, so that they do not contend.
        const BATCH: u64 = 1 << 16;
        static NEXT_BATCH: AtomicU64 = AtomicU64::new(0);
        thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

        let mut id = NEXT.get();
        if id.is_multiple_of(BATCH) {
            id = NEXT_BATCH.fetch_add(BATCH, Relaxed);
        }
        NEXT.set(id + 1);
        Self(id)
    }
}

/// A call in progress, from [`Probe::enter`]. Dropping it ends the call.
#[derive(Debug)]
#[must_use = "dropping the guard ends the call"]
#[repr(C)]
pub struct Call {
    /// `None` if nobody heard the call begin.
    probe: Option<Probe>,
    id: CallId,
    /// Listeners attached after this one missed the entry, so they hear nothing of the call.
    newest_listener: u32,
    /// A destructor may make calls that return normally while its thread unwinds.
    began_in_panic: bool,
    suspended: AtomicBool,
}

/// Announces the function of `unit`, and whatever shares its slot.
#[cold]
#[inline(never)]
#[expect(improper_ctypes_definitions, reason = "only Rust calls it; the ABI rules out unwinding")]
pub(crate) extern "C" fn enter(unit: UnitRef) -> Call {
    let mut call = Call::unheard();
    delivering(|| {
        let Some((&probe, others)) = unit.probes_in(0).split_first() else { return };
        call.probe = Some(probe);
        call.id = CallId::next();
        call.newest_listener = attachment::newest();
        call.began_in_panic = thread::panicking();
        call.deliver(EventKind::Enter);
        enter_each(others);
    });
    call
}

impl Call {
    #[inline]
    pub(crate) fn unheard() -> Self {
        Self {
            probe: None,
            id: CallId(0),
            newest_listener: 0,
            began_in_panic: false,
            suspended: AtomicBool::new(false),
        }
    }

    #[inline]
    pub(crate) fn suspend(&self) {
        if self.probe.is_some() {
            self.suspended.store(true, Relaxed);
            delivering(|| self.deliver(EventKind::Suspend));
        }
    }

    #[inline]
    pub(crate) fn resume(&self) {
        if self.probe.is_some() && self.suspended.swap(false, Relaxed) {
            delivering(|| self.deliver(EventKind::Resume));
        }
    }

    #[cold]
    #[inline(never)]
    extern "C" fn end(&self) {
        let kind = if self.suspended.load(Relaxed) {
            EventKind::Cancel
        } else if thread::panicking() && !self.began_in_panic {
            EventKind::Unwind
        } else {
            EventKind::Return
        };
        delivering(|| self.deliver(kind));
    }

    fn deliver(&self, kind: EventKind) {
        if let Some(probe) = self.probe {
            attachment::deliver(&Event { kind, probe, call: Some(self.id) }, self.newest_listener);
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

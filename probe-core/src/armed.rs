//! What follows when a probe has found its slot armed.

use crate::counters::arming;
use crate::counters::hot::Frame;
use crate::events::{self, Announced, Call};
use crate::unit::UnitRef;

impl UnitRef {
    /// Enters a function whose guard must exist even if nobody listens.
    #[inline]
    pub fn enter(self) -> Call {
        if self.frame().count_heard_entry() { events::enter(self) } else { Call::unheard() }
    }
}

impl Frame {
    /// Counts an entry or an event, and returns whether anybody listens to it.
    #[inline(always)]
    pub fn count_heard_entry(self) -> bool {
        self.count_entry() && self.is_entry_heard()
    }

    // `extern "C"` tells the callers of these that they cannot unwind.

    #[cold]
    #[inline(never)]
    #[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
    pub extern "C" fn announce_entry(self) -> Announced {
        // SAFETY: generated code calls this only after `count_entry` has returned true.
        events::enter_plain(unsafe { arming::confirm(self, 0) })
    }

    #[cold]
    #[inline(never)]
    extern "C" fn is_entry_heard(self) -> bool {
        // SAFETY: it is called only for a slot that was found armed.
        unsafe { arming::confirm(self, 0) }.is_some()
    }

    #[cold]
    #[inline(never)]
    pub(crate) extern "C" fn announce(self, slot: usize) {
        // SAFETY: as in `is_entry_heard`.
        if let Some(unit) = unsafe { arming::confirm(self, slot) } {
            events::hit(unit, slot);
        }
    }
}

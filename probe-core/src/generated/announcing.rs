//! Counts, and tells listeners when a probe has found its slot armed.

use crate::counting::machine::{call_seldom, increment, increment_first, realigned};
use crate::counting::{Frame, UnitRef, arming};
use crate::events::{self, Announced, Call};

impl UnitRef {
    /// Enters a function whose guard must exist even if nobody listens.
    ///
    /// # Safety
    ///
    /// The unit must have a slot.
    #[inline]
    pub unsafe fn enter(self) -> Call {
        // SAFETY: only the first slot is counted.
        let is_heard = unsafe { self.frame() }.count_heard_entry();
        if is_heard { events::enter(self) } else { Call::unheard() }
    }
}

impl Frame {
    #[inline(always)]
    pub extern "C" fn hit<const SLOT: usize>(self) {
        // SAFETY: whoever got the frame vouches for the slot.
        unsafe { increment!(self, const SLOT, call_seldom!(Self::announce, self, const SLOT)) }
    }

    #[inline(always)]
    pub extern "C" fn hit_slot(self, slot: usize) {
        // SAFETY: as in `hit`.
        unsafe { increment!(self, slot, self.announce(slot)) }
    }

    /// Unoptimised code compiles this far faster, and a debugger hears every statement anyway.
    #[inline(never)]
    pub extern "C" fn hit_by_call(self, slot: usize) {
        self.hit_slot(slot);
    }

    /// Counts the first slot, and returns whether it may be armed.
    #[inline(always)]
    pub extern "C" fn count_entry(self) -> bool {
        // SAFETY: as in `hit`.
        unsafe { increment_first!(self) }
    }

    /// Counts an entry or an event, and returns whether anybody listens to it.
    #[inline(always)]
    pub fn count_heard_entry(self) -> bool {
        self.count_entry() && self.is_entry_heard()
    }

    #[cold]
    #[inline(never)]
    #[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
    pub extern "C" fn announce_entry(self) -> Announced {
        // SAFETY: whoever got the frame vouches that `count_entry` has returned true.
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
    extern "C" fn announce(self, slot: usize) {
        realigned(|| {
            // SAFETY: as in `is_entry_heard`.
            if let Some(unit) = unsafe { arming::confirm(self, slot) } {
                events::hit(unit, slot);
            }
        });
    }
}

//! The calls that generated code makes at every function entry and every probe.
//!
//! The methods take `self` by value so that no trait in the user's scope can take their place.
//! They are safe because generated code cannot use `unsafe`; `#[probe]` passes only slots that
//! the unit has.

use crate::counters::hot::{self, Frame};
use crate::counters::{arming, thread};
use crate::events::{self, Announced, Call};
use crate::unit::UnitRef;

impl UnitRef {
    /// Looks up the current thread's counters.
    #[inline(always)]
    pub fn frame(self) -> Frame {
        let mut counters = hot::look_up(self);
        if counters as usize == 0 {
            counters = thread::counters_of(self);
        }
        hot::frame!(counters, self)
    }

    /// Enters a function whose guard must exist even if nobody listens.
    #[inline]
    pub fn enter(self) -> Call {
        if self.frame().count_heard_entry() { events::enter(self) } else { Call::unheard() }
    }
}

impl Frame {
    #[inline(always)]
    pub fn hit<const SLOT: usize>(self) {
        // SAFETY: the frame has a counter and a flag for each slot of its unit.
        unsafe { hot::count!(self, const SLOT, { self.announce(SLOT) }) }
    }

    /// A probe that no listener can choose.
    #[inline(always)]
    pub fn count<const SLOT: usize>(self) {
        // SAFETY: as in `hit`.
        unsafe { hot::increment!(self, const SLOT) }
    }

    #[inline(always)]
    pub fn hit_slot(self, slot: usize) {
        // SAFETY: as in `hit`.
        unsafe { hot::count!(self, slot, { self.announce(slot) }) }
    }

    /// Counts the entry of a plain function, and returns whether to call `announce_entry`.
    #[inline(always)]
    pub fn count_entry(self) -> bool {
        // SAFETY: a unit with a function probe has it in slot 0.
        unsafe { hot::count!(self, const 0, { return true }) }
        false
    }

    /// Counts an entry or an event, and returns whether anybody listens to it.
    #[inline(always)]
    pub fn count_heard_entry(self) -> bool {
        // SAFETY: as in `count_entry`.
        unsafe { hot::count!(self, const 0, { return self.is_entry_heard() }) }
        false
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
        // SAFETY: only the armed block of `count!` calls this.
        unsafe { arming::confirm(self, 0) }.is_some()
    }

    #[cold]
    #[inline(never)]
    extern "C" fn announce(self, slot: usize) {
        // SAFETY: as in `is_entry_heard`.
        if let Some(unit) = unsafe { arming::confirm(self, slot) } {
            events::hit(unit, slot);
        }
    }
}

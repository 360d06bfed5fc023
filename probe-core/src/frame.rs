//! The calls that generated code makes at every function entry and every probe.
//!
//! The methods take `self` by value so that no trait in the user's scope can take their place.
//! They are safe because generated code cannot use `unsafe`; `#[probe]` passes only slots that
//! the unit has.

use crate::counters::hot::{self, Counter};
use crate::counters::thread;
use crate::events::{self, Announced, Call};
use crate::unit::UnitRef;

/// The current thread's counters for one function. It must not leave the thread, so a closure
/// makes its own and async code makes one for each probe.
#[derive(Clone, Copy)]
pub struct Frame {
    counters: *mut Counter,
    unit: UnitRef,
}

impl UnitRef {
    /// Looks up the current thread's counters.
    #[inline(always)]
    pub fn frame(self) -> Frame {
        let mut counters = hot::look_up(self);
        if counters as usize == 0 {
            counters = thread::counters_of(self);
        }
        Frame { counters, unit: self }
    }

    /// Enters a function whose guard must exist even if nobody listens.
    #[inline]
    pub fn enter(self) -> Call {
        let frame = self.frame();
        if frame.count_entry() { events::enter(self) } else { Call::unheard() }
    }
}

impl Frame {
    #[inline(always)]
    pub fn hit<const SLOT: usize>(self) {
        // SAFETY: the frame has a counter and a flag for each slot of its unit.
        unsafe {
            hot::count!(self.counters, self.unit.0, const SLOT, { events::hit(self.unit, SLOT) });
        }
    }

    /// A probe that no listener can choose.
    #[inline(always)]
    pub fn count<const SLOT: usize>(self) {
        // SAFETY: as in `hit`.
        unsafe { hot::increment!(self.counters, SLOT) }
    }

    #[inline(always)]
    pub fn hit_slot(self, slot: usize) {
        // SAFETY: as in `hit`.
        unsafe { hot::count!(self.counters, self.unit.0, slot, { events::hit(self.unit, slot) }) }
    }

    /// Counts the function's entry, and returns whether to announce it.
    #[inline(always)]
    pub fn count_entry(self) -> bool {
        // SAFETY: a unit with a function probe has it in slot 0.
        unsafe { hot::count!(self.counters, self.unit.0, const 0, { return true }) }
        false
    }

    #[inline(always)]
    pub fn announce_entry(self) -> Announced {
        events::enter_plain(self.unit)
    }
}

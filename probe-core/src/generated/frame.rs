//! Finds a thread's counters, and counts where no listener can choose the probe.
//!
//! Whoever has a [`Frame`] can name any slot, so it takes `unsafe` to get one. `extern "C"` tells
//! callers that a method cannot unwind, which saves an unoptimised build a landing pad and a jump.
//! Such a build calls the methods that are never inlined, which it compiles far faster.

use crate::counting::machine::{frame, increment};
use crate::counting::{Frame, UnitRef};
use crate::threads::look_up::{glance, look_up};

impl UnitRef {
    /// Looks up the current thread's counters.
    ///
    /// # Safety
    ///
    /// The frame may be given only slots that the unit has, and only on this thread.
    /// `announce_entry` may only follow a `count_entry` that has returned true.
    #[inline(always)]
    pub unsafe extern "C" fn frame(self) -> Frame {
        #[cfg(probe_inlinable)]
        return frame!(self, crate::threads::look_up::in_mirror(self));
        #[cfg(not(probe_inlinable))]
        frame!(self, look_up!(self))
    }

    /// # Safety
    ///
    /// As for [`frame`](Self::frame).
    #[inline(never)]
    pub unsafe extern "C" fn frame_by_call(self) -> Frame {
        frame!(self, look_up!(self))
    }

    /// # Safety
    ///
    /// As for [`frame`](Self::frame), and the unit must have the slot.
    #[inline(never)]
    pub unsafe extern "C" fn count_by_call(self, slot: usize) -> Frame {
        // With nothing left to do after a call, an optimised runtime saves no register here.
        let counters = glance!(self);
        if counters as usize == 0 {
            // SAFETY: the caller vouches for the slot.
            return unsafe { self.count_slowly(slot) };
        }
        let frame = frame!(self, counters);
        // SAFETY: the caller vouches for the slot.
        unsafe { increment!(frame, slot) };
        frame
    }

    /// # Safety
    ///
    /// As for [`count_by_call`](Self::count_by_call).
    #[cold]
    #[inline(never)]
    unsafe extern "C" fn count_slowly(self, slot: usize) -> Frame {
        let frame = frame!(self, look_up!(self));
        // SAFETY: the caller vouches for the slot.
        unsafe { increment!(frame, slot) };
        frame
    }
}

impl Frame {
    #[inline(always)]
    pub extern "C" fn count<const SLOT: usize>(self) {
        // SAFETY: whoever got the frame vouches for the slot.
        unsafe { increment!(self, const SLOT) }
    }

    #[inline(never)]
    pub extern "C" fn count_by_call(self, slot: usize) {
        // SAFETY: as in `count`.
        unsafe { increment!(self, slot) }
    }

    #[cfg(probe_counts_only)]
    #[inline(always)]
    pub extern "C" fn hit_slot(self, slot: usize) {
        // SAFETY: as in `count`.
        unsafe { increment!(self, slot) }
    }
}

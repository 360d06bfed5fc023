//! What generated code calls to count.

use crate::platform::{Counter, Unit, count};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct UnitRef(pub(crate) &'static Unit);

/// The counters of one function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame(*const Counter);

impl UnitRef {
    /// # Safety
    ///
    /// The frame may be given only slots that the unit has.
    #[inline(always)]
    pub unsafe extern "C" fn frame(self) -> Frame {
        Frame(self.0.counters())
    }

    /// # Safety
    ///
    /// As for [`frame`](Self::frame).
    #[inline(never)]
    pub unsafe extern "C" fn frame_by_call(self) -> Frame {
        Frame(self.0.counters())
    }

    /// # Safety
    ///
    /// As for [`frame`](Self::frame), and the unit must have the slot.
    #[inline(never)]
    pub unsafe extern "C" fn count_by_call(self, slot: usize) -> Frame {
        let frame = Frame(self.0.counters());
        frame.hit_slot(slot);
        frame
    }
}

impl Frame {
    #[inline(always)]
    pub extern "C" fn count<const SLOT: usize>(self) {
        self.hit_slot(SLOT);
    }

    #[inline(never)]
    pub extern "C" fn count_by_call(self, slot: usize) {
        self.hit_slot(slot);
    }

    #[inline(always)]
    pub extern "C" fn hit_slot(self, slot: usize) {
        // SAFETY: whoever got the frame vouches for the slot.
        unsafe { count(self.0, slot) }
    }
}

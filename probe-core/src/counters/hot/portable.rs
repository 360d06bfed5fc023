//! The version for any processor.

use super::{Counter, look_up};
use crate::unit::{ARMED_OFFSET, UnitRef};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) const TESTS_SIGN: bool = false;

/// The current thread's counters for one function. It must not leave the thread, so a closure
/// makes its own and async code makes one for each probe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub(crate) counters: *mut Counter,
    unit: UnitRef,
}

pub(crate) fn prepare(_: UnitRef) {}

impl UnitRef {
    /// Looks up the current thread's counters.
    #[inline(always)]
    pub fn frame(self) -> Frame {
        Frame { counters: look_up(self), unit: self }
    }
}

impl Frame {
    #[inline(always)]
    pub fn hit<const SLOT: usize>(self) {
        self.hit_slot(SLOT);
    }

    #[inline(always)]
    pub fn hit_slot(self, slot: usize) {
        if self.count_and_test(slot) {
            self.announce(slot);
        }
    }

    /// A probe that no listener can choose.
    #[inline(always)]
    pub fn count<const SLOT: usize>(self) {
        self.count_and_test(SLOT);
    }

    /// Counts the first slot, and returns whether it may be armed.
    #[inline(always)]
    pub fn count_entry(self) -> bool {
        self.count_and_test(0)
    }

    #[inline(always)]
    fn count_and_test(self, slot: usize) -> bool {
        // SAFETY: the frame has a counter and a flag for each slot of its unit.
        let (counter, flag) = unsafe {
            let flag = self.unit.0.byte_add(ARMED_OFFSET + slot).cast::<AtomicBool>();
            (&*self.counters.add(slot), &*flag)
        };
        counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
        flag.load(Relaxed)
    }

    /// # Safety
    ///
    /// Only the other version needs anything.
    #[inline(always)]
    pub(crate) unsafe fn unit(self) -> UnitRef {
        self.unit
    }
}

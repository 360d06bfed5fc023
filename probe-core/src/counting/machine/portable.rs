//! The version for any processor.

use super::Word;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

#[path = "flagged.rs"]
mod flagged;

pub use flagged::Frame;
pub(crate) use flagged::{TESTS_SIGN, call_seldom, frame};

impl Frame {
    /// # Safety
    ///
    /// The unit must have the slot.
    #[inline(always)]
    pub(crate) unsafe fn count_and_test(self, slot: usize) -> bool {
        // SAFETY: there is a counter and a flag for each slot.
        let (Word(counter), flag) =
            unsafe { (&*self.counters.add(slot), self.unit.armed_unchecked(slot)) };
        counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
        flag.load(Relaxed)
    }
}

impl Word {
    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub(crate) fn set(&self, value: u64) {
        self.0.store(value, Release);
    }

    #[inline(always)]
    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    pub(crate) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, SeqCst);
    }

    pub(crate) fn set_bits(&self, bits: u64) {
        self.0.fetch_or(bits, SeqCst);
    }

    pub(crate) fn clear_bits(&self, bits: u64) {
        self.0.fetch_and(!bits, SeqCst);
    }
}

macro_rules! increment {
    ($frame:expr, $slot:ident) => {
        _ = $frame.count_and_test($slot)
    };
    ($frame:expr, const $slot:ident) => {
        _ = $frame.count_and_test($slot)
    };
    ($frame:expr, const $slot:ident, $cold:expr) => {
        $crate::counting::machine::increment!($frame, $slot, $cold)
    };
    ($frame:expr, $slot:ident, $cold:expr) => {
        if $frame.count_and_test($slot) {
            $cold
        }
    };
}

macro_rules! increment_first {
    ($frame:expr) => {
        $frame.count_and_test(0)
    };
}

macro_rules! is_set {
    ($word:ident) => {
        $word.is_set() && $crate::counting::machine::seldom()
    };
}

pub(crate) use {increment, increment_first, is_set};

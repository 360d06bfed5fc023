//! Mirrors each slot's flag in the sign bit of every counter for it.
//!
//! A counter's own thread increments it without a lock, so a bit that another thread sets can be
//! overwritten by an increment that had already read the counter. The count is never harmed. A bit
//! that is still set after every thread has been fenced stays set, because each later increment
//! reads it; so the arming thread repeats until that is so. Only a counter's own thread clears it.

use super::chunk::ARMED_BIT;
use super::machine::TESTS_SIGN;
use super::{Frame, UnitRef, Word};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Returns once the writers of these counters will take the cold path. Their slots' flags must be
/// set, and stay so meanwhile.
pub(crate) fn arm(counters: &[&Word], fence_every_thread: impl Fn()) {
    let unarmed = || counters.iter().filter(|counter| counter.get() & ARMED_BIT == 0);
    if TESTS_SIGN && !counters.is_empty() {
        loop {
            unarmed().for_each(|counter| counter.set_bits(ARMED_BIT));
            fence_every_thread();
            if unarmed().next().is_none() {
                return;
            }
        }
    }
}

/// Arms the counters that this thread has just made findable. An arming thread that has not found
/// them has already set its flags.
pub(crate) fn arm_new(unit: UnitRef, counters: &[Word]) {
    for (slot, counter) in (0..).zip(counters) {
        if TESTS_SIGN && unit.armed(slot).load(SeqCst) {
            counter.set_bits(ARMED_BIT);
        }
    }
}

/// The unit of a frame that has taken the cold path, unless its slot has been disarmed.
///
/// # Safety
///
/// A probe must have found the frame's `slot` armed.
#[inline(always)]
pub(crate) unsafe fn confirm(frame: Frame, slot: usize) -> Option<UnitRef> {
    // SAFETY: the caller vouches for the slot.
    let (unit, counter) = unsafe { (frame.unit(), &*frame.counters.add(slot)) };
    let flag = unit.armed(slot as u32);
    if TESTS_SIGN && !flag.load(Relaxed) {
        counter.clear_bits(ARMED_BIT);
        // Another thread may have armed it again, and seen the old bit.
        if !flag.load(SeqCst) {
            return None;
        }
        counter.set_bits(ARMED_BIT);
    }
    Some(unit)
}

//! Mirrors each slot's flag in the sign bit of every thread's counter for it.
//!
//! A counter's own thread increments it without a lock, so a bit that another thread sets can be
//! overwritten by an increment that had already read the counter. The count is never harmed. A bit
//! that is still set after every thread has been fenced stays set, because each later increment
//! reads it; so the arming thread repeats until that is so. Only a counter's own thread clears it.

use super::Block;
use super::hot::{Counter, Frame, TESTS_SIGN};
use crate::recording::format::ARMED_BIT;
use crate::unit::UnitRef;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Returns once every thread will take the cold path at these slots, whose flags are set. No slot
/// may be disarmed meanwhile.
pub(crate) fn arm(slots: &[(UnitRef, u32)], fence_every_thread: impl Fn()) {
    if !TESTS_SIGN || slots.is_empty() {
        return;
    }
    let counters = |block: &'static Block| {
        slots.iter().filter_map(move |&(unit, slot)| block.counter(unit, slot))
    };
    let mut unsure: Vec<&Counter> = Block::all().flat_map(counters).collect();
    while !unsure.is_empty() {
        unsure.iter().for_each(|counter| _ = counter.fetch_or(ARMED_BIT, SeqCst));
        fence_every_thread();
        unsure.retain(|counter| counter.load(SeqCst) & ARMED_BIT == 0);
    }
}

/// Arms the counters that this thread has just entered in its table. An arming thread that has not
/// found them there has already set its flags.
pub(super) fn arm_new(unit: UnitRef, counters: &[Counter]) {
    for (slot, counter) in (0..).zip(counters) {
        if TESTS_SIGN && unit.armed(slot).load(SeqCst) {
            counter.fetch_or(ARMED_BIT, SeqCst);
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
        counter.fetch_and(!ARMED_BIT, SeqCst);
        // Another thread may have armed it again, and seen the old bit.
        if !flag.load(SeqCst) {
            return None;
        }
        counter.fetch_or(ARMED_BIT, SeqCst);
    }
    Some(unit)
}

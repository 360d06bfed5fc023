//! The unlocked `inc` of x86-64, and the interrupt that waits for it.

use super::{arming, thread};
use crate::recording::format::ARMED_BIT;
use crate::unit::UnitRef;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub type Counter = AtomicU64;

pub const TESTS_SIGN: bool = true;

pub fn prepare(_: UnitRef) {}

loom::lazy_static! {
    /// Held during an instruction. One is enough while one thread at a time runs probes.
    static ref INSTRUCTION: loom::sync::Mutex<()> = loom::sync::Mutex::new(());
}

pub fn interrupt() {
    drop(INSTRUCTION.lock());
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub counters: *mut Counter,
    unit: UnitRef,
}

impl Frame {
    pub fn of(unit: UnitRef) -> Self {
        Self { counters: thread::counters_of(unit), unit }
    }

    pub unsafe fn unit(self) -> UnitRef {
        self.unit
    }

    /// Counts the first slot, and returns whether listeners would be called.
    pub fn hit(self) -> bool {
        // SAFETY: every unit of the models has a slot.
        let counter = unsafe { &*self.counters };
        let instruction = INSTRUCTION.lock();
        let count = counter.load(Relaxed) + 1;
        // A swap, because loom does not order a plain store against another thread's `fetch_or`.
        counter.swap(count, Relaxed);
        drop(instruction);
        // SAFETY: the slot was found armed.
        count & ARMED_BIT != 0 && unsafe { arming::confirm(self, 0) }.is_some()
    }
}

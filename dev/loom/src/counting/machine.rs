//! The unlocked `inc` of x86-64, and the interrupt that waits for it.

use super::chunk::ARMED_BIT;
use super::{UnitRef, arming};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

pub const TESTS_SIGN: bool = true;

pub struct Word(pub AtomicU64);

impl Word {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    pub fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Release);
    }

    pub fn set_bits(&self, bits: u64) {
        self.0.fetch_or(bits, SeqCst);
    }

    pub fn clear_bits(&self, bits: u64) {
        self.0.fetch_and(!bits, SeqCst);
    }
}

loom::lazy_static! {
    /// Held during an instruction. One is enough while one thread at a time runs probes.
    static ref INSTRUCTION: loom::sync::Mutex<()> = loom::sync::Mutex::new(());
}

pub fn interrupt() {
    drop(INSTRUCTION.lock());
}

/// No assembly calls the models.
pub fn realigned<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub counters: *const Word,
    pub unit: UnitRef,
}

impl Frame {
    pub unsafe fn unit(self) -> UnitRef {
        self.unit
    }

    /// Counts the first slot, and returns whether listeners would be called.
    pub fn hit(self) -> bool {
        // SAFETY: every unit of the models has a slot.
        let Word(counter) = unsafe { &*self.counters };
        let instruction = INSTRUCTION.lock();
        let count = counter.load(Relaxed) + 1;
        // A swap, because loom does not order a plain store against another thread's `fetch_or`.
        counter.swap(count, Relaxed);
        drop(instruction);
        // SAFETY: the slot was found armed.
        count & ARMED_BIT != 0 && unsafe { arming::confirm(self, 0) }.is_some()
    }
}

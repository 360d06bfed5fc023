//! The version for AArch64, on any system.
//!
//! It uses assembly and `nomem` for the reasons that the version for x86-64 gives. But a probe reads
//! its slot's flag, because Apple's systems cannot fence other threads as a sign bit would need.
//! Only the instructions of ARMv8.0 are used.

use super::Word;
use core::arch::asm;

#[path = "flagged.rs"]
mod flagged;

pub use flagged::Frame;
pub(crate) use flagged::{TESTS_SIGN, call_seldom, frame};

macro_rules! update {
    ($word:expr, $instruction:literal, $operand:expr) => {
        // SAFETY: the word is aligned, and the loop ends once no other store has come between.
        unsafe {
            asm!(
                "2: ldaxr {value}, [{word}]",
                concat!($instruction, " {value}, {value}, {operand}"),
                "stlxr {has_failed:w}, {value}, [{word}]",
                "cbnz {has_failed:w}, 2b",
                word = in(reg) $word,
                operand = in(reg) $operand,
                value = out(reg) _,
                has_failed = out(reg) _,
                options(nostack, preserves_flags),
            )
        }
    };
}

// Without `nomem`, each of these orders the memory round it as the atomic of that name does.
impl Word {
    #[inline(always)]
    pub(crate) fn get(&self) -> u64 {
        let value;
        // SAFETY: the word is aligned, so the instruction is atomic.
        unsafe { asm!("ldar {}, [{}]", lateout(reg) value, in(reg) self, options(nostack)) };
        value
    }

    pub(crate) fn set(&self, value: u64) {
        // SAFETY: as in `get`.
        unsafe { asm!("stlr {}, [{}]", in(reg) value, in(reg) self, options(nostack)) };
    }

    pub(crate) fn add(&self, amount: u64) {
        update!(self, "add", amount);
    }

    pub(crate) fn set_bits(&self, bits: u64) {
        update!(self, "orr", bits);
    }

    pub(crate) fn clear_bits(&self, bits: u64) {
        update!(self, "bic", bits);
    }
}

// An instruction has room for an offset of 12 bits, so a large function's slots take one more.
// The compiler makes the branch, because only it knows how far away the cold path is.
macro_rules! increment {
    ($frame:expr, $slot:ident) => {
        core::arch::asm!(
            "ldr {count}, [{counters}, {slot}, lsl #3]",
            "add {count}, {count}, #1",
            "str {count}, [{counters}, {slot}, lsl #3]",
            counters = in(reg) $frame.counters as usize,
            slot = in(reg) $slot,
            count = out(reg) _,
            options(nomem, nostack, preserves_flags),
        )
    };
    ($frame:expr, const $slot:ident) => {
        core::arch::asm!(
            ".if {offset} < 32768",
            "ldr {count}, [{counters}, #{offset}]",
            "add {count}, {count}, #1",
            "str {count}, [{counters}, #{offset}]",
            ".else",
            "add {near}, {counters}, #({offset} >> 12), lsl #12",
            "ldr {count}, [{near}, #({offset} & 4095)]",
            "add {count}, {count}, #1",
            "str {count}, [{near}, #({offset} & 4095)]",
            ".endif",
            counters = in(reg) $frame.counters as usize,
            offset = const $slot * 8,
            count = out(reg) _,
            near = out(reg) _,
            options(nomem, nostack, preserves_flags),
        )
    };
    ($frame:expr, const $slot:ident, $cold:expr) => {{
        $crate::counting::machine::increment!($frame, const $slot);
        let flag: u32;
        core::arch::asm!(
            ".if {offset} < 4096",
            "ldrb {flag:w}, [{unit}, #{offset}]",
            ".else",
            "add {flag:x}, {unit}, #({offset} >> 12), lsl #12",
            "ldrb {flag:w}, [{flag:x}, #({offset} & 4095)]",
            ".endif",
            unit = in(reg) $frame.unit.0,
            offset = const $crate::counting::unit::ARMED_OFFSET + $slot,
            flag = lateout(reg) flag,
            options(readonly, nostack, preserves_flags),
        );
        if flag != 0 {
            $cold
        }
    }};
    ($frame:expr, $slot:ident, $cold:expr) => {{
        $crate::counting::machine::increment!($frame, $slot);
        let flag: u32;
        core::arch::asm!(
            "add {flag:x}, {unit}, {slot}",
            "ldrb {flag:w}, [{flag:x}, #{offset}]",
            unit = in(reg) $frame.unit.0,
            slot = in(reg) $slot,
            offset = const $crate::counting::unit::ARMED_OFFSET,
            flag = lateout(reg) flag,
            options(readonly, nostack, preserves_flags),
        );
        if flag != 0 {
            $cold
        }
    }};
}

macro_rules! increment_first {
    ($frame:expr) => {
        'counted: {
            const FIRST: usize = 0;
            $crate::counting::machine::increment!($frame, const FIRST, break 'counted true);
            false
        }
    };
}

macro_rules! is_set {
    ($word:ident) => {{
        let value: u64;
        // SAFETY: as in `Word::get`. Unlike an atomic load, this lets the optimiser move memory past.
        unsafe {
            core::arch::asm!(
                "ldr {value}, [{word}]",
                word = in(reg) &raw const $word as usize,
                value = lateout(reg) value,
                options(nomem, nostack, preserves_flags),
            );
        }
        value != 0 && $crate::counting::machine::seldom()
    }};
}

pub(crate) use {increment, increment_first, is_set};

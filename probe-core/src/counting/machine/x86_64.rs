//! The version for x86-64 Linux.
//!
//! Assembly is used because an optimised build keeps no memory in registers across an atomic, and
//! an unoptimised one makes a call of each.
//!
//! `nomem` allows assembly to touch memory that is private to assembly. A [`Word`] is: every read
//! and write of one is in this file, and the compiler keeps blocks of assembly in order. The sign is
//! only a hint to take the cold path, which synchronises for itself.

use super::super::UnitRef;
use super::Word;
use core::arch::asm;

pub(crate) const TESTS_SIGN: bool = true;

/// The current thread's counters for one function. It must not leave the thread, so a closure
/// makes its own and async code makes one for each probe.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame {
    pub(crate) counters: *const Word,
}

impl Frame {
    /// # Safety
    ///
    /// One of the frame's slots must have been armed, so that its counters are in a chunk.
    #[inline(always)]
    pub(crate) unsafe fn unit(self) -> UnitRef {
        // SAFETY: the caller vouches for the chunk.
        unsafe { UnitRef::owning(self.counters) }
    }
}

// Without `nomem`, each of these orders the memory round it as the atomic of that name does.
impl Word {
    #[inline(always)]
    pub(crate) fn get(&self) -> u64 {
        let value;
        // SAFETY: the word is aligned, so the instruction is atomic.
        unsafe { asm!("mov {}, [{}]", lateout(reg) value, in(reg) self, options(nostack)) };
        value
    }

    pub(crate) fn set(&self, value: u64) {
        // SAFETY: as in `get`.
        unsafe { asm!("mov [{}], {}", in(reg) self, in(reg) value, options(nostack)) };
    }

    pub(crate) fn add(&self, amount: u64) {
        // SAFETY: as in `get`.
        unsafe { asm!("lock add [{}], {}", in(reg) self, in(reg) amount, options(nostack)) };
    }

    pub(crate) fn set_bits(&self, bits: u64) {
        // SAFETY: as in `get`.
        unsafe { asm!("lock or [{}], {}", in(reg) self, in(reg) bits, options(nostack)) };
    }

    pub(crate) fn clear_bits(&self, bits: u64) {
        // SAFETY: as in `get`.
        unsafe { asm!("lock and [{}], {}", in(reg) self, in(reg) !bits, options(nostack)) };
    }
}

macro_rules! frame {
    ($unit:expr, $counters:expr) => {
        $crate::counting::Frame { counters: $counters }
    };
}

macro_rules! increment {
    ($frame:expr, $slot:ident) => {
        core::arch::asm!(
            "inc qword ptr [{counters} + {slot} * 8]",
            counters = in(reg) $frame.counters as usize,
            slot = in(reg) $slot,
            options(nomem, nostack),
        )
    };
    ($frame:expr, const $slot:ident) => {
        core::arch::asm!(
            "inc qword ptr [{counters} + {slot} * 8]",
            counters = in(reg) $frame.counters as usize,
            slot = const $slot,
            options(nomem, nostack),
        )
    };
    ($frame:expr, const $slot:ident, $cold:expr) => {
        core::arch::asm!(
            "inc qword ptr [{counters} + {slot} * 8]",
            "js {armed}",
            counters = in(reg) $frame.counters as usize,
            slot = const $slot,
            armed = label { $cold },
            options(nomem, nostack),
        )
    };
    ($frame:expr, $slot:ident, $cold:expr) => {
        core::arch::asm!(
            "inc qword ptr [{counters} + {slot} * 8]",
            "js {armed}",
            counters = in(reg) $frame.counters as usize,
            slot = in(reg) $slot,
            armed = label { $cold },
            options(nomem, nostack),
        )
    };
}

/// Starts the function on a cache line, for at most one byte of padding inside it. A small one
/// then spans as few lines as it can, which wins back much of what its probes cost.
macro_rules! align_function {
    () => {
        ".p2align 6,,1"
    };
}

#[cfg(not(debug_assertions))]
macro_rules! increment_first {
    ($frame:expr) => {
        'counted: {
            core::arch::asm!(
                $crate::counting::machine::version::align_function!(),
                "inc qword ptr [{counters}]",
                "js {armed}",
                counters = in(reg) $frame.counters as usize,
                armed = label { break 'counted true },
                options(nomem, nostack),
            );
            false
        }
    };
}

#[cfg(debug_assertions)]
macro_rules! increment_first {
    ($frame:expr) => {{
        let sign: u8;
        core::arch::asm!(
            "inc qword ptr [{counters}]",
            "sets {sign}",
            counters = in(reg) $frame.counters as usize,
            sign = lateout(reg_byte) sign,
            options(nomem, nostack),
        );
        sign != 0
    }};
}

macro_rules! is_set {
    ($word:ident) => {{
        let value: u64;
        // SAFETY: as in `Word::get`. Unlike an atomic load, this lets the optimiser move memory past.
        unsafe {
            core::arch::asm!(
                $crate::counting::machine::version::align_function!(),
                // An address in an operand would be kept in a register that the function must save.
                "mov {value}, [rip + {word}@GOTPCREL]",
                "mov {value}, [{value}]",
                word = sym $word,
                value = lateout(reg) value,
                options(nomem, nostack, preserves_flags),
            );
        }
        value != 0 && $crate::counting::machine::seldom()
    }};
}

// The compiler would load the function's address ahead of a loop, into a register that it must save.
#[cfg(not(debug_assertions))]
macro_rules! call_seldom {
    ($function:path, $unit:expr) => {{
        let _: extern "C" fn(UnitRef) -> *const Word = $function;
        let counters: *const Word;
        $crate::counting::machine::seldom();
        // SAFETY: this is a call by the function's own convention.
        unsafe {
            core::arch::asm!(
                "call {function}",
                function = sym $function,
                in("rdi") $unit.0,
                lateout("rax") counters,
                clobber_abi("C"),
            );
        }
        counters
    }};
    ($function:path, $frame:expr, const $slot:ident) => {{
        let _: extern "C" fn(Frame, usize) = $function;
        $crate::counting::machine::seldom();
        // SAFETY: as above.
        unsafe {
            core::arch::asm!(
                "mov esi, {slot}",
                "call {function}",
                slot = const $slot,
                function = sym $function,
                in("rdi") $frame.counters,
                clobber_abi("C"),
            );
        }
    }};
}

#[cfg(debug_assertions)]
macro_rules! call_seldom {
    ($function:path, $handle:expr $(, const $slot:ident)?) => {
        $function($handle $(, $slot)?)
    };
}

pub(crate) use {align_function, call_seldom, frame, increment, increment_first, is_set};

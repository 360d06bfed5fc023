//! The instructions that run at every probe.
//!
//! There are three versions with one meaning. The portable one increments with relaxed atomics and
//! then reads the slot's flag, and that for AArch64 does so in assembly. On x86-64 Linux one `inc` does
//! both, because the counter's sign bit [mirrors the flag](super::arming). `--cfg probe_portable`
//! picks the first.
//!
//! They are macros, because an unoptimised build copies the arguments even of an inlined function:
//!
//! - `frame!(unit, counters)` makes a [`Frame`].
//! - `increment!(frame, const SLOT)` and `increment!(frame, slot)` count a slot that no listener can
//!   choose.
//! - `increment!(frame, const SLOT, cold)` and `increment!(frame, slot, cold)` count a slot, and
//!   evaluate `cold` if it may be armed. That is the only way out of this layer.
//! - `increment_first!(frame)` counts slot 0, and gives whether it may be armed.
//! - `is_set!(STATIC)` gives whether a word is other than 0, which it seldom is.
//! - `call_seldom!(function, unit)` and `call_seldom!(function, frame, const SLOT)` call a cold
//!   function, whose body must be [`realigned`].
//!
//! To increment is unsafe: the frame must be this thread's, and its unit must have the slot.

#[cfg(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_pointer_width = "64",
    not(any(probe_portable, miri))
))]
#[path = "x86_64.rs"]
pub(crate) mod version;
#[cfg(all(target_arch = "aarch64", target_pointer_width = "64", not(any(probe_portable, miri))))]
#[path = "aarch64.rs"]
mod version;
#[cfg(not(all(
    any(all(target_os = "linux", target_arch = "x86_64"), target_arch = "aarch64"),
    target_pointer_width = "64",
    not(any(probe_portable, miri))
)))]
#[path = "portable.rs"]
mod version;

pub use version::Frame;
pub(crate) use version::{TESTS_SIGN, call_seldom, frame, increment, increment_first, is_set};

use core::sync::atomic::AtomicU64;

/// True, and tells the optimiser that this is seldom reached.
#[cold]
#[inline(always)]
pub(crate) fn seldom() -> bool {
    true
}

/// Runs `work` on an aligned stack. It must be the whole body of any function that assembly calls.
///
/// The compiler promises assembly a stack that is fit for a call, but LLVM may move the caller's
/// prologue past it. A local with a large alignment makes this frame align the stack anew.
#[inline(always)]
pub(crate) fn realigned<T>(work: impl FnOnce() -> T) -> T {
    let result = work();
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    {
        #[repr(align(32))]
        struct Wide(#[expect(dead_code, reason = "only its place matters")] u8);
        // SAFETY: it has no instruction.
        unsafe {
            core::arch::asm!("/* {} */", in(reg) &mut Wide(0), options(nostack, preserves_flags))
        };
    }
    result
}

/// A counter, or another word of a chunk. It is reached only through the methods of a version.
#[repr(transparent)]
pub(crate) struct Word(AtomicU64);

impl Word {
    pub(crate) const fn new() -> Self {
        Self::with(0)
    }

    pub(crate) const fn with(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    /// # Safety
    ///
    /// Nothing may read or write `words` as atomics again.
    pub(crate) unsafe fn take_over(words: &[AtomicU64]) -> &[Self] {
        // SAFETY: the types have one layout.
        unsafe { core::slice::from_raw_parts(words.as_ptr().cast(), words.len()) }
    }
}

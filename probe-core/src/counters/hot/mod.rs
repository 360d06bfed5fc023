//! The instructions that run on every call and at every probe.
//!
//! There are two versions with one meaning. The portable one increments with relaxed atomics and
//! then reads the slot's flag. On x86-64 Linux one `inc` does both, because the counter's sign bit
//! [mirrors the flag](super::arming). `--cfg probe_portable` picks the first.
//!
//! Each version gives [`Frame`] the methods that generated code calls. They take `self` by value
//! so that no trait in the user's scope can take their place. They are safe because generated code
//! cannot use `unsafe`; `#[probe]` passes only slots that the unit has. `extern "C"` tells callers
//! that they cannot unwind, which saves an unoptimised build a landing pad and a jump for each.

#[cfg(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_pointer_width = "64",
    not(any(probe_portable, miri))
))]
#[path = "x86_64.rs"]
mod version;
#[cfg(not(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_pointer_width = "64",
    not(any(probe_portable, miri))
)))]
#[path = "portable.rs"]
mod version;

pub use version::Frame;
pub(super) use version::{TESTS_SIGN, prepare};

use super::thread;
use crate::unit::UnitRef;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Written by one thread, read by any.
pub(crate) type Counter = AtomicU64;

/// This thread's counters for `unit`.
#[inline(always)]
extern "C" fn look_up(unit: UnitRef) -> *mut Counter {
    let index = unit.fast_index.load(Relaxed) as usize;
    // SAFETY: a page is never freed, and a fast index is always within the first.
    let counters = unsafe { (*thread::FIRST_PAGE.get()).get_unchecked(index).load(Relaxed) };
    if counters.is_null() { thread::counters_of(unit) } else { counters }
}

//! Tells threads apart, also while they start and end, when `std::thread::current` may abort.

use std::cell::Cell;

// It has no destructor, so it works throughout a thread's teardown and in `atexit` handlers.
thread_local!(static SEAT: Cell<u8> = const { Cell::new(0) });

/// A number that no other living thread has. The system reuses a dead thread's memory, and so a
/// later thread inherits the number, and with it the buffers.
#[inline]
pub(super) fn seat() -> usize {
    SEAT.with(|seat| std::ptr::from_ref(seat).addr())
}

//! Tells threads apart, also while they start and end, when `std::thread::current` may abort.

use crate::threads;
use std::cell::Cell;
use std::ffi::CStr;

// It has no destructor, so it works throughout a thread's teardown and in `atexit` handlers.
thread_local!(static SEAT: Cell<u8> = const { Cell::new(0) });

/// A number that no other living thread has. The system reuses a dead thread's memory, and so a
/// later thread inherits the number, and with it the buffers.
#[inline]
pub(super) fn seat() -> usize {
    SEAT.with(|seat| std::ptr::from_ref(seat).addr())
}

#[derive(Clone, Copy)]
pub(crate) struct Thread {
    pub(crate) number: u32,
    name: [u8; 32],
}

impl Thread {
    pub(super) fn current() -> Self {
        Self { number: threads::number(), name: system_name() }
    }

    pub(crate) fn name(&self) -> String {
        CStr::from_bytes_until_nul(&self.name).unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn system_name() -> [u8; 32] {
    let mut name = [0; 32];
    // SAFETY: the thread is alive, and the buffer has the size given.
    unsafe { libc::pthread_getname_np(libc::pthread_self(), name.as_mut_ptr().cast(), name.len()) };
    name
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn system_name() -> [u8; 32] {
    [0; 32]
}

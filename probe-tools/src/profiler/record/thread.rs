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
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        safe fn pthread_self() -> usize;
        fn pthread_getname_np(thread: usize, name: *mut c_char, size: usize) -> c_int;
    }
    let mut name = [0; 32];
    // SAFETY: the buffer has the size given.
    unsafe { pthread_getname_np(pthread_self(), name.as_mut_ptr().cast(), name.len()) };
    name
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn system_name() -> [u8; 32] {
    [0; 32]
}

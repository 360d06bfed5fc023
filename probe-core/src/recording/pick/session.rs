//! The processes of one test, which on Unix are a session.

use crate::recording::format::{OUT_OF_STEPS, PICK_LINK};
use crate::sys::StackText;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    safe fn getsid(process: c_int) -> c_int;
    safe fn kill(process: c_int, signal: c_int) -> c_int;
    safe fn _exit(code: c_int) -> !;
    fn readlink(link: *const c_char, target: *mut c_char, size: usize) -> isize;
}

/// Reads their pick from `folder`, and returns its length.
pub(super) fn read_pick(folder: &str, pick: &mut [u8]) -> Option<usize> {
    let mut link = StackText::EMPTY;
    let link = link.set(format_args!("{folder}/{PICK_LINK}{}\0", getsid(0))).ok()?;
    // SAFETY: the path ends in a zero byte, and the buffer has the size given.
    unsafe { readlink(link.as_ptr().cast(), pick.as_mut_ptr().cast(), pick.len()) }.try_into().ok()
}

pub(super) fn end() -> ! {
    kill(0, OUT_OF_STEPS);
    _exit(128 + OUT_OF_STEPS)
}

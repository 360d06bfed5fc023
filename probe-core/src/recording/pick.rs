//! Which mutant this process runs.
//!
//! A variable says so. A test may start a program without any variables, so that one looks for a link
//! that is named after its session. See [`PICK_VARIABLE`].

use super::format::{OUT_OF_STEPS, PICK_LINK, PICK_VARIABLE};
use crate::sys::{self, StackText};
use std::ffi::{c_char, c_int};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const UNREAD: u64 = u64::MAX;
const NONE: u64 = u64::MAX - 1;

static KEY: AtomicU64 = AtomicU64::new(UNREAD);
static MOST_STEPS: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    safe fn getsid(process: c_int) -> c_int;
    safe fn kill(process: c_int, signal: c_int) -> c_int;
    safe fn _exit(code: c_int) -> !;
    fn readlink(link: *const c_char, target: *mut c_char, size: usize) -> isize;
}

/// The mutant's key, and the steps that a thread may take. The first call must come before `main`.
#[inline(always)]
pub(crate) fn get() -> Option<(u64, u64)> {
    let key = match KEY.load(Acquire) {
        UNREAD => sys::keeping_errno(read),
        key => key,
    };
    (key != NONE).then(|| (key, MOST_STEPS.load(Relaxed)))
}

#[cold]
#[inline(never)]
fn read() -> u64 {
    let parse = |text: &[u8]| {
        let (key, steps) = str::from_utf8(text).ok()?.split_once(' ')?;
        key.parse().ok().zip(steps.parse().ok())
    };
    let found = sys::with_variable(PICK_VARIABLE, parse).unwrap_or_else(|| {
        let (mut link, mut target) = (StackText::EMPTY, [0; 64]);
        let (folder, session) = (super::compiled_folder()?, getsid(0));
        let link = link.set(format_args!("{folder}/{PICK_LINK}{session}\0")).ok()?;
        // SAFETY: the path ends in a zero byte, and the buffer has the size given.
        let length = unsafe { readlink(link.as_ptr().cast(), target.as_mut_ptr().cast(), 64) };
        parse(&target[..length.try_into().ok()?])
    });
    let (key, steps) = found.unwrap_or((NONE, 0));
    MOST_STEPS.store(steps, Relaxed);
    KEY.store(key, Release);
    key
}

/// Ends the test too, which may have expected this process to fail.
#[cold]
#[inline(never)]
pub(crate) fn give_up() -> ! {
    kill(0, OUT_OF_STEPS);
    _exit(128 + OUT_OF_STEPS)
}

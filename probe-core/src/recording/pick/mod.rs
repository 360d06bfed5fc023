//! Which mutant this process runs.
//!
//! A variable says so. A test may start a program without any variables, so that one looks for a link
//! that is named after its group. See [`PICK_VARIABLE`].

#[cfg_attr(unix, path = "session.rs")]
#[cfg_attr(windows, path = "family.rs")]
mod group;

use super::format::PICK_VARIABLE;
use crate::sys;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const UNREAD: u64 = u64::MAX;
const NONE: u64 = u64::MAX - 1;

static KEY: AtomicU64 = AtomicU64::new(UNREAD);
static MOST_STEPS: AtomicU64 = AtomicU64::new(0);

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
        let mut pick = [0; 64];
        let length = group::read_pick(super::compiled_folder()?, &mut pick)?;
        parse(&pick[..length])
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
    group::end()
}

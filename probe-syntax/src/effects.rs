//! All that makes an expansion more than a function of its tokens and its [`Compiler`](crate::Compiler).
//!
//! `cargo probe` reuses the result of an expansion that has called nothing here.

use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static SO_FAR: AtomicU32 = AtomicU32::new(0);

/// How many effects this process has had.
pub fn so_far() -> u32 {
    SO_FAR.load(Relaxed)
}

/// Gives `line` to `cargo probe`, which reads the compiler's messages.
#[expect(clippy::disallowed_macros, reason = "the rest of the crate prints through here")]
pub(crate) fn report(line: impl Display) {
    SO_FAR.fetch_add(1, Relaxed);
    // One write, so that it stays one line.
    let line = format!("{line}\n");
    eprint!("{line}");
}

/// Counts from 1.
pub(crate) fn new_serial() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    SO_FAR.fetch_add(1, Relaxed);
    LAST.fetch_add(1, Relaxed) + 1
}

/// The number by which a dump of firmware names a unit. Each compilation starts at random, so that
/// a dump fits no other build.
pub(crate) fn new_key() -> u32 {
    static NEXT: LazyLock<AtomicU32> =
        LazyLock::new(|| AtomicU32::new(RandomState::new().hash_one(()) as u32));
    SO_FAR.fetch_add(1, Relaxed);
    NEXT.fetch_add(1, Relaxed)
}

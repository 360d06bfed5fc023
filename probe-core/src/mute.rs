//! Turns a thread's events off, while it works for a tool.

use crate::era::Visitor;
use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

thread_local!(pub(crate) static MUTED: Cell<bool> = const { Cell::new(false) });

/// Runs `work` with this thread's events turned off. Its probes are still counted.
///
/// A tool uses this while it holds a lock that its listener takes, because even an allocation can
/// run probed code.
#[inline]
pub fn without_events<T>(work: impl FnOnce() -> T) -> T {
    let _visitor = Visitor::unless_known();
    muted(work)
}

/// Whether this thread is inside a listener, a tool's hook or [`without_events`].
///
/// A tool that learns of the program in another way, such as from a panic hook, can then tell the
/// work of tools from the program's own.
pub fn events_are_off() -> bool {
    MUTED.get()
}

/// The fences keep the work where a signal handler sees the thread muted.
#[inline]
pub(crate) fn muted<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            compiler_fence(SeqCst);
            // Unlike `set`, this is inlined.
            MUTED.replace(self.0);
        }
    }
    let _restore = Restore(MUTED.replace(true));
    compiler_fence(SeqCst);
    work()
}

//! Keeps a forked child from waiting for a lock whose holder it lacks.
//!
//! The runtime's own locks are held across the fork. A listener's cannot be. So if another thread
//! may have been in a listener or a tool, the child starts a new *era*, in which the listeners
//! that it has inherited are detached. Counting goes on.

use crate::counters::thread;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};

static ERA: AtomicU32 = AtomicU32::new(0);
/// How many `Visitor`s there are, and how many of them are this thread's.
static VISITORS: AtomicUsize = AtomicUsize::new(0);
thread_local!(static OWN_VISITORS: Cell<usize> = const { Cell::new(0) });

#[derive(PartialEq)]
pub(crate) struct Era(u32);

impl Default for Era {
    /// The current one.
    #[inline]
    fn default() -> Self {
        Self(ERA.load(Relaxed))
    }
}

/// A thread that is inside a tool, and has no block to be known by.
pub(crate) struct Visitor(());

impl Visitor {
    pub(crate) fn unless_known() -> Option<Self> {
        (!thread::has_block()).then(|| {
            VISITORS.fetch_add(1, SeqCst);
            OWN_VISITORS.set(OWN_VISITORS.get() + 1);
            Self(())
        })
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        OWN_VISITORS.set(OWN_VISITORS.get() - 1);
        VISITORS.fetch_sub(1, SeqCst);
    }
}

/// Call this before taking one of the runtime's locks.
pub(crate) fn watch() {
    #[cfg(unix)]
    handlers::install();
}

#[cfg(unix)]
mod handlers {
    use super::{ERA, OWN_VISITORS, Relaxed, VISITORS, thread};
    use crate::events::{Editor, MUTED};
    use crate::{registry, sys, tape};
    use std::cell::Cell;
    use std::mem::ManuallyDrop;
    use std::sync::atomic::AtomicBool;

    /// The locks, and whether the thread was muted before it took them.
    type Held = ManuallyDrop<(registry::Frozen, Editor, bool)>;

    thread_local!(static HELD: Cell<Option<Held>> = const { Cell::new(None) });

    pub(super) fn install() {
        static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
        if !IS_INSTALLED.load(Relaxed) && !IS_INSTALLED.swap(true, Relaxed) {
            sys::at_fork(before, after, in_child);
        }
    }

    extern "C" fn before() {
        // The program's own handlers may run probes while the locks are held.
        let was_muted = MUTED.replace(true);
        let held = sys::keeping_errno(|| (registry::Frozen::new(), Editor::new(), was_muted));
        HELD.set(Some(ManuallyDrop::new(held)));
    }

    extern "C" fn after() {
        if let Some((registry, editor, was_muted)) = HELD.take().map(ManuallyDrop::into_inner) {
            sys::keeping_errno(|| {
                editor.leave_unchanged();
                drop(registry);
            });
            MUTED.set(was_muted);
        }
    }

    extern "C" fn in_child() {
        let had_visitors = VISITORS.swap(OWN_VISITORS.get(), Relaxed) != OWN_VISITORS.get();
        if thread::forget_others() || had_visitors {
            ERA.fetch_add(1, Relaxed);
            tape::writer::interrupt();
        }
        after();
    }
}

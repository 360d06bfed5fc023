//! Detaches the listeners that a forked child cannot safely call.
//!
//! A listener's locks cannot be held across a fork. So if another thread may have been in a
//! listener or a tool, the child starts a new *era*, in which the listeners that it has inherited
//! are detached. Counting goes on.

use crate::threads;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};

static ERA: AtomicU32 = AtomicU32::new(0);
/// How many `Visitor`s there are, and how many of them are this thread's.
static VISITORS: AtomicUsize = AtomicUsize::new(0);
thread_local! {
    static OWN_VISITORS: Cell<usize> = const { Cell::new(0) };
    static AT_NEW_ERA: Cell<Option<fn()>> = const { Cell::new(None) };
}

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
        (!threads::has_block()).then(|| {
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

/// Sets the one function that is called in a new era, if this thread is the one that forked.
pub(crate) fn at_new_era(let_go: fn()) {
    AT_NEW_ERA.set(Some(let_go));
}

/// Call it in a forked child.
#[cfg(unix)]
pub(crate) fn after_fork() {
    let had_visitors = VISITORS.swap(OWN_VISITORS.get(), Relaxed) != OWN_VISITORS.get();
    if threads::forget_others() || had_visitors {
        ERA.fetch_add(1, Relaxed);
        if let Some(let_go) = AT_NEW_ERA.get() {
            let_go();
        }
    }
}

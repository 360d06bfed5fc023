//! What keeps a listener attached.

use crate::era::Era;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Keeps a listener attached until it is dropped.
///
/// It may be dropped on any thread, and by the listener itself. Dropping does not wait for a
/// call that another thread has already begun. The listener is dropped once no thread is calling
/// it, perhaps on another thread.
///
/// In a forked child the listener is detached if the parent had another thread that had run a
/// probe or was using a tool, because that thread may have held one of the listener's locks.
#[must_use = "dropping a binding detaches its listener"]
pub struct Binding {
    pub(crate) gate: Arc<Gate>,
    detach: Option<Box<dyn FnOnce() + Send + Sync>>,
}

impl Binding {
    pub(crate) fn new(gate: Arc<Gate>, detach: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self { gate, detach: Some(Box::new(detach)) }
    }

    /// How often the listener has panicked. Such a panic reaches neither the probed program nor
    /// other listeners, and the listener stays attached.
    pub fn panics(&self) -> u64 {
        self.gate.panics.load(Relaxed)
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        self.gate.closed.store(true, Release);
        if let Some(detach) = self.detach.take() {
            crate::without_events(detach);
        }
    }
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binding").field("panics", &self.panics()).finish_non_exhaustive()
    }
}

/// Runs a user's code and returns whether it panicked. The panic goes no further.
#[inline]
pub(crate) fn panics(code: impl FnOnce()) -> bool {
    let Err(payload) = catch_unwind(AssertUnwindSafe(code)) else { return false };
    // The payload's destructor is the user's code too.
    std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(payload))));
    true
}

/// Stands between the runtime and one listener.
#[derive(Default)]
pub(crate) struct Gate {
    closed: AtomicBool,
    era: Era,
    panics: AtomicU64,
}

impl Gate {
    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Acquire) || self.era != Era::default()
    }

    /// Calls the listener unless it is detached, and contains its panic.
    #[inline]
    pub(crate) fn pass(&self, call: impl FnOnce()) {
        if !self.is_closed() && panics(call) {
            self.panics.fetch_add(1, Relaxed);
        }
    }
}

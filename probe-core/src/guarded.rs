//! The lock of the registry and of the lists of listeners.
//!
//! It is held across a fork, so that a child never waits for a holder that it lacks.

use crate::sys::lock;
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, TryLockError};

static LOCK: Mutex<()> = Mutex::new(());

/// Like a `Mutex`, but all share one lock, so a thread may hold only one at a time.
pub(crate) struct Guarded<T>(UnsafeCell<T>);

// SAFETY: the value is reached only under the lock.
unsafe impl<T: Send> Sync for Guarded<T> {}

pub(crate) struct Guard<T: 'static> {
    guarded: &'static Guarded<T>,
    _lock: MutexGuard<'static, ()>,
}

impl<T> Guarded<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The thread must be muted, because an event may need the lock.
    pub(crate) fn lock(&'static self) -> Guard<T> {
        #[cfg(unix)]
        forks::watch();
        Guard { guarded: self, _lock: lock(&LOCK) }
    }

    /// `None` if the lock is held, even by this thread.
    pub(crate) fn try_lock(&'static self) -> Option<Guard<T>> {
        match LOCK.try_lock() {
            Ok(held) => Some(held),
            Err(TryLockError::Poisoned(error)) => Some(error.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
        .map(|_lock| Guard { guarded: self, _lock })
    }
}

impl<T> Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.guarded.0.get() }
    }
}

impl<T> DerefMut for Guard<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.guarded.0.get() }
    }
}

#[cfg(unix)]
mod forks {
    use super::{LOCK, MutexGuard, lock};
    use crate::mute::MUTED;
    use crate::{era, sys};
    use std::cell::Cell;
    use std::mem::ManuallyDrop;

    /// The lock, and whether the thread was muted before it took it.
    type Held = ManuallyDrop<(MutexGuard<'static, ()>, bool)>;

    thread_local!(static HELD: Cell<Option<Held>> = const { Cell::new(None) });

    pub(super) fn watch() {
        static HANDLERS: sys::ForkHandlers = sys::ForkHandlers::new();
        HANDLERS.install(before, after, in_child);
    }

    extern "C" fn before() {
        // The program's own handlers may run probes while the lock is held.
        let was_muted = MUTED.replace(true);
        HELD.set(Some(ManuallyDrop::new((sys::keeping_errno(|| lock(&LOCK)), was_muted))));
    }

    extern "C" fn after() {
        if let Some((guard, was_muted)) = HELD.take().map(ManuallyDrop::into_inner) {
            sys::keeping_errno(|| drop(guard));
            MUTED.set(was_muted);
        }
    }

    extern "C" fn in_child() {
        era::after_fork();
        after();
    }
}

//! A lock for data that one thread uses all the time and others seldom.
//!
//! It takes one atomic exchange where `Mutex` takes two, since nobody sleeps on it.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

pub(super) struct SpinLock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value.
unsafe impl<T: Send> Sync for SpinLock<T> {}

impl<T> SpinLock<T> {
    pub(super) fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub(super) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        struct Held<'a>(&'a AtomicBool);
        impl Drop for Held<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.store(false, Release);
            }
        }
        if self.is_held.swap(true, Acquire) {
            self.wait();
        }
        let _held = Held(&self.is_held);
        // SAFETY: this thread holds the lock.
        work(unsafe { &mut *self.value.get() })
    }

    /// Sleeps rather than yields, so that a holder of lower priority gets to run.
    #[cold]
    #[inline(never)]
    fn wait(&self) {
        while self.is_held.swap(true, Acquire) {
            std::thread::sleep(std::time::Duration::from_micros(20));
        }
    }
}

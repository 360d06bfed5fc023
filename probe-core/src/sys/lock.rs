//! A lock that never allocates. On macOS, the first use of a `Mutex` calls the global allocator.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// It has no owner, so a forked child can release it.
pub(crate) struct Lock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time has the value.
unsafe impl<T: Send> Sync for Lock<T> {}

pub(crate) struct Held<'a, T>(&'a Lock<T>, PhantomData<&'a mut T>);

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// `None` if its holder has been killed, as Windows does to the other threads at exit.
    pub(crate) fn hold(&self) -> Option<Held<'_, T>> {
        // Most holders are done in a microsecond, and one that grows a file in a millisecond.
        for attempt in 0u64.. {
            if !self.is_held.swap(true, Acquire) {
                break;
            }
            #[cfg(windows)]
            if super::is_exiting() {
                return None;
            }
            match attempt.checked_sub(16) {
                None => std::thread::yield_now(),
                Some(sleeps) => std::thread::sleep(Duration::from_micros(16 << sleeps.min(7))),
            }
        }
        Some(Held(self, PhantomData))
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Held<'_, T> {
    fn drop(&mut self) {
        self.0.is_held.store(false, Release);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_thread_at_a_time_has_the_value() {
        let lock = super::Lock::new(0);
        let add = |_| {
            let mut held = lock.hold().unwrap();
            let before = *held;
            std::thread::yield_now();
            *held = before + 1;
        };
        std::thread::scope(|threads| {
            (0..4).for_each(|_| _ = threads.spawn(|| (0..200).for_each(add)));
        });
        assert_eq!(*lock.hold().unwrap(), 800);
    }
}

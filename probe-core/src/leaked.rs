//! A reference to data that lives as long as the process.

use std::ops::Deref;
use std::ptr::NonNull;

/// A `&'static T` that Clippy does not look through. Otherwise the atomics behind a handle would
/// raise `mutable_key_type` wherever a user keys a map by it.
#[repr(transparent)]
pub(crate) struct Leaked<T>(NonNull<T>);

// SAFETY: it is a shared reference.
unsafe impl<T: Sync> Send for Leaked<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Leaked<T> {}

impl<T> Leaked<T> {
    pub(crate) fn new(data: &'static T) -> Self {
        Self(NonNull::from(data))
    }

    #[inline(always)]
    pub(crate) fn get(self) -> &'static T {
        // SAFETY: `new` was given this very reference.
        unsafe { self.0.as_ref() }
    }
}

impl<T: 'static> Deref for Leaked<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Leaked<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Leaked<T> {}

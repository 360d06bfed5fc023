//! A vector that bypasses the global allocator.

use allocator_api2::vec::Vec;
use std::alloc::System;
use std::ops::{Deref, DerefMut};

/// A type of its own only because the vector has no `Default` with this allocator.
#[derive(Clone)]
pub(crate) struct Buffer<T>(Vec<T, System>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(Vec::new_in(System))
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Vec<T, System>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

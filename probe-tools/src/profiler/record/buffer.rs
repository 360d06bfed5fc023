//! A vector that bypasses the global allocator.

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

pub(crate) struct Buffer<T> {
    /// From `System` unless `capacity` is 0. The first `length` items are initialised.
    start: NonNull<T>,
    length: usize,
    capacity: usize,
}

// SAFETY: it owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for Buffer<T> {}

impl<T> Buffer<T> {
    #[inline]
    pub(super) fn push(&mut self, item: T) {
        if self.length == self.capacity {
            self.grow(1);
        }
        // SAFETY: there is room for one more.
        unsafe { self.start.add(self.length).write(item) };
        self.length += 1;
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        // SAFETY: the item is initialised, and the buffer no longer owns it.
        Some(unsafe { self.start.add(self.length).read() })
    }

    pub(super) fn extend(&mut self, items: &[T])
    where
        T: Copy,
    {
        if self.capacity - self.length < items.len() {
            self.grow(items.len());
        }
        // SAFETY: there is room for them, and `items` cannot borrow from `self`.
        unsafe { self.start.add(self.length).as_ptr().copy_from(items.as_ptr(), items.len()) };
        self.length += items.len();
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) {
        const { assert!(size_of::<T>() > 0) };
        let capacity = (self.length + more).max(self.capacity * 2);
        let (old, new) = (Self::layout(self.capacity), Self::layout(capacity));
        // SAFETY: the new size is not zero, and an old block came from `System` with `old`.
        let start = unsafe {
            match self.capacity {
                0 => System.alloc(new),
                _ => System.realloc(self.start.as_ptr().cast(), old, new.size()),
            }
        };
        self.start = NonNull::new(start.cast()).unwrap_or_else(|| handle_alloc_error(new));
        self.capacity = capacity;
    }

    fn layout(capacity: usize) -> Layout {
        Layout::array::<T>(capacity).expect("a buffer fits in the address space")
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { start: NonNull::dangling(), length: 0, capacity: 0 }
    }
}

impl<T: Copy> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.extend(self);
        copy
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: so many items are initialised.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.length) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        while std::mem::needs_drop::<T>() && self.pop().is_some() {}
        if self.capacity > 0 {
            // SAFETY: the block came from `System` with this layout.
            unsafe { System.dealloc(self.start.as_ptr().cast(), Self::layout(self.capacity)) }
        }
    }
}

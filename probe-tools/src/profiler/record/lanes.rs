//! A value for each thread, found without a lock or a thread-local destructor.

use super::thread;
use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BUCKET_BITS: u32 = 8;

// The serial number of the `Lanes` that this thread used last, and its value there.
thread_local!(static LAST_USED: Cell<(u64, *const ())> = const { Cell::new((0, ptr::null())) });

pub(super) struct Lanes<T> {
    serial: u64,
    buckets: [OnceLock<Link<T>>; 1 << BUCKET_BITS],
}

/// Aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Lane<T> {
    seat: usize,
    value: T,
    next: OnceLock<Link<T>>,
}

/// A box from the system's allocator.
struct Link<T>(NonNull<Lane<T>>);

// SAFETY: it owns its lane, as a `Box` does.
unsafe impl<T: Send> Send for Link<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Link<T> {}

impl<T> Lanes<T> {
    pub(super) fn new() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let serial = LAST.fetch_add(1, Relaxed) + 1;
        Self { serial, buckets: [const { OnceLock::new() }; 1 << BUCKET_BITS] }
    }

    /// The calling thread's value, if the thread has [found](Self::find) no other since.
    #[inline(always)]
    pub(super) fn last_found(&self) -> Option<&T> {
        let (serial, value) = LAST_USED.get();
        // SAFETY: no other `Lanes` has this number, and a lane neither moves nor goes before it.
        (serial == self.serial).then(|| unsafe { &*value.cast() })
    }

    /// The calling thread's value, which may have been a dead thread's.
    pub(super) fn find(&self, new: impl Fn() -> T) -> &T {
        let seat = thread::seat();
        let hash = (seat as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = &self.buckets[(hash >> (u64::BITS - BUCKET_BITS)) as usize];
        loop {
            let lane = slot.get_or_init(|| Link::new(seat, new())).lane();
            if lane.seat == seat {
                LAST_USED.set((self.serial, ptr::from_ref(&lane.value).cast()));
                return &lane.value;
            }
            slot = &lane.next;
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &T> {
        let chain = |first| std::iter::successors(first, |link: &&Link<T>| link.lane().next.get());
        self.buckets.iter().map(OnceLock::get).flat_map(chain).map(|link| &link.lane().value)
    }
}

impl<T> Link<T> {
    fn new(seat: usize, value: T) -> Self {
        let layout = Layout::new::<Lane<T>>();
        // SAFETY: a lane is not of size zero.
        let place = NonNull::new(unsafe { System.alloc(layout) });
        let place = place.unwrap_or_else(|| handle_alloc_error(layout)).cast();
        // SAFETY: the memory is fresh and fits a lane.
        unsafe { place.write(Lane { seat, value, next: OnceLock::new() }) };
        Self(place)
    }

    #[inline]
    fn lane(&self) -> &Lane<T> {
        // SAFETY: the lane lives until this link is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Drop for Link<T> {
    fn drop(&mut self) {
        // SAFETY: `new` made the lane in this way, and nothing else owns it.
        unsafe {
            self.0.drop_in_place();
            System.dealloc(self.0.as_ptr().cast(), Layout::new::<Lane<T>>());
        }
    }
}

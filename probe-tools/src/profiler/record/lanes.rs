//! A value for each thread, found without a lock or a thread-local destructor.

use super::thread;
use allocator_api2::boxed::Box;
use std::alloc::System;
use std::cell::Cell;
use std::ptr;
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

type Link<T> = Box<Lane<T>, System>;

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
            let lane = slot.get_or_init(|| {
                Box::new_in(Lane { seat, value: new(), next: OnceLock::new() }, System)
            });
            if lane.seat == seat {
                LAST_USED.set((self.serial, ptr::from_ref(&lane.value).cast()));
                return &lane.value;
            }
            slot = &lane.next;
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &T> {
        let chain = |first| std::iter::successors(first, |lane: &&Link<T>| lane.next.get());
        self.buckets.iter().map(OnceLock::get).flat_map(chain).map(|lane| &lane.value)
    }
}

//! Lets a forked child's own tools go on from where they were.
//!
//! The child's recorded counters restart at 0, so that no hit is reported twice. What they held is
//! kept here. The parent saves it before the fork, because afterwards it goes on changing the
//! counters, which the two share until the child has a file of its own.

use crate::sys;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

/// Only a fork changes it, so no other thread reads the part that changes.
#[derive(Default)]
pub(super) struct Inheritance {
    received: Counts,
    for_child: Counts,
}

#[derive(Default)]
struct Counts {
    start: AtomicPtr<Entry>,
    length: AtomicUsize,
    capacity: AtomicUsize,
}

struct Entry {
    slot: AtomicUsize,
    count: AtomicU64,
}

impl Counts {
    fn first(&self, length: &AtomicUsize) -> &'static [Entry] {
        match length.load(Relaxed) {
            0 => &[],
            // SAFETY: there are `capacity` entries, which are never freed.
            length => unsafe { std::slice::from_raw_parts(self.start.load(Relaxed), length) },
        }
    }
}

impl Inheritance {
    /// The slots and counts that this process's ancestors had in the block.
    pub(super) fn counters(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        let entries = self.received.first(&self.received.length).iter();
        entries.map(|entry| (entry.slot.load(Relaxed), entry.count.load(Relaxed)))
    }

    /// In the parent, just before a fork. Returns `None` without memory.
    pub(super) fn save<I>(&self, counters: impl Fn() -> I) -> Option<()>
    where
        I: Iterator<Item = (usize, u64)>,
    {
        let (saved, needed) = (&self.for_child, counters().count());
        if saved.capacity.load(Relaxed) < needed {
            // SAFETY: a zeroed entry is valid.
            let entries: &[Entry] = unsafe { sys::zeroed_slice(2 * needed) }?;
            saved.start.store(entries.as_ptr().cast_mut(), Relaxed);
            saved.capacity.store(entries.len(), Relaxed);
        }
        let mut length = 0;
        let counted = counters().filter(|&(_, count)| count > 0);
        for (entry, (slot, count)) in saved.first(&saved.capacity).iter().zip(counted) {
            entry.slot.store(slot, Relaxed);
            entry.count.store(count, Relaxed);
            length += 1;
        }
        saved.length.store(length, Relaxed);
        Some(())
    }

    /// In the child.
    pub(super) fn receive(&self) {
        self.received.start.store(self.for_child.start.load(Relaxed), Relaxed);
        self.received.length.store(self.for_child.length.swap(0, Relaxed), Relaxed);
        self.for_child.capacity.store(0, Relaxed);
    }
}

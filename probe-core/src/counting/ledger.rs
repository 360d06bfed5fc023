//! The counters of one writer, in memory from a store.

use super::chunk::{self, ARMED_BIT};
use super::{UnitRef, Word, arming};
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

const SMALLEST_EXTENT: usize = 128;
const LARGEST_EXTENT: usize = 8192;

/// Where a ledger gets memory: a static, the heap or a mapped file. None of it is ever freed.
pub(crate) trait Store {
    /// At least `length` zeroed words.
    fn words(&self, length: usize) -> Option<&'static [Word]>;

    fn keep(&self, extent: Extent) -> Option<&'static Extent>;
}

/// Only one thread at a time may change a ledger. Any thread may read it meanwhile.
pub(crate) struct Ledger {
    first: AtomicPtr<Extent>,
    /// The first extent since the ledger last started afresh.
    current: AtomicPtr<Extent>,
    last: AtomicPtr<Extent>,
    next_length: AtomicUsize,
}

/// A run of chunks.
pub(crate) struct Extent {
    pub(crate) words: &'static [Word],
    used: AtomicUsize,
    next: AtomicPtr<Extent>,
}

fn follow(link: &AtomicPtr<Extent>) -> Option<&'static Extent> {
    // SAFETY: every link is null, or points at an extent that a store keeps.
    unsafe { link.load(Acquire).as_ref() }
}

fn extents_from(link: &AtomicPtr<Extent>) -> impl Iterator<Item = &'static Extent> + Clone + use<> {
    core::iter::successors(follow(link), |extent| follow(&extent.next))
}

impl Ledger {
    pub(crate) const fn new() -> Self {
        Self {
            first: AtomicPtr::new(ptr::null_mut()),
            current: AtomicPtr::new(ptr::null_mut()),
            last: AtomicPtr::new(ptr::null_mut()),
            next_length: AtomicUsize::new(SMALLEST_EXTENT),
        }
    }

    /// New counters for `unit`, or `None` if the store has no memory.
    pub(crate) fn add(&self, unit: UnitRef, store: &impl Store) -> Option<&'static [Word]> {
        let length = chunk::PREFIX + unit.slots as usize;
        let has_room = |last: &&Extent| last.used.load(Relaxed) + length <= last.words.len();
        let open = follow(&self.current).and(follow(&self.last)).filter(has_room);
        let extent = open.or_else(|| self.extend(length, store))?;
        let start = extent.used.load(Relaxed);
        let chunk = &extent.words[start..][..length];
        chunk[1].set(unit.0.expose_provenance() as u64);
        chunk[0].set(chunk::header(unit.first_slot(), unit.slots));
        extent.used.store(start + length, Release);
        Some(&chunk[chunk::PREFIX..])
    }

    fn extend(&self, at_least: usize, store: &impl Store) -> Option<&'static Extent> {
        let length = self.next_length.load(Relaxed);
        self.next_length.store((length + length / 2).min(LARGEST_EXTENT), Relaxed);
        let words = store.words(length.max(at_least))?;
        let (used, next) = (AtomicUsize::new(0), AtomicPtr::new(ptr::null_mut()));
        let extent = store.keep(Extent { words, used, next })?;
        let address = ptr::from_ref(extent).cast_mut();
        follow(&self.last).map_or(&self.first, |last| &last.next).store(address, Release);
        self.last.store(address, Release);
        if follow(&self.current).is_none() {
            self.current.store(address, Release);
        }
        Some(extent)
    }

    /// Makes later counters come from new memory. Returns whether any have been added since the
    /// last call.
    pub(crate) fn start_afresh(&self) -> bool {
        self.next_length.store(SMALLEST_EXTENT, Relaxed);
        !self.current.swap(ptr::null_mut(), Relaxed).is_null()
    }

    /// The extents since the ledger last started afresh.
    pub(crate) fn current_extents(&self) -> impl Iterator<Item = &'static Extent> + Clone + use<> {
        extents_from(&self.current)
    }

    /// Drops all but the [current extents](Self::current_extents) from the ledger.
    pub(crate) fn forget_earlier(&self) {
        self.first.store(self.current.load(Relaxed), Release);
        if follow(&self.current).is_none() {
            self.last.store(ptr::null_mut(), Release);
        }
    }

    /// Each counter as its slot in the process and its value, oldest first.
    pub(crate) fn counters(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        let count = |counter: &Word| counter.get() & !ARMED_BIT;
        extents_from(&self.first)
            .flat_map(|extent| chunk::chunks(extent.filled(), Word::get))
            .flat_map(move |(first_slot, counters)| (first_slot..).zip(counters.iter().map(count)))
    }
}

impl Extent {
    fn filled(&self) -> &'static [Word] {
        &self.words[..self.used.load(Acquire)]
    }

    /// Lays the same chunks out in the zeroed words of `copy`, without their counts.
    pub(crate) fn copy_layout(&self, mut copy: &[Word]) {
        for chunk in chunk::with_prefixes(self.filled(), Word::get) {
            let own;
            (own, copy) = copy.split_at(chunk.len());
            own[1].set(chunk[1].get());
            own[0].set(chunk[0].get());
            // SAFETY: the counters follow the prefix.
            let unit = unsafe { UnitRef::owning(chunk.as_ptr().add(chunk::PREFIX)) };
            arming::arm_new(unit, &own[chunk::PREFIX..]);
        }
    }
}

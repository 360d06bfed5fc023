//! The memory that holds one thread's counters.

use super::hot::Counter;
use crate::recording::{self, format};
use crate::sys;
use crate::unit::UnitRef;
use std::alloc::Layout;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

/// Entries in a page of a thread's table. Functions past the first page take the slow path.
pub(super) const PAGE_ENTRIES: usize = 1 << u16::BITS;
const PAGES: usize = 64;
const SMALLEST_EXTENT: usize = 128;
const LARGEST_EXTENT: usize = 8192;

/// Maps a unit's index to its counters in this block.
pub(super) type Page = [AtomicPtr<Counter>; PAGE_ENTRIES];

/// The counters of one thread at a time. When its thread ends, the next new thread takes it over
/// with the counts that it has, so memory follows the threads alive at once.
#[repr(align(128))]
pub(crate) struct Block {
    older: AtomicPtr<Block>,
    /// The thread and every [`Hold`]. The block is free at 0.
    holders: AtomicUsize,
    /// The list of listeners that the thread is calling, which must not be freed meanwhile.
    pub(crate) listeners_in_use: AtomicPtr<()>,
    /// Whose counts a recording takes new chunks for.
    owner: AtomicU64,
    pages: [AtomicPtr<Page>; PAGES],
    first_extent: OnceLock<&'static Extent>,
    last_extent: AtomicPtr<Extent>,
    next_extent_length: AtomicUsize,
}

/// A run of chunks, each a header and the counters of one unit.
struct Extent {
    words: &'static [AtomicU64],
    used: AtomicUsize,
    next: OnceLock<&'static Extent>,
}

static NEWEST: AtomicPtr<Block> = AtomicPtr::new(ptr::null_mut());
/// At least the number of free blocks, so that a growing pool of threads need not search.
static MAYBE_FREE: AtomicUsize = AtomicUsize::new(0);

fn follow<T>(link: &AtomicPtr<T>) -> Option<&'static T> {
    // SAFETY: every link in this module is null or points at a leaked, initialised value.
    unsafe { link.load(SeqCst).as_ref() }
}

impl Block {
    pub(crate) fn all() -> impl Iterator<Item = &'static Block> {
        std::iter::successors(follow(&NEWEST), |block| follow(&block.older))
    }

    /// A block that no thread writes to and no scope reads, or `None` without memory.
    pub(super) fn claim() -> Option<&'static Block> {
        let claim = |block: &&Block| {
            block.holders.load(Relaxed) == 0
                && block.holders.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
        };
        if MAYBE_FREE.load(Acquire) > 0
            && let Some(block) = Self::all().find(claim)
        {
            MAYBE_FREE.fetch_sub(1, Relaxed);
            return Some(block);
        }
        let block = sys::leak(Block {
            older: AtomicPtr::default(),
            holders: AtomicUsize::new(1),
            listeners_in_use: AtomicPtr::default(),
            owner: AtomicU64::new(0),
            pages: [const { AtomicPtr::new(ptr::null_mut()) }; PAGES],
            first_extent: OnceLock::new(),
            last_extent: AtomicPtr::default(),
            next_extent_length: AtomicUsize::new(SMALLEST_EXTENT),
        })?;
        let _ = NEWEST.fetch_update(SeqCst, Acquire, |older| {
            block.older.store(older, Relaxed);
            Some(ptr::from_ref(block).cast_mut())
        });
        Some(block)
    }

    pub(super) fn release(&self) {
        MAYBE_FREE.fetch_add(1, Release);
        if self.holders.fetch_sub(1, AcqRel) > 1 {
            MAYBE_FREE.fetch_sub(1, Relaxed);
        }
    }

    /// Keeps other threads from taking the block over. Only its own thread may call this.
    pub(crate) fn hold(&'static self) -> Hold {
        self.holders.fetch_add(1, Relaxed);
        Hold(self)
    }

    /// A page of the table. Only the block's own thread may call this.
    pub(super) fn page(&self, number: usize) -> Option<&'static Page> {
        let link = self.pages.get(number)?;
        if link.load(Relaxed).is_null() {
            link.store(sys::zeroed(Layout::new::<Page>())?.cast().as_ptr(), SeqCst);
        }
        follow(link)
    }

    /// The counter that the block's thread uses for a slot, if it has called that function.
    pub(super) fn counter(&self, unit: UnitRef, slot: u32) -> Option<&'static Counter> {
        assert!(slot < unit.slots);
        let index = unit.index.load(SeqCst) as usize;
        let page = follow(self.pages.get(index / PAGE_ENTRIES)?)?;
        let counters = NonNull::new(page[index % PAGE_ENTRIES].load(SeqCst))?;
        // SAFETY: an entry points at all the counters of its unit, which are never freed.
        Some(unsafe { counters.add(slot as usize).as_ref() })
    }

    /// Makes later hits count for `owner`, in new chunks. `last_index` bounds the table's entries.
    /// Only the block's own thread may call this, before it runs any probe.
    pub(super) fn set_owner(&self, owner: u64, last_index: usize) {
        if self.owner.swap(owner, Relaxed) == owner || follow(&self.last_extent).is_none() {
            return;
        }
        self.close_extent();
        self.next_extent_length.store(SMALLEST_EXTENT, Relaxed);
        for (number, link) in self.pages.iter().enumerate() {
            let used = (last_index + 1).saturating_sub(number * PAGE_ENTRIES).min(PAGE_ENTRIES);
            if let Some(page) = follow(link) {
                page[..used].iter().for_each(|entry| entry.store(ptr::null_mut(), Relaxed));
            }
        }
    }

    /// Makes the next chunk start a new extent.
    pub(crate) fn close_extent(&self) {
        if let Some(last) = follow(&self.last_extent) {
            last.used.store(last.words.len(), Relaxed);
        }
    }

    /// Appends a chunk and returns its counters. Only the block's own thread may call this.
    pub(super) fn add_chunk(&self, unit: UnitRef) -> Option<&'static [Counter]> {
        let length = format::CHUNK_PREFIX + unit.slots as usize;
        let extent = match follow(&self.last_extent) {
            Some(last) if last.used.load(Relaxed) + length <= last.words.len() => last,
            last => self.add_extent(last, length)?,
        };
        let chunk = &extent.words[extent.used.fetch_add(length, Relaxed)..][..length];
        chunk[1].store(unit.0.expose_provenance() as u64, Relaxed);
        chunk[0].store(format::chunk_header(unit.first_slot(), unit.slots), Release);
        Some(&chunk[format::CHUNK_PREFIX..])
    }

    fn add_extent(&self, last: Option<&Extent>, at_least: usize) -> Option<&'static Extent> {
        let length = self.next_extent_length.load(Relaxed);
        self.next_extent_length.store((length + length / 2).min(LARGEST_EXTENT), Relaxed);
        let length = length.max(at_least);
        let recorded = || recording::counter_words(length, self.owner.load(Relaxed));
        let words = recording::IS_ON.then(recorded).flatten().or_else(|| zeroed_words(length))?;
        let extent = sys::leak(Extent { words, used: AtomicUsize::new(0), next: OnceLock::new() })?;
        last.map_or(&self.first_extent, |last| &last.next).get_or_init(|| extent);
        self.last_extent.store(ptr::from_ref(extent).cast_mut(), Release);
        Some(extent)
    }

    /// Each counter as its slot in the process and its value, oldest first. A later call gives
    /// the same slots in the same order, and perhaps more after them.
    pub(crate) fn counters(&self) -> impl Iterator<Item = (usize, u64)> {
        let extents = std::iter::successors(self.first_extent.get(), |extent| extent.next.get());
        // An extent is full for good once it has a successor. Read before that, it must be the
        // last one read, or a chunk added meanwhile would leave a gap.
        let extents = extents.scan(true, |more, extent| {
            let was_more = std::mem::replace(more, extent.next.get().is_some());
            was_more.then_some(extent)
        });
        let count = |counter: &Counter| {
            let inherited = if recording::IS_ON { recording::inherited_count(counter) } else { 0 };
            inherited + (counter.load(Relaxed) & !format::ARMED_BIT)
        };
        extents
            .flat_map(|extent| format::chunks(extent.words, |word| word.load(Acquire)))
            .flat_map(move |(first_slot, counters)| (first_slot..).zip(counters.iter().map(count)))
    }
}

fn zeroed_words(count: usize) -> Option<&'static [AtomicU64]> {
    // Whole cache lines, so that two threads never write to the same one.
    let layout = Layout::array::<AtomicU64>(count).ok()?.align_to(128).ok()?.pad_to_align();
    // SAFETY: the memory is zeroed, large enough, aligned and never freed.
    Some(unsafe { std::slice::from_raw_parts(sys::zeroed(layout)?.cast().as_ptr(), count) })
}

/// A block that stays with its thread, even after the thread has ended.
pub(crate) struct Hold(&'static Block);

impl Deref for Hold {
    type Target = Block;

    fn deref(&self) -> &Block {
        self.0
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.release();
    }
}

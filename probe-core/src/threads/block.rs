//! The memory that holds one thread's counters.

use super::inheritance::Inheritance;
use super::store::StoreOf;
use crate::counting::{Ledger, UnitRef, Word};
use crate::sys;
use std::alloc::Layout;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

/// Entries in a page of a thread's table. Functions past the first page take the slow path.
pub(super) const PAGE_ENTRIES: usize = 1 << u16::BITS;
const PAGES: usize = 64;

/// Maps a unit's index to its counters in this block.
pub(super) type Page = [AtomicPtr<Word>; PAGE_ENTRIES];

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
    /// Whether more threads of that owner may come, which should find the block as it is.
    is_reserved: AtomicBool,
    pages: [AtomicPtr<Page>; PAGES],
    #[cfg(probe_inlinable)]
    pub(super) mirror: super::mirror::Mirror,
    pub(super) ledger: Ledger,
    pub(super) inheritance: Inheritance,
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

    /// A block that no thread writes to and no scope reads, or `None` without memory. One that has
    /// counted for `owner` comes first, because its counters can be used again.
    pub(super) fn claim(owner: u64) -> Option<&'static Block> {
        let claim = |block: &&Block| {
            block.holders.load(Relaxed) == 0
                && block.holders.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
        };
        let own = Self::all().filter(|block| block.owner.load(Relaxed) == owner);
        let unreserved = Self::all().filter(|block| !block.is_reserved.load(Relaxed));
        if MAYBE_FREE.load(Acquire) > 0
            && let Some(block) = own.chain(unreserved).find(claim)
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
            is_reserved: AtomicBool::new(false),
            #[cfg(probe_inlinable)]
            mirror: super::mirror::Mirror::default(),
            ledger: Ledger::new(),
            inheritance: Inheritance::default(),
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
    pub(crate) fn counter(&self, unit: UnitRef, slot: u32) -> Option<&'static Word> {
        assert!(slot < unit.slots);
        let index = unit.index.load(SeqCst) as usize;
        let page = follow(self.pages.get(index / PAGE_ENTRIES)?)?;
        let counters = NonNull::new(page[index % PAGE_ENTRIES].load(SeqCst))?;
        // SAFETY: an entry points at all the counters of its unit, which are never freed.
        Some(unsafe { counters.add(slot as usize).as_ref() })
    }

    /// New counters for `unit`. Only the block's own thread may call this.
    pub(super) fn add(&self, unit: UnitRef) -> Option<&'static [Word]> {
        self.ledger.add(unit, &StoreOf(self.owner.load(Relaxed)))
    }

    /// Makes later hits count for `owner`. `last_index` bounds the table's entries. Only the
    /// block's own thread may call this, before it runs any probe.
    pub(super) fn count_for(&self, owner: u64, reserve: bool, last_index: usize) {
        self.is_reserved.store(reserve, Relaxed);
        if self.owner.swap(owner, Relaxed) == owner || !self.ledger.start_afresh() {
            return;
        }
        for (number, link) in self.pages.iter().enumerate() {
            let used = (last_index + 1).saturating_sub(number * PAGE_ENTRIES).min(PAGE_ENTRIES);
            if let Some(page) = follow(link) {
                #[cfg(probe_inlinable)]
                page[..used].iter().for_each(|entry| self.mirror.hide(entry.load(Relaxed)));
                page[..used].iter().for_each(|entry| entry.store(ptr::null_mut(), Relaxed));
            }
        }
    }

    /// Lets any thread have the blocks of `owner`.
    #[cfg(target_os = "linux")]
    pub(super) fn cancel_reservations(owner: u64) {
        let own = Self::all().filter(|block| block.owner.load(Relaxed) == owner);
        own.for_each(|block| block.is_reserved.store(false, Relaxed));
    }

    /// In a forked child that lacks the block's thread: gives up the counters, which stay the
    /// parent's.
    pub(super) fn leave_to_parent(&self) {
        self.pages.iter().for_each(|link| link.store(ptr::null_mut(), Relaxed));
        #[cfg(probe_inlinable)]
        self.mirror.abandon();
        self.ledger.start_afresh();
        self.ledger.forget_earlier();
        self.inheritance.receive();
    }

    /// Each counter as its slot in the process and its value. A slot may come more than once.
    pub(crate) fn counters(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        self.inheritance.counters().chain(self.ledger.counters())
    }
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

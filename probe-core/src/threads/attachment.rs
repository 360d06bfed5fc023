//! Ties a block to the current thread, and fills its table.

use super::block::{Block, PAGE_ENTRIES, Page};
use super::{exit, look_up, recorded};
use crate::counting::machine::realigned;
use crate::counting::{MAX_SLOTS, UnitRef, Word, arming};
use crate::sys;
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, compiler_fence};

/// Takes the increments of a call that got no counters. Nothing reads it.
static SINK: [Word; MAX_SLOTS] = [const { Word::new() }; MAX_SLOTS];
/// The table of a thread without a block: every look-up misses, so the hot path needs no test.
static EMPTY_PAGE: Page = [const { AtomicPtr::new(ptr::null_mut()) }; PAGE_ENTRIES];
/// How many threads have a block.
static ATTACHED: AtomicUsize = AtomicUsize::new(0);
static LAST_INDEX: AtomicU32 = AtomicU32::new(0);

// None of these has a destructor, so they work throughout a thread's teardown.
thread_local! {
    pub(super) static BLOCK: Cell<Option<&'static Block>> = const { Cell::new(None) };
    pub(super) static BUSY: Cell<bool> = const { Cell::new(false) };
    static AT_EXIT: Cell<Option<fn()>> = const { Cell::new(None) };
    // A pointer, because Rust 1.88 allows no reference to atomics in a constant.
    pub(super) static FIRST_PAGE: Cell<*const Page> = const { Cell::new(&raw const EMPTY_PAGE) };
}

/// This thread's block, or `None` if it cannot have one.
#[inline]
pub(crate) fn block() -> Option<&'static Block> {
    BLOCK.get().or_else(|| exclusively(attach))
}

pub(crate) fn has_block() -> bool {
    BLOCK.get().is_some()
}

/// Whether this thread is in the middle of getting counters.
pub(crate) fn is_busy() -> bool {
    BUSY.get()
}

/// Sets the one function that is called when this thread gives up its block.
pub(crate) fn at_exit(clean_up: fn()) {
    AT_EXIT.set(Some(clean_up));
}

/// In a forked child: forgets the parent's other threads, and returns whether any had a block.
#[cfg(unix)]
pub(crate) fn forget_others() -> bool {
    let own = usize::from(has_block());
    ATTACHED.swap(own, Relaxed) != own
}

/// The slow path of a look-up: a thread's first call of a function.
#[cold]
#[inline(never)]
pub(super) extern "C" fn counters_of(unit: UnitRef) -> *const Word {
    realigned(|| {
        exclusively(|| find_or_add(unit)).unwrap_or_else(|| {
            if !unit.counts_lost.swap(true, Relaxed) && recorded::IS_ON {
                recorded::note_loss();
            }
            SINK.as_ptr()
        })
    })
}

/// Runs `work` unless a signal handler has interrupted such work on this thread.
pub(super) fn exclusively<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    if BUSY.replace(true) {
        return None;
    }
    compiler_fence(SeqCst);
    let result = sys::keeping_errno(work);
    compiler_fence(SeqCst);
    BUSY.set(false);
    result
}

pub(super) fn find_or_add(unit: UnitRef) -> Option<*const Word> {
    // The unit must have registered before a recording starts, and describes it.
    unit.first_slot();
    let block = attach()?;
    let index = index_of(unit);
    let entry = &block.page(index / PAGE_ENTRIES)?[index % PAGE_ENTRIES];
    if entry.load(Relaxed).is_null() {
        if recorded::IS_ON {
            recorded::note_use(unit);
        }
        let counters = block.add(unit)?;
        entry.store(counters.as_ptr().cast_mut(), SeqCst);
        arming::arm_new(unit, counters);
    }
    Some(entry.load(Relaxed))
}

/// Indices go to units as they first run, which keeps the used part of each table small.
fn index_of(unit: UnitRef) -> usize {
    if unit.index.load(SeqCst) == 0 {
        let index = LAST_INDEX.fetch_add(1, Relaxed) + 1;
        let is_ours = unit.index.compare_exchange(0, index, SeqCst, SeqCst).is_ok();
        if is_ours && let Ok(index) = u16::try_from(index) {
            look_up::prepare(unit);
            unit.fast_index.store(index, SeqCst);
        }
    }
    unit.index.load(Relaxed) as usize
}

fn attach() -> Option<&'static Block> {
    if BLOCK.get().is_none() {
        let owner = if recorded::IS_ON { recorded::owner() } else { 0 };
        let block = Block::claim(owner)?;
        let Some(page) = block.page(0).filter(|_| exit::watch()) else {
            block.release();
            return None;
        };
        if recorded::IS_ON {
            block.count_for(owner, recorded::is_shared(owner), LAST_INDEX.load(Relaxed) as usize);
        }
        ATTACHED.fetch_add(1, Relaxed);
        BLOCK.set(Some(block));
        FIRST_PAGE.set(page);
    }
    BLOCK.get()
}

/// Frees the block for another thread. A probe in a later destructor attaches again.
pub(super) fn detach() {
    if let Some(clean_up) = AT_EXIT.take() {
        clean_up();
    }
    FIRST_PAGE.set(&EMPTY_PAGE);
    if let Some(block) = BLOCK.take() {
        #[cfg(probe_inlinable)]
        super::mirror::leave();
        ATTACHED.fetch_sub(1, Relaxed);
        block.release();
    }
}

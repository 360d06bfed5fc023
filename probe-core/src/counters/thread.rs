//! Gives each thread its block, and each of its functions their counters.
//!
//! This runs inside allocators, destructors and signal handlers. It never calls the global
//! allocator and never panics, and it takes a lock only to grow a recording.

use super::arming;
use super::block::{Block, PAGE_ENTRIES, Page};
use super::hot::{self, Counter};
use crate::unit::{MAX_SLOTS, UnitRef};
use crate::{recording, sys, tape};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, compiler_fence};

/// Takes the increments of a call that got no counters. Nothing reads it.
static SINK: [Counter; MAX_SLOTS] = [const { Counter::new(0) }; MAX_SLOTS];
/// The table of a thread without a block: every look-up misses, so the hot path needs no test.
static EMPTY_PAGE: Page = [const { AtomicPtr::new(ptr::null_mut()) }; PAGE_ENTRIES];
static LAST_INDEX: AtomicU32 = AtomicU32::new(0);

// None of these has a destructor, so they work throughout a thread's teardown.
thread_local! {
    // A pointer, because Rust 1.88 allows no reference to atomics in a constant.
    pub(super) static FIRST_PAGE: Cell<*const Page> = const { Cell::new(&raw const EMPTY_PAGE) };
    static BLOCK: Cell<Option<&'static Block>> = const { Cell::new(None) };
    static BUSY: Cell<bool> = const { Cell::new(false) };
}

/// This thread's block, or `None` if it cannot have one.
#[inline]
pub(crate) fn block() -> Option<&'static Block> {
    BLOCK.get().or_else(|| exclusively(attach))
}

/// The slow path of a look-up: a thread's first call of a function.
#[cold]
#[inline(never)]
pub(crate) extern "C" fn counters_of(unit: UnitRef) -> *mut Counter {
    exclusively(|| find_or_add(unit)).unwrap_or_else(|| {
        if !unit.counts_lost.swap(true, Relaxed) && recording::IS_ON {
            recording::note_loss();
        }
        SINK.as_ptr().cast_mut()
    })
}

/// Runs `work` unless a signal handler has interrupted such work on this thread.
fn exclusively<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    if BUSY.replace(true) {
        return None;
    }
    compiler_fence(SeqCst);
    let result = sys::keeping_errno(work);
    compiler_fence(SeqCst);
    BUSY.set(false);
    result
}

fn find_or_add(unit: UnitRef) -> Option<*mut Counter> {
    let block = attach()?;
    let index = index_of(unit);
    let entry = &block.page(index / PAGE_ENTRIES)?[index % PAGE_ENTRIES];
    if entry.load(Relaxed).is_null() {
        // The unit must have registered before a recording describes it.
        unit.first_slot();
        if recording::IS_ON {
            recording::describe_new_units();
        }
        let counters = block.add_chunk(unit)?;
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
            hot::prepare(unit);
            unit.fast_index.store(index, SeqCst);
        }
    }
    unit.index.load(Relaxed) as usize
}

fn attach() -> Option<&'static Block> {
    if BLOCK.get().is_none() {
        let block = Block::claim()?;
        let Some(page) = block.page(0).filter(|_| exit::watch()) else {
            block.release();
            return None;
        };
        if recording::IS_ON {
            block.set_owner(recording::thread_owner(), LAST_INDEX.load(Relaxed) as usize);
        }
        BLOCK.set(Some(block));
        FIRST_PAGE.set(page);
    }
    BLOCK.get()
}

/// Frees the block for another thread. A probe in a later destructor attaches again.
fn detach() {
    tape::writer::release();
    FIRST_PAGE.set(&EMPTY_PAGE);
    if let Some(block) = BLOCK.take() {
        block.release();
    }
}

/// A pthread key's destructor runs after Rust's thread-local ones, and allocates nothing.
#[cfg(unix)]
mod exit {
    use crate::sys::pthread::{Key, pthread_key_create, pthread_setspecific};
    use std::ffi::c_void;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    static KEY: OnceLock<Option<Key>> = OnceLock::new();
    static IS_UNLOADING: AtomicBool = AtomicBool::new(false);

    /// After `dlclose`, a thread that ends must not call into the library. Apple's systems never
    /// unload one that has thread-locals.
    #[cfg(not(target_vendor = "apple"))]
    #[used]
    #[unsafe(link_section = ".fini_array")]
    static UNLOAD: extern "C" fn() = {
        extern "C" fn unload() {
            IS_UNLOADING.store(true, SeqCst);
            if let Some(&Some(key)) = KEY.get() {
                // SAFETY: the key is ours, and `watch` no longer uses it.
                unsafe { crate::sys::pthread::pthread_key_delete(key) };
            }
        }
        unload
    };

    extern "C" fn thread_ends(_: *mut c_void) {
        super::detach();
    }

    pub(super) fn watch() -> bool {
        // Destructors still count, and so do other threads while the process exits.
        if IS_UNLOADING.load(SeqCst) {
            return true;
        }
        let key = KEY.get_or_init(|| {
            let mut key = 0;
            // SAFETY: `key` is valid for the write.
            (unsafe { pthread_key_create(&mut key, thread_ends) } == 0).then_some(key)
        });
        // SAFETY: nothing follows the value, which must not be null. A key just deleted is refused.
        key.is_some_and(|key| unsafe { pthread_setspecific(key, std::ptr::dangling()) } == 0)
            || IS_UNLOADING.load(SeqCst)
    }
}

#[cfg(not(unix))]
mod exit {
    struct Watch;

    impl Drop for Watch {
        fn drop(&mut self) {
            super::detach();
        }
    }

    thread_local!(static WATCH: Watch = const { Watch });

    pub(super) fn watch() -> bool {
        // A thread that attaches after its watch has gone keeps its block for good.
        let _ = WATCH.try_with(|_| ());
        true
    }
}

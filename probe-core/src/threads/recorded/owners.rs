//! Tells whose counts a thread's are, in a program that libtest runs.
//!
//! libtest starts each test from the main thread, on a thread named after it. Where
//! [spawning](super::spawning) can be watched, a thread's origin says what it is. Elsewhere only
//! names are left, and the threads that a test starts have no owner.

use crate::recording::{self, format};
use crate::sys;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "spawning is not watched"))]
pub(super) enum Part {
    /// Nobody saw the thread start, and it has not been asked for its name.
    Unknown,
    /// As far as its name tells.
    Named(u64),
    Harness,
    Test(Test),
    /// Started by a test, or by another of its helpers.
    Helper(Test),
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "spawning is not watched"))]
pub(super) struct Test {
    pub(super) owner: u64,
    pub(super) start: u64,
    /// The contents of its [`format::TEST`].
    pub(super) record: &'static [AtomicU64],
}

thread_local! {
    pub(super) static PART: Cell<Part> = const { Cell::new(Part::Unknown) };
    static HAS_GIVEN_NAME: Cell<bool> = const { Cell::new(false) };
}

/// Whether a thread of unknown origin may be a test's.
pub(super) static GOES_BY_NAMES: AtomicBool = AtomicBool::new(false);
/// Whether a thread's first probe may run inside an allocation. Before Rust 1.93 a new thread
/// allocates before std has set its handle, and asking for the handle then aborts the process.
static MAY_COUNT_EARLY: AtomicBool = AtomicBool::new(false);
/// In a forked child, the owner of every thread.
static SOLE_OWNER: AtomicU64 = AtomicU64::new(NOT_FORKED);
const NOT_FORKED: u64 = u64::MAX;

/// Call it on the main thread, before libtest runs.
pub(super) fn follow_tests(harness_runs_probes: bool) {
    // nextest gives each test a process.
    if sys::with_variable(format::NEXTEST_TEST_VARIABLE, |_| ()).is_none() {
        PART.set(Part::Harness);
        MAY_COUNT_EARLY.store(harness_runs_probes, Relaxed);
        GOES_BY_NAMES.store(!harness_runs_probes, Relaxed);
    }
}

#[cfg(unix)]
pub(super) fn give_process_to(owner: u64) {
    SOLE_OWNER.store(owner, Relaxed);
    PART.set(Part::Named(owner));
}

pub(super) fn of_this_thread() -> u64 {
    if SOLE_OWNER.load(Relaxed) != NOT_FORKED {
        return SOLE_OWNER.load(Relaxed);
    }
    match PART.get() {
        Part::Unknown if GOES_BY_NAMES.load(Relaxed) => {
            let owner = Some(new_owner()).filter(|&owner| give_name(owner)).unwrap_or(0);
            PART.set(Part::Named(owner));
            owner
        }
        Part::Unknown | Part::Harness => 0,
        Part::Named(owner) => owner,
        Part::Test(test) => {
            if !MAY_COUNT_EARLY.load(Relaxed) {
                give_name(test.owner);
            }
            test.owner
        }
        Part::Helper(test) => test.owner | format::HELPERS,
    }
}

pub(super) fn new_owner() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    (LAST.fetch_add(1, Relaxed) + 1) * (format::HELPERS + 1)
}

/// Records the calling thread's name the first time, and returns whether it did.
pub(super) fn give_name(owner: u64) -> bool {
    if HAS_GIVEN_NAME.replace(true) {
        return false;
    }
    let thread = std::panic::catch_unwind(std::thread::current).ok();
    let name = thread.as_ref().and_then(|thread| thread.name());
    name.and_then(|name| recording::note_text(format::THREAD, owner, name.as_bytes())).is_some()
}

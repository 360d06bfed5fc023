//! probe-core's bottom layer compiles without `std` and the layers above it, and counts in a static.

#![no_std]
#![allow(unexpected_cfgs, reason = "probe-core declares them")]

#[allow(dead_code, unused_imports, unused_macros, reason = "the test uses a part of it")]
#[path = "../probe-core/src/counting/mod.rs"]
mod counting;

use core::cell::{Cell, OnceCell};
use core::sync::atomic::Ordering::SeqCst;
use counting::machine::{frame, increment};
use counting::{Extent, Ledger, Storage, Store, Word, arming};

/// Has room for one extent.
struct Static(OnceCell<Extent>);

// SAFETY: only the one test uses it.
unsafe impl Sync for Static {}

static WORDS: [Word; 128] = [const { Word::new() }; 128];
static STORE: Static = Static(OnceCell::new());

impl Store for &'static Static {
    fn words(&self, length: usize) -> Option<&'static [Word]> {
        WORDS.get(..length).filter(|_| self.0.get().is_none())
    }

    fn keep(&self, extent: Extent) -> Option<&'static Extent> {
        Some(self.0.get_or_init(|| extent))
    }
}

#[test]
fn probes_count_in_a_static_and_leave_by_one_hook() {
    static SMALL: Storage<2> = Storage::new("table", &[], counting::no_constructor);
    static LARGE: Storage<125> = Storage::new("table", &[], counting::no_constructor);
    let (unit, ledger, heard) = (SMALL.unit(), Ledger::new(), Cell::new(0));
    unit.number("small");
    let counters = ledger.add(unit, &&STORE).unwrap();
    let frame = frame!(unit, counters.as_ptr());
    // SAFETY: the unit has both slots that the test names.
    let hit = |slot: usize| unsafe { increment!(frame, slot, heard.set(heard.get() + 1)) };

    [0, 1, 1].into_iter().for_each(hit);
    unit.armed(1).store(true, SeqCst);
    arming::arm(&[&counters[1]], || ());
    [0, 1, 1, 1].into_iter().for_each(hit);

    assert!(ledger.counters().eq([(0, 2), (1, 5)]));
    assert_eq!(heard.get(), 3);
    assert!(ledger.add(LARGE.unit(), &&STORE).is_none());
}

//! A block's table again, laid out like the section of units, for the look-ups of optimised coverage.
//!
//! A unit's entry lies at the same distance from it as every other unit's, so no index is loaded.
//! At distance 0, a thread without a mirror reads a word of the unit itself that stays null.

use super::attachment::{self, BLOCK, exclusively, find_or_add};
use crate::counting::section::section;
use crate::counting::unit::Unit;
use crate::counting::{UnitRef, Word};
use crate::sys;
use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, compiler_fence};

/// Where the entry is, in a unit's image. Only a registry would set this field, and there is none.
pub(super) const ENTRY: usize = std::mem::offset_of!(Unit, probes);

/// That of this thread's mirror, or 0.
#[thread_local]
pub(super) static DISTANCE: Cell<usize> = Cell::new(0);

static IS_FORGONE: AtomicBool = AtomicBool::new(false);

/// Call it before a unit outside the section runs. Every look-up then takes the slow path.
pub(crate) fn forgo() {
    IS_FORGONE.store(true, Relaxed);
    DISTANCE.set(0);
}

/// The slow path of a look-up: the first of a unit in this thread's mirror.
pub(super) extern "C" fn counters_of(unit: UnitRef) -> *const Word {
    let show = || {
        let counters = find_or_add(unit)?;
        BLOCK.get()?.mirror.show(unit, counters).map(|()| counters)
    };
    let shown = if IS_FORGONE.load(Relaxed) { None } else { exclusively(show) };
    shown.unwrap_or_else(|| attachment::counters_of(unit))
}

/// Call it once the thread has no block, since a signal handler could else take up the mirror again.
pub(super) fn leave() {
    compiler_fence(SeqCst);
    DISTANCE.set(0);
}

/// Only its block's thread may call these methods.
#[derive(Default)]
pub(super) struct Mirror {
    distance: AtomicUsize,
}

impl Mirror {
    /// Lets this thread find `counters` quickly from now on. It fails without memory.
    fn show(&self, unit: UnitRef, counters: *const Word) -> Option<()> {
        if self.distance.load(Relaxed) == 0 {
            let image =
                sys::zeroed(Layout::from_size_align(section().len(), align_of::<Unit>()).ok()?)?;
            self.distance
                .store(image.expose_provenance().get().wrapping_sub(section().start), Relaxed);
        }
        self.entry(unit.0.addr())?.store(counters.cast_mut(), Relaxed);
        DISTANCE.set(self.distance.load(Relaxed));
        Some(())
    }

    /// Call it as `counters`, which may be null, leave the block's table.
    pub(super) fn hide(&self, counters: *const Word) {
        if !counters.is_null() {
            // SAFETY: a table holds only the counters of chunks.
            let unit = unsafe { UnitRef::owning(counters) };
            self.entry(unit.0.addr()).inspect(|entry| entry.store(ptr::null_mut(), Relaxed));
        }
    }

    pub(super) fn abandon(&self) {
        self.distance.store(0, Relaxed);
    }

    fn entry(&self, unit: usize) -> Option<&AtomicPtr<Word>> {
        let distance = self.distance.load(Relaxed);
        let entry = ptr::with_exposed_provenance((unit + ENTRY).wrapping_add(distance));
        // SAFETY: the image is as long as the section, and is never freed.
        (distance != 0 && section().contains(&unit)).then(|| unsafe { &*entry })
    }
}

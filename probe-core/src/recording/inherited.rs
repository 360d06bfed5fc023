//! Lets a forked child's own tools go on from where they were.
//!
//! The child's recorded counters restart at 0, so that no hit is reported twice. What they held is
//! kept here. The parent saves it before the fork, because afterwards it goes on changing the
//! counters, which the two share until the child has a file of its own.

use super::file::{MAX_SEGMENTS, Words};
use super::format::ARMED_BIT;
use crate::sys;
use crate::unit::UnitRef;
use probe_model::table;
use std::alloc::Layout;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Private memory beside one segment of the file, with an entry for each word.
struct Shadow {
    segment: Words,
    entries: &'static [Entry],
}

struct Entry {
    before_fork: AtomicU64,
    inherited: AtomicU64,
}

static SHADOWS: [OnceLock<Shadow>; MAX_SEGMENTS] = [const { OnceLock::new() }; MAX_SEGMENTS];
/// Whether a probe has run that the program's own tools can see. If not, forks save nothing.
static IS_NEEDED: AtomicBool = AtomicBool::new(false);

pub(super) fn note_use(unit: UnitRef) {
    if !table::is_spliced(unit.table) {
        IS_NEEDED.store(true, Relaxed);
    }
}

/// In the parent, just before a fork. Returns `None` without memory.
pub(super) fn save(segments: &[Words]) -> Option<()> {
    let needed = if IS_NEEDED.load(Relaxed) { segments } else { &[] };
    for (&segment, place) in needed.iter().zip(&SHADOWS) {
        if place.get().is_none() {
            let start = sys::zeroed(Layout::array::<Entry>(segment.len()).ok()?)?;
            // SAFETY: the memory is zeroed, large enough, aligned and never freed.
            let entries =
                unsafe { std::slice::from_raw_parts(start.cast().as_ptr(), segment.len()) };
            let _ = place.set(Shadow { segment, entries });
        }
        for (entry, word) in place.get()?.entries.iter().zip(segment) {
            entry.before_fork.store(word.load(Relaxed), Relaxed);
        }
    }
    Some(())
}

/// In the child: sets the count to 0, and arms the counter if it was armed at the fork.
pub(super) fn restart(counter: &AtomicU64) {
    let Some(entry) = entry_of(counter) else { return counter.store(0, Relaxed) };
    let before_fork = entry.before_fork.load(Relaxed);
    entry.inherited.fetch_add(before_fork & !ARMED_BIT, Relaxed);
    counter.store(before_fork & ARMED_BIT, Relaxed);
}

/// What the ancestors of this process had counted in `counter`.
pub(crate) fn inherited_count(counter: &AtomicU64) -> u64 {
    entry_of(counter).map_or(0, |entry| entry.inherited.load(Relaxed))
}

fn entry_of(counter: &AtomicU64) -> Option<&'static Entry> {
    let address = std::ptr::from_ref(counter).addr();
    SHADOWS.iter().map_while(OnceLock::get).find_map(|shadow| {
        let offset = address.checked_sub(shadow.segment.as_ptr().addr())?;
        shadow.entries.get(offset / size_of::<AtomicU64>())
    })
}

//! Where a thread's counters lie: in the recording if there is one, and else in memory.

use super::recorded;
use crate::counting::{Extent, Store, Word};
use crate::sys;

/// Takes memory for the counts of one owner.
pub(super) struct StoreOf(pub(super) u64);

impl Store for StoreOf {
    fn words(&self, length: usize) -> Option<&'static [Word]> {
        let recorded = recorded::IS_ON.then(|| recorded::counter_words(length, self.0)).flatten();
        // SAFETY: a zeroed word is valid.
        recorded.or_else(|| unsafe { sys::zeroed_slice(length) })
    }

    fn keep(&self, extent: Extent) -> Option<&'static Extent> {
        sys::leak(extent)
    }
}

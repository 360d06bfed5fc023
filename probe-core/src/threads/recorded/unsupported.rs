//! Stands in where there is no recording.

use crate::counting::{UnitRef, Word};

pub(crate) use crate::recording::IS_ON;

const _: () = assert!(!IS_ON, "`cargo probe` records only on Unix and Windows");

pub(super) fn counter_words(_: usize, _: u64) -> Option<&'static [Word]> {
    None
}

pub(super) fn note_use(_: UnitRef) {}

pub(super) fn note_loss() {}

pub(super) fn owner() -> u64 {
    0
}

pub(super) fn is_shared(_: u64) -> bool {
    false
}

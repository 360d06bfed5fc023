//! Keeps the counters in a file, for `cargo probe`.
//!
//! The file is mapped into memory and the probes increment it directly, so there is nothing to
//! write at exit, and counts survive an abort or a SIGKILL. The folder is fixed when probe-core is
//! compiled: a child process records even with a cleared environment, and an ordinary build has no
//! recording in it. As in all counting, the global allocator is never called.

pub mod format;

#[cfg(unix)]
mod file;
#[cfg(unix)]
mod inherited;
#[cfg(unix)]
pub(crate) mod listing;
#[cfg(unix)]
mod maps;
#[cfg(unix)]
mod output;
#[cfg(unix)]
mod process;
#[cfg(unix)]
mod seal;

#[cfg(unix)]
pub(crate) use inherited::inherited_count;
#[cfg(unix)]
pub(crate) use process::{counter_words, note_loss, note_use, thread_owner};

const FOLDER: Option<&str> = option_env!("PROBE_RECORD_DIR");

pub(crate) const IS_ON: bool = FOLDER.is_some();

#[cfg(not(unix))]
mod unsupported {
    const _: () = assert!(!super::IS_ON, "`cargo probe` records only on Unix");

    pub(crate) fn counter_words(
        _: usize,
        _: u64,
    ) -> Option<&'static [std::sync::atomic::AtomicU64]> {
        None
    }

    pub(crate) fn inherited_count(_: &std::sync::atomic::AtomicU64) -> u64 {
        0
    }

    pub(crate) fn note_use(_: crate::unit::UnitRef) {}

    pub(crate) fn note_loss() {}

    pub(crate) fn thread_owner() -> u64 {
        0
    }
}
#[cfg(not(unix))]
pub(crate) use unsupported::*;

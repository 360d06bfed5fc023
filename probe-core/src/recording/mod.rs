//! Keeps the counters in a file, for `cargo probe`.
//!
//! The file is mapped into memory and the probes increment it directly, so there is nothing to
//! write at exit, and counts survive an abort or a SIGKILL. The folder is compiled into each
//! unit's constructor, so a child process records even with a cleared environment. An ordinary build
//! has no recording in it. As in all counting, the global allocator is never called.

pub mod format;

#[cfg(any(unix, windows))]
mod file;
#[cfg(any(unix, windows))]
pub(crate) mod listing;
#[cfg(any(unix, windows))]
mod maps;
#[cfg(any(unix, windows))]
mod output;
#[cfg(probe_recording)]
pub(crate) mod pick;
#[cfg(any(unix, windows))]
mod process;
#[cfg(any(unix, windows))]
mod seal;

#[cfg(any(unix, windows))]
pub(crate) use maps::Naming;
#[cfg(unix)]
pub(crate) use process::forked::Frozen;
#[cfg(any(unix, windows))]
pub(crate) use process::{counter_words, describe_new_units, note, note_loss, note_text};

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

pub(crate) const IS_ON: bool = cfg!(probe_recording);

/// The parts of the folder's name. A lock could be held by the code that a signal interrupts.
static FOLDER: (AtomicPtr<u8>, AtomicUsize) =
    (AtomicPtr::new(std::ptr::null_mut()), AtomicUsize::new(0));

/// The first caller chooses. An empty `folder` says nothing.
pub(crate) fn record_in(folder: &'static str) {
    let start = folder.as_ptr().cast_mut();
    if !folder.is_empty()
        && FOLDER.0.compare_exchange(std::ptr::null_mut(), start, Relaxed, Relaxed).is_ok()
    {
        FOLDER.1.store(folder.len(), Release);
    }
}

/// Where this process records.
#[cfg(any(unix, windows))]
fn folder() -> Option<&'static str> {
    use crate::sys::{self, StackText};
    static GIVEN: std::sync::OnceLock<Option<StackText>> = std::sync::OnceLock::new();
    let read = |value: &[u8]| {
        let mut given = StackText::EMPTY;
        given.set(format_args!("{}", str::from_utf8(value).ok()?)).ok()?;
        Some(given)
    };
    let usual = compiled_folder()?;
    // Nobody reads what a mutant counts.
    #[cfg(probe_recording)]
    if pick::get().is_some() {
        return None;
    }
    let given = GIVEN.get_or_init(|| sys::with_variable(format::COMPILER_VARIABLE, read)?);
    Some(given.as_ref().map_or(usual, StackText::as_str)).filter(|folder| !folder.is_empty())
}

/// The folder that the units name.
#[cfg(any(unix, windows))]
fn compiled_folder() -> Option<&'static str> {
    let length = Some(FOLDER.1.load(std::sync::atomic::Ordering::Acquire)).filter(|&it| it > 0)?;
    // SAFETY: these are the parts of a static text. A library that holds one is never unloaded,
    // or takes this copy of probe-core with it.
    Some(unsafe {
        str::from_utf8_unchecked(std::slice::from_raw_parts(FOLDER.0.load(Relaxed), length))
    })
}

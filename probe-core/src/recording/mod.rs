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
pub(crate) use maps::Naming;
#[cfg(unix)]
pub(crate) use process::{Frozen, counter_words, describe_new_units, note, note_loss, note_text};

const FOLDER: Option<&str> = option_env!("PROBE_RECORD_DIR");

pub(crate) const IS_ON: bool = FOLDER.is_some();

/// Where this process records.
#[cfg(unix)]
fn folder() -> Option<&'static str> {
    use crate::sys::{self, StackText};
    static GIVEN: std::sync::OnceLock<Option<StackText>> = std::sync::OnceLock::new();
    let read = |value: &[u8]| {
        let mut given = StackText::EMPTY;
        given.set(format_args!("{}", str::from_utf8(value).ok()?)).ok()?;
        Some(given)
    };
    let usual = FOLDER?;
    let given = GIVEN.get_or_init(|| sys::with_variable(format::COMPILER_VARIABLE, read)?);
    Some(given.as_ref().map_or(usual, StackText::as_str)).filter(|folder| !folder.is_empty())
}

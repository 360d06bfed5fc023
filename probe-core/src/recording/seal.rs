//! Tells the command that this process has lost counts, without a working recording.

use super::format::{COMMON_SEAL, RUN_VARIABLE};
use crate::sys::{self, StackText};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Write};
use std::sync::OnceLock;

/// The seal of this process's run, so that a process that outlives its run spoils no later one.
static OWN: OnceLock<StackText> = OnceLock::new();

/// Call it when the recording starts.
pub(super) fn find(folder: &str) {
    sys::with_variable(RUN_VARIABLE, |path| {
        // Under nested commands, the variable may name a run in another folder.
        let name = str::from_utf8(path)
            .ok()?
            .strip_prefix(folder)?
            .strip_prefix(std::path::is_separator)?;
        let mut own = StackText::EMPTY;
        own.set(format_args!("{folder}/{name}\0")).ok()?;
        OWN.set(own).ok()
    });
}

/// It takes no lock, because it may run in a signal handler.
pub(super) fn break_it(folder: &str, error: &io::Error) {
    let mut common = StackText::EMPTY;
    let noted = match OWN.get() {
        Some(own) => sys::empty_file(own.as_str()),
        None => common.set(format_args!("{folder}/{COMMON_SEAL}\0")).and_then(sys::empty_file),
    };
    // A missing seal tells of the loss as well. A test may check stderr, so that is the last resort.
    if noted.is_err_and(|error| !matches!(error.kind(), NotFound | NotADirectory)) {
        let why = error.kind();
        let _ = writeln!(io::stderr(), "probe: counts are not recorded in {folder}: {why}");
    }
}

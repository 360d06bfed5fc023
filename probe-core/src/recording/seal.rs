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
        let name = str::from_utf8(path).ok()?.strip_prefix(folder)?.strip_prefix('/')?;
        OWN.set(path_of(folder, name).ok()?).ok()
    });
}

/// It takes no lock, because it may run in a signal handler.
pub(super) fn break_it(folder: &str, error: &io::Error) {
    let path = OWN.get().cloned().map_or_else(|| path_of(folder, COMMON_SEAL), Ok);
    let noted = path.and_then(|path| sys::empty_file(&path));
    // A missing seal tells of the loss as well. A test may check stderr, so that is the last resort.
    if noted.is_err_and(|error| !matches!(error.kind(), NotFound | NotADirectory)) {
        let why = error.kind();
        let _ = writeln!(io::stderr(), "probe: counts are not recorded in {folder}: {why}");
    }
}

fn path_of(folder: &str, name: &str) -> io::Result<StackText> {
    StackText::format(format_args!("{folder}/{name}\0"))
}

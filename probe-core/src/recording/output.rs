//! Writes the files of a recording without putting the program at risk.

use crate::sys::{self, StackText};
use std::fs::File;
use std::io::{self, Write};

/// A file that grows at its end, and never past `RLIMIT_FSIZE`: that would kill the process.
pub(super) struct Output {
    pub(super) file: File,
    room: u64,
}

impl Output {
    /// `file` has `size` bytes so far.
    pub(super) fn new(file: File, size: usize) -> Self {
        Self { file, room: sys::file_size_limit().saturating_sub(size as u64) }
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        self.file.write_all(bytes)
    }

    /// Real zeros, because writing to a hole of a mapped file on a full disk kills the process.
    pub(super) fn append_zeros(&mut self, size: usize) -> io::Result<()> {
        static ZEROS: [u8; 4096] = [0; 4096];
        (0..size / ZEROS.len()).try_for_each(|_| self.append(&ZEROS))
    }
}

/// A name that no other process has, nor another copy of probe-core in this one.
pub(super) fn unique_name() -> u128 {
    u128::from(sys::now()) << 32 | u128::from(std::process::id())
}

/// Gives a file its name only once `fill` has written it.
pub(super) fn create_whole<T>(
    path: &str,
    fill: impl FnOnce(Output) -> io::Result<T>,
) -> io::Result<T> {
    let mut draft = StackText::EMPTY;
    let draft = draft.set(format_args!("{path}.{}.draft", unique_name()))?;
    let file = sys::create_new(draft)?;
    let filled = fill(Output::new(file, 0))?;
    sys::publish(draft, path).map(|()| filled)
}

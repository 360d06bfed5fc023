//! Leaves a dump among the run's recordings when a WASI program exits.
//!
//! The file is made empty at the start, so that a program that traps is known to have lost its counts.

use crate::format::EXTENSION;
use core::ffi::c_int;
use core::hash::BuildHasher;
use std::fs::File;
use std::hash::RandomState;
use std::io::{self, Cursor, Write};
use std::sync::OnceLock;

/// The folder, and the name of the file in it.
static PLACE: OnceLock<(&'static str, u64)> = OnceLock::new();

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

/// The first caller chooses. An empty `folder` says nothing.
pub(super) fn record_in(folder: &'static str) {
    if !folder.is_empty() && PLACE.set((folder, RandomState::new().hash_one(()))).is_ok() {
        // Nothing else can tell the command, which reports that no program has left counts.
        let _ = create().map(|_| atexit(save));
    }
}

/// It does not allocate, which the program could notice.
fn create() -> io::Result<File> {
    let (folder, name) = PLACE.get().ok_or(io::ErrorKind::NotFound)?;
    let mut path = Cursor::new([0; 1024]);
    write!(path, "{folder}/{name:016x}.{EXTENSION}")?;
    File::create(str::from_utf8(&path.get_ref()[..path.position() as usize]).unwrap_or_default())
}

extern "C" fn save() {
    let Ok(mut file) = create() else { return };
    // A `BufWriter` would add to the counts of the program's allocator.
    let (mut buffer, mut length) = ([0; 4096], 0);
    // The reader refuses a dump with a gap.
    super::write_counts(|bytes| {
        for &byte in bytes {
            buffer[length] = byte;
            length = (length + 1) % buffer.len();
            if length == 0 {
                _ = file.write_all(&buffer);
            }
        }
    });
    _ = file.write_all(&buffer[..length]);
}

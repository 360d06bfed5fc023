//! The processes of one test, which on Windows are the descendants of its first.

use crate::recording::compiled_folder;
use crate::recording::format::{OUT_OF_STEPS, PICK_LINK};
use crate::sys::{self, StackText};
use std::fs::File;
use std::io::{Read, Seek};

/// The id of the first, and the file of their pick.
fn first_process(folder: &str) -> Option<(u32, File)> {
    sys::lineage().find_map(|id| {
        let mut path = StackText::EMPTY;
        let path = path.set(format_args!("{folder}/{PICK_LINK}{id}")).ok()?;
        Some((id, sys::open_to_append(path).ok()?))
    })
}

/// Reads their pick from `folder`, and returns its length.
pub(super) fn read_pick(folder: &str, pick: &mut [u8]) -> Option<usize> {
    let (_, mut file) = first_process(folder)?;
    file.rewind().and_then(|()| file.read(pick)).ok()
}

/// The command ends the others once the first has ended.
pub(super) fn end() -> ! {
    let code = 128 + OUT_OF_STEPS as u32;
    compiled_folder().and_then(first_process).inspect(|&(id, _)| sys::end_process(id, code));
    sys::end_at_once(code)
}

//! Parts a forked child's recording from its parent's.

use super::{RECORDING, Recording, State, new_file};
use crate::counting::Extent;
use crate::recording::{format, seal};
use crate::sys::Held;
use std::io;

/// Keeps every other thread from changing the recording.
pub(crate) struct Frozen(Option<Held<'static, State>>);

impl Frozen {
    pub(crate) fn new() -> Self {
        Self(RECORDING.hold())
    }

    /// In a forked child: goes on in a new file, with only these of the recording's extents.
    /// Returns whether they have moved there, and count from 0.
    pub(crate) fn part_from_parent(
        mut self,
        owner: u64,
        extents: impl Iterator<Item = &'static Extent> + Clone,
    ) -> bool {
        let Some(state) = self.0.as_deref_mut() else { return false };
        let Some(Ok(recording)) = state else { return false };
        let Err(error) = recording.fork(owner, extents) else { return true };
        recording.file.note_loss();
        seal::break_it(recording.file.folder, &error);
        // The free part of the file may be the parent's.
        *state = Some(Err(()));
        false
    }
}

impl Recording {
    fn fork(
        &mut self,
        owner: u64,
        extents: impl Iterator<Item = &'static Extent> + Clone,
    ) -> io::Result<()> {
        // After a loss, some extents may lie among other memory.
        if self.file.has_lost() {
            return Err(io::ErrorKind::Other.into());
        }
        let parent = self.file.name;
        self.file = new_file(self.file.folder)?;
        self.file.append(format::FORK, owner, [(parent >> 64) as u64, parent as u64, self.maps])?;
        // SAFETY: the parent's file gave out the extents, and the child has forgotten all others.
        unsafe { self.file.take_over(owner, extents) }
    }
}

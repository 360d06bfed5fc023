//! Moves a forked child's counters into a file of its own.

use super::{CountsFile, WORD};
use crate::counting::Extent;
use crate::recording::format::{self, RECORD_HEADER};
use crate::sys;
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

impl CountsFile {
    pub(in crate::recording) fn has_lost(&self) -> bool {
        self.header[format::LOST_WORD].load(Relaxed) != 0
    }

    /// In a forked child: moves extents into this file, without their counts. They keep their
    /// addresses, which running functions hold.
    ///
    /// # Safety
    ///
    /// The extents must be records of the parent's file, in order, and nothing else on their pages
    /// may be used again.
    pub(in crate::recording) unsafe fn take_over(
        &mut self,
        owner: u64,
        mut extents: impl Iterator<Item = &'static Extent> + Clone,
    ) -> io::Result<()> {
        while let Some(first) = extents.clone().next() {
            // Extents that share a page move together.
            let mut pages = pages_of(first);
            let joins = |next: &Range<usize>| {
                pages.contains(&next.start).then(|| pages.end = next.end).is_some()
            };
            let count = extents.clone().map(pages_of).take_while(joins).count();
            let offset = self.size;
            let file = self.grow(pages.len())?;
            let copy = self.free;
            for extent in extents.by_ref().take(count) {
                let (record, placed) = (record_of(extent), copy.len() - self.free.len());
                self.pad((record.start - pages.start) / WORD - placed);
                extent.copy_layout(self.append_counters(owner, extent.words.len())?);
            }
            self.pad(self.free.len());
            // SAFETY: the caller vouches for the pages.
            unsafe { sys::map_shared_at(&file, offset, pages.len(), Some(pages.start)) }?;
        }
        Ok(())
    }
}

/// The addresses of the record that holds `extent`.
fn record_of(extent: &Extent) -> Range<usize> {
    let Range { start, end } = extent.words.as_ptr_range();
    start.addr() - RECORD_HEADER * WORD..end.addr()
}

fn pages_of(extent: &Extent) -> Range<usize> {
    let (Range { start, end }, page) = (record_of(extent), sys::page_size());
    start - start % page..end.next_multiple_of(page)
}

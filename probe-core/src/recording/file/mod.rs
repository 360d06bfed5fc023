//! One process's file of counters.

#[cfg(unix)]
mod forked;

use super::format::{self, ALIGNMENT, RECORD_HEADER};
use super::output::{Output, create_whole, unique_name};
use crate::counting::Word;
use crate::sys::{self, StackText};
use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

pub(super) type Words = &'static [AtomicU64];

const WORD: usize = size_of::<AtomicU64>();

/// The file grows by segments, each mapped on its own. It is open only while it grows, because the
/// program may count on the numbers of its descriptors, or close them all.
pub(super) struct CountsFile {
    pub(super) folder: &'static str,
    pub(super) name: u128,
    header: Words,
    size: usize,
    /// The part of the last segment that no record has.
    free: Words,
}

impl CountsFile {
    pub(super) fn create(folder: &'static str) -> io::Result<Self> {
        let (name, size, mut path) = (unique_name(), sys::page_size(), StackText::EMPTY);
        create_whole(path.set(format_args!("{folder}/{name}.counts"))?, |mut output| {
            output.append_zeros(size)?;
            let (header, free) = sys::map_shared(&output.file, 0, size)?.split_at(ALIGNMENT);
            header[0].store(format::MAGIC, Relaxed);
            header[1].store(format::VERSION, Relaxed);
            header[format::LENGTH_WORD].store(size as u64, Relaxed);
            Ok(Self { folder, name, header, size, free })
        })
    }

    /// Appends a record of at least `length` zeroed words, and returns them.
    pub(super) fn append_counters(
        &mut self,
        owner: u64,
        length: usize,
    ) -> io::Result<&'static [Word]> {
        let record = self.reserve(length)?;
        // SAFETY: nothing keeps the record.
        Ok(unsafe { Word::take_over(publish(record, format::COUNTERS, owner)) })
    }

    /// Appends a record, and returns its contents.
    pub(super) fn append(
        &mut self,
        kind: u64,
        owner: u64,
        words: impl IntoIterator<Item = u64, IntoIter: ExactSizeIterator>,
    ) -> io::Result<Words> {
        let words = words.into_iter();
        let record = self.reserve(words.len())?;
        record[RECORD_HEADER..].iter().zip(words).for_each(|(to, word)| to.store(word, Relaxed));
        Ok(publish(record, kind, owner))
    }

    pub(super) fn append_text(&mut self, kind: u64, owner: u64, text: &[u8]) -> io::Result<()> {
        let words = text.chunks(WORD).map(|bytes| {
            let mut padded = [0; WORD];
            padded[..bytes.len()].copy_from_slice(bytes);
            u64::from_ne_bytes(padded)
        });
        self.append(kind, owner, words).map(drop)
    }

    pub(super) fn note_loss(&self) {
        self.header[format::LOST_WORD].store(1, Relaxed);
    }

    fn reserve(&mut self, length: usize) -> io::Result<Words> {
        let length = (RECORD_HEADER + length).next_multiple_of(ALIGNMENT);
        if self.free.len() < length {
            self.grow((length * WORD).max(self.size / 2).next_multiple_of(sys::page_size()))?;
        }
        let record;
        (record, self.free) = self.free.split_at(length);
        Ok(record)
    }

    fn pad(&mut self, length: usize) {
        let padding;
        (padding, self.free) = self.free.split_at(length);
        if length > 0 {
            publish(padding, format::PADDING, 0);
        }
    }

    /// Adds a segment of whole pages, which becomes the free part.
    fn grow(&mut self, size: usize) -> io::Result<File> {
        let mut path = StackText::EMPTY;
        let path = path.set(format_args!("{}/{}.counts", self.folder, self.name))?;
        let file = sys::open_to_append(path)?;
        if file.metadata()?.len() != self.size as u64 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let mut output = Output::new(file, self.size);
        output.append_zeros(size)?;
        let segment = sys::map_shared(&output.file, self.size, size)?;
        self.pad(self.free.len());
        (self.free, self.size) = (segment, self.size + size);
        self.header[format::LENGTH_WORD].store(self.size as u64, Relaxed);
        Ok(output.file)
    }
}

/// The kind is written last, so a process killed meanwhile leaves no half record.
fn publish(record: Words, kind: u64, owner: u64) -> Words {
    record[1].store(owner, Relaxed);
    record[0].store(kind << 32 | record.len() as u64, Release);
    &record[RECORD_HEADER..]
}

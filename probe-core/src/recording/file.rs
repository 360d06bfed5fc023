//! One process's file of counters.

use super::format::{self, ALIGNMENT, RECORD_HEADER};
use super::inherited;
use super::output::{Output, create_whole, unique_name};
use crate::sys::{self, StackText};
use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

pub(super) type Words = &'static [AtomicU64];

/// Segments grow by half, so this many are never reached.
pub(super) const MAX_SEGMENTS: usize = 64;

/// The file grows by segments, each mapped on its own. It is open only while it grows, because the
/// program may count on the numbers of its descriptors, or close them all.
pub(super) struct CountsFile {
    path: StackText,
    segments: [Words; MAX_SEGMENTS],
    count: usize,
    /// The part of the last segment that no record has.
    free: Words,
}

impl CountsFile {
    pub(super) fn create(folder: &str) -> io::Result<Self> {
        let path = new_path(folder)?;
        let mut file = Self { path, segments: [&[]; MAX_SEGMENTS], count: 0, free: &[] };
        create_whole(file.path.clone().as_str(), |mut output| {
            output.append_zeros(sys::page_size())?;
            file.push(sys::map_shared(&output.file, 0, sys::page_size(), None)?);
            let header;
            (header, file.free) = file.free.split_at(ALIGNMENT);
            header[0].store(format::MAGIC, Relaxed);
            header[1].store(format::VERSION, Relaxed);
            Ok(())
        })?;
        Ok(file)
    }

    /// Appends a record and returns its contents: at least `length` zeroed words.
    pub(super) fn append(&mut self, kind: u64, owner: u64, length: usize) -> io::Result<Words> {
        let record = self.reserve(length)?;
        Ok(publish(record, kind, owner))
    }

    pub(super) fn append_text(&mut self, kind: u64, owner: u64, text: &[u8]) -> io::Result<()> {
        let record = self.reserve(text.len().div_ceil(8))?;
        for (word, bytes) in record[RECORD_HEADER..].iter().zip(text.chunks(8)) {
            let mut padded = [0; 8];
            padded[..bytes.len()].copy_from_slice(bytes);
            word.store(u64::from_ne_bytes(padded), Relaxed);
        }
        publish(record, kind, owner);
        Ok(())
    }

    pub(super) fn segments(&self) -> &[Words] {
        &self.segments[..self.count]
    }

    pub(super) fn note_loss(&self) {
        self.segments[0][format::LOST_WORD].store(1, Relaxed);
    }

    /// Moves a forked child's counters to a file of its own and zeroes them. They keep their
    /// addresses, which running functions hold.
    pub(super) fn part_from_parent(&mut self, folder: &str) -> io::Result<()> {
        self.path = new_path(folder)?;
        let path = self.path.clone();
        create_whole(path.as_str(), |mut output| {
            let mut offset = 0;
            for &segment in self.segments() {
                let mut buffer = [0; 4096];
                for words in segment.chunks(buffer.len() / 8) {
                    for (bytes, word) in buffer.chunks_mut(8).zip(words) {
                        bytes.copy_from_slice(&word.load(Relaxed).to_ne_bytes());
                    }
                    output.append(&buffer[..size_of_val(words)])?;
                }
                sys::map_shared(&output.file, offset, size_of_val(segment), Some(segment))?;
                offset += size_of_val(segment);
            }
            // The parent has gone on writing while its file was copied.
            self.segments[0][format::LENGTH_WORD].store(offset as u64, Relaxed);
            self.free.iter().for_each(|word| word.store(0, Relaxed));
            self.restart_counters();
            Ok(())
        })
    }

    fn restart_counters(&self) {
        let read: fn(&AtomicU64) -> u64 = |word| word.load(Relaxed);
        for (number, segment) in self.segments.iter().enumerate() {
            let records =
                format::records(&segment[if number == 0 { ALIGNMENT } else { 0 }..], read);
            for (_, _, contents) in records.flatten().filter(|(kind, ..)| *kind == format::COUNTERS)
            {
                let counters = format::chunks(contents, read).flat_map(|(_, counters)| counters);
                counters.for_each(inherited::restart);
            }
        }
    }

    fn reserve(&mut self, length: usize) -> io::Result<Words> {
        let length = (RECORD_HEADER + length).next_multiple_of(ALIGNMENT);
        if self.free.len() < length {
            self.grow(length * 8)?;
        }
        let record;
        (record, self.free) = self.free.split_at(length);
        Ok(record)
    }

    fn grow(&mut self, at_least: usize) -> io::Result<()> {
        let old_size = self.size();
        let file = File::options().read(true).append(true).open(self.path.as_str())?;
        if self.count == MAX_SEGMENTS || file.metadata()?.len() != old_size as u64 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let size = at_least.max(old_size / 2).next_multiple_of(sys::page_size());
        let mut output = Output::new(file, old_size);
        output.append_zeros(size)?;
        let segment = sys::map_shared(&output.file, old_size, size, None)?;
        if !self.free.is_empty() {
            publish(self.free, format::PADDING, 0);
        }
        self.push(segment);
        Ok(())
    }

    fn push(&mut self, segment: Words) {
        self.segments[self.count] = segment;
        self.count += 1;
        self.free = segment;
        self.segments[0][format::LENGTH_WORD].store(self.size() as u64, Relaxed);
    }

    fn size(&self) -> usize {
        self.segments.iter().map(|segment| size_of_val(*segment)).sum()
    }
}

/// The kind is written last, so a process killed meanwhile leaves no half record.
fn publish(record: Words, kind: u64, owner: u64) -> Words {
    record[1].store(owner, Relaxed);
    record[0].store(kind << 32 | record.len() as u64, Release);
    &record[RECORD_HEADER..]
}

fn new_path(folder: &str) -> io::Result<StackText> {
    StackText::format(format_args!("{folder}/{}.counts", unique_name()))
}

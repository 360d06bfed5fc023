//! One thread's stored zones and notes, within the limit that all threads share.

use super::NONE;
use super::buffer::Buffer;
use crate::profiler::Ending;
use crate::profiler::zone::Packed;
use crate::threads::Thread;
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Threads take room in batches, so that they do not contend.
const LARGEST_BATCH: usize = 1024;
/// What a thread reserves ahead, so that one which then waits keeps its outermost zones.
const ADVANCE: usize = 32;
const NOTE_BYTES: usize = 120;

#[derive(Clone, Default)]
pub(crate) struct Store {
    /// False in aggregate mode.
    pub(crate) is_wanted: bool,
    pub(crate) zones: Buffer<Packed>,
    pub(crate) dropped_notes: u64,
    notes: Buffer<StoredNote>,
    text: Buffer<u8>,
    /// Each thread that has used the store, and its first zone.
    owners: Buffer<(Thread, usize)>,
    room: usize,
    /// `None` once it is used up.
    shared_room: Option<Arc<AtomicUsize>>,
}

#[derive(Clone, Copy)]
struct StoredNote {
    zone: u32,
    probe: u32,
    text: (usize, usize),
}

impl Store {
    pub(super) fn new(shared_room: Option<Arc<AtomicUsize>>) -> Self {
        Self { is_wanted: shared_room.is_some(), shared_room, ..Self::default() }
    }

    pub(super) fn owner(&self) -> Option<u32> {
        self.owners.last().map(|(thread, _)| thread.number)
    }

    pub(super) fn hand_to(&mut self, thread: Thread) {
        if self.owners.last().is_some_and(|&(_, first)| first == self.zones.len()) {
            self.owners.pop();
        }
        self.owners.push((thread, self.zones.len()));
    }

    /// The new zone's index, or `NONE` without room.
    #[inline]
    pub(super) fn open(&mut self, probe: u32, now: u64, is_resumed: bool) -> u32 {
        if !self.take_room() {
            return NONE;
        }
        self.zones.push(Packed::open(probe, now, is_resumed));
        self.zones.len() as u32 - 1
    }

    #[inline]
    pub(super) fn close(&mut self, zone: u32, now: u64, ending: Ending) {
        if let Some([zone, inside @ ..]) = self.zones.get_mut(zone as usize..) {
            zone.close(now, ending, inside.len());
        }
    }

    pub(super) fn note(&mut self, zone: u32, probe: u32, text: &[u8]) {
        if zone == NONE || !self.take_room() {
            self.dropped_notes += 1;
            return;
        }
        self.notes.push(StoredNote { zone, probe, text: (self.text.len(), text.len()) });
        self.text.extend_from_slice(text);
    }

    /// Reserves room for `zones` that are still on tapes, and returns how much all threads have left.
    pub(super) fn reserve(&mut self, zones: usize) -> usize {
        let Some(shared) = &self.shared_room else { return 0 };
        let taken =
            |left: usize| (zones + ADVANCE.min(left / 64)).saturating_sub(self.room).min(left);
        let (Ok(left) | Err(left)) =
            shared.fetch_update(Relaxed, Relaxed, |left| Some(left - taken(left)));
        let taken = taken(left);
        self.room += taken;
        left - taken
    }

    #[inline]
    fn take_room(&mut self) -> bool {
        if self.room == 0 && self.shared_room.is_some() {
            self.take_batch();
        }
        self.room.checked_sub(1).map(|left| self.room = left).is_some()
    }

    /// Batches start small and end small, so that little room is left with idle threads.
    #[cold]
    #[inline(never)]
    fn take_batch(&mut self) {
        let batch = |left: usize| (left / 64).min(self.zones.len() / 8).clamp(1, LARGEST_BATCH);
        let taken = self.shared_room.as_ref().and_then(|shared| {
            shared.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(batch(left))).ok()
        });
        match taken {
            Some(left) => self.room = batch(left),
            None => self.shared_room = None,
        }
    }

    /// The zone, probe and text of each note.
    pub(crate) fn notes(&self) -> impl Iterator<Item = (usize, u32, Cow<'_, str>)> {
        self.notes.iter().map(|&StoredNote { zone, probe, text: (start, length) }| {
            (zone as usize, probe, String::from_utf8_lossy(&self.text[start..][..length]))
        })
    }

    /// Each thread that has zones, and which they are.
    pub(crate) fn threads(&self) -> impl Iterator<Item = (&Thread, Range<usize>)> {
        let ends = self.owners.iter().skip(1).map(|&(_, first)| first).chain([self.zones.len()]);
        let threads = self.owners.iter().zip(ends);
        threads.map(|((thread, first), end)| (thread, *first..end)).filter(|it| !it.1.is_empty())
    }
}

/// The start of a value's text, formatted without allocating.
pub(super) struct NoteText {
    bytes: [u8; NOTE_BYTES + "…".len()],
    length: usize,
}

impl NoteText {
    pub(super) fn of(value: Option<impl fmt::Display>) -> Self {
        let mut text = Self { bytes: [0; NOTE_BYTES + "…".len()], length: 0 };
        if value.is_some_and(|value| write!(text, "{value}").is_err()) {
            text.length += '…'.encode_utf8(&mut text.bytes[text.length..]).len();
        }
        text
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl Write for NoteText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars() {
            if self.length + letter.len_utf8() > NOTE_BYTES {
                return Err(fmt::Error);
            }
            self.length += letter.encode_utf8(&mut self.bytes[self.length..]).len();
        }
        Ok(())
    }
}

//! Stored zones: their packed form, and the view of it.

use crate::names::name_of;
use probe_core::Probe;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, iter};

const COUNT_BITS: u32 = 28;
const RESUMED: u32 = 1 << 31;
pub(super) const MOST_ZONES: usize = (1 << COUNT_BITS) - 1;

/// Zones lie in the order of their starts, so those inside one follow it directly.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Packed {
    start: u64,
    end: u64,
    pub(super) probe: u32,
    /// From the top: whether it was resumed, three bits of [`Ending`], and the zones inside it.
    shape: u32,
}

const _: () = assert!(size_of::<Packed>() <= 24);

impl Packed {
    #[inline]
    pub(super) fn open(probe: u32, start: u64, is_resumed: bool) -> Self {
        Self { start, end: start, probe, shape: if is_resumed { RESUMED } else { 0 } }
    }

    #[inline]
    pub(super) fn close(&mut self, end: u64, ending: Ending, inside: usize) {
        self.end = end;
        self.shape |= (ending as u32) << COUNT_BITS | inside as u32;
    }

    /// Whether a zone from outside, which so many others follow, can be shown without a panic.
    #[cfg(feature = "serde")]
    pub(super) fn is_well_formed(&self, later_zones: usize) -> bool {
        self.start <= self.end && self.ending() < Ending::ALL.len() && self.inside() <= later_zones
    }

    fn ending(&self) -> usize {
        ((self.shape & !RESUMED) >> COUNT_BITS) as usize
    }

    fn inside(&self) -> usize {
        self.shape as usize & MOST_ZONES
    }
}

/// How a zone or a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The function returned, or the span's guard was dropped.
    Returned,
    /// A function with `#[probe(values)]` returned an `Err`.
    Failed,
    /// A panic left the function.
    Unwound,
    /// The suspended future was dropped. Only a call ends so.
    Cancelled,
    /// The call goes on in a later zone: its future was suspended, or the zone round it ended
    /// first. Only a zone ends so.
    Suspended,
    /// It had not ended when the snapshot was taken or the profiler was disabled.
    Open,
}

impl Ending {
    pub(super) const ALL: [Self; 6] =
        [Self::Returned, Self::Failed, Self::Unwound, Self::Cancelled, Self::Suspended, Self::Open];
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The value of an [`event!`](probe_core::event) inside a zone, or of the zone's own span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub(super) zone: usize,
    pub(super) probe: Probe,
    pub(super) text: String,
}

impl Note {
    /// The event's `category:name`.
    pub fn name(&self) -> &'static str {
        name_of(self.probe)
    }

    /// The value's `Debug` text, cut after 120 bytes. It is empty for an event without a value.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value, if its text is a finite number.
    pub fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// The stored zones of one thread.
#[derive(Clone)]
pub struct ThreadProfile {
    pub(super) number: u32,
    pub(super) name: String,
    pub(super) zones: Vec<Packed>,
    /// In the order of their zones.
    pub(super) notes: Vec<Note>,
    /// Indexed by id.
    pub(super) probes: Arc<[Probe]>,
}

impl ThreadProfile {
    /// The thread's number, as a [trace](crate::tracer::Entry::thread) has it.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The system's name for the thread, which may be cut short or empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every zone, in the order of their starts.
    pub fn zones(&self) -> impl ExactSizeIterator<Item = Zone<'_>> {
        (0..self.zones.len()).map(|index| Zone { thread: self, index })
    }

    /// The zones that are inside no other.
    pub fn roots(&self) -> impl Iterator<Item = Zone<'_>> {
        self.outermost(0..self.zones.len())
    }

    fn outermost(&self, mut range: Range<usize>) -> impl Iterator<Item = Zone<'_>> {
        iter::from_fn(move || {
            let index = range.next()?;
            range.start += self.zones[index].inside();
            Some(Zone { thread: self, index })
        })
    }
}

impl fmt::Debug for ThreadProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ThreadProfile({} {:?}: {} zones)", self.number, self.name, self.zones.len())
    }
}

/// One unbroken stretch of a call or span on one thread. A future has one for each poll.
#[derive(Clone, Copy)]
pub struct Zone<'a> {
    thread: &'a ThreadProfile,
    index: usize,
}

impl<'a> Zone<'a> {
    /// Its probe, which says where it is in the source.
    pub fn probe(self) -> Probe {
        self.thread.probes[self.packed().probe as usize]
    }

    /// The function's qualified name, or the span's `category:name`.
    pub fn name(self) -> &'static str {
        name_of(self.probe())
    }

    /// When it began, since its process first installed a profiler.
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.packed().start)
    }

    /// When it ended, on the same scale.
    pub fn end(self) -> Duration {
        Duration::from_nanos(self.packed().end)
    }

    /// How long it lasted.
    pub fn duration(self) -> Duration {
        self.end() - self.start()
    }

    /// How it ended.
    pub fn ending(self) -> Ending {
        Ending::ALL[self.packed().ending()]
    }

    /// Whether it continues a call that was [suspended](Ending::Suspended).
    pub fn is_resumed(self) -> bool {
        self.packed().shape & RESUMED != 0
    }

    /// The zones directly inside it, in order.
    pub fn children(self) -> impl Iterator<Item = Zone<'a>> {
        self.thread.outermost(self.index + 1..self.index + 1 + self.packed().inside())
    }

    /// Its extra data, in order.
    pub fn notes(self) -> &'a [Note] {
        let notes = &self.thread.notes;
        let rest = &notes[notes.partition_point(|note| note.zone < self.index)..];
        &rest[..rest.partition_point(|note| note.zone == self.index)]
    }

    fn packed(self) -> &'a Packed {
        &self.thread.zones[self.index]
    }
}

impl fmt::Debug for Zone<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Zone({} {:?}..{:?} {})", self.name(), self.start(), self.end(), self.ending())
    }
}

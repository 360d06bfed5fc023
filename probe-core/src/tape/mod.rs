//! Timed entries and exits, written without calling a listener.

pub(crate) mod writer;

use crate::{EventKind, ProbeId, sys};
use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::Duration;

/// A buffer of [`Mark`]s that one thread fills and any thread may read meanwhile. See
/// [`Scope::add_tape_listener`](crate::Scope::add_tape_listener).
///
/// Clones share the buffer. Its memory bypasses the global allocator.
pub struct Tape(NonNull<Header>);

// SAFETY: everything that changes is atomic, and the last clone frees the memory.
unsafe impl Send for Tape {}
// SAFETY: as for `Send`.
unsafe impl Sync for Tape {}

/// The marks follow it in the same allocation.
#[repr(C)]
struct Header {
    /// So many marks are initialised.
    length: AtomicUsize,
    capacity: usize,
    clock: fn() -> u64,
    clones: AtomicUsize,
}

#[repr(C)]
struct PackedMark {
    time_low: AtomicU32,
    time_high: AtomicU32,
    /// The probe's id above two bits of [`Step`].
    probe_and_step: AtomicU32,
}

/// The kinds of event that a mark can stand for.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Enter,
    Return,
    Unwind,
    /// In place of a time, the mark has the id of the next mark's call.
    Name,
}

const STEP_BITS: u32 = 2;

/// One entry to a function, one exit from it, or the [name](Mark::names_call) of the next mark's call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    time: u64,
    probe_and_step: u32,
}

impl Mark {
    /// What the tape's clock read.
    #[inline]
    pub fn time(self) -> u64 {
        self.time
    }

    /// The number of a [`CallId`](crate::CallId), if this mark only says that the next one belongs to
    /// that call. It then has neither a time nor a kind. Only
    /// [some listeners](crate::Scope::add_call_tape_listener) get such marks.
    #[inline]
    pub fn names_call(self) -> Option<u64> {
        (self.probe_and_step % (1 << STEP_BITS) == Step::Name as u32).then_some(self.time)
    }

    /// The id of the function's probe.
    #[inline]
    pub fn probe_id(self) -> ProbeId {
        ProbeId(self.probe_and_step >> STEP_BITS)
    }

    /// `Enter`, `Return` or `Unwind`. An exit belongs to the function's latest open entry.
    #[inline]
    pub fn kind(self) -> EventKind {
        match self.probe_and_step % (1 << STEP_BITS) {
            step if step == Step::Enter as u32 => EventKind::Enter,
            step if step == Step::Return as u32 => EventKind::Return,
            _ => EventKind::Unwind,
        }
    }
}

impl Tape {
    /// The capacity at which a mark costs least: such a tape fills one of the system's large pages.
    pub const BEST_CAPACITY: usize =
        (sys::LARGE_PAGE - size_of::<Header>()) / size_of::<PackedMark>();

    /// An empty tape with room for `capacity` marks of 12 bytes, each timed by `clock`.
    ///
    /// The clock runs in the middle of the probed program. It must leave `errno` alone, and its
    /// panic may abort the process.
    ///
    /// # Panics
    ///
    /// If the tape would not fit in the address space.
    pub fn new(capacity: usize, clock: fn() -> u64) -> Self {
        let layout = Self::layout(capacity);
        // SAFETY: the header gives the layout a size.
        let start = NonNull::new(unsafe { System.alloc(layout) });
        let start = start.unwrap_or_else(|| handle_alloc_error(layout));
        if layout.align() == sys::LARGE_PAGE {
            sys::prefer_large_pages(start, layout.size());
        }
        let header = Header { length: 0.into(), capacity, clock, clones: 1.into() };
        // SAFETY: the memory is fresh, and starts with room for a header.
        unsafe { start.cast().write(header) };
        Self(start.cast())
    }

    /// Measures the least that writing one mark with this `clock` takes, as this crate was built.
    pub fn cost_of_a_mark(clock: fn() -> u64) -> Duration {
        const MARKS: u32 = 400;
        let round = |_| writer::time_to_fill(Self::new(MARKS as usize, clock)) / MARKS;
        (0..10).map(round).min().unwrap_or_default()
    }

    /// How many marks it has.
    pub fn len(&self) -> usize {
        self.header().length.load(Acquire)
    }

    /// Whether it has no marks.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it has no room for another mark.
    pub fn is_full(&self) -> bool {
        self.len() == self.header().capacity
    }

    /// The marks that it has now, oldest first, without the first `skipped`.
    #[inline]
    pub fn marks_after(&self, skipped: usize) -> impl ExactSizeIterator<Item = Mark> + '_ {
        // SAFETY: a mark is written before the length takes it in.
        let marks = unsafe { std::slice::from_raw_parts(self.first_mark(), self.len()) };
        marks.get(skipped..).unwrap_or_default().iter().map(|mark| Mark {
            time: u64::from(mark.time_high.load(Relaxed)) << 32
                | u64::from(mark.time_low.load(Relaxed)),
            probe_and_step: mark.probe_and_step.load(Relaxed),
        })
    }

    /// Appends a mark, and returns whether there was room. Without a `word` it has the time.
    #[inline(always)]
    fn push(&self, probe: ProbeId, step: Step, word: Option<u64>) -> bool {
        let Header { length, capacity, clock, .. } = self.header();
        // Acquired, so that the marks before it are initialised even if another thread wrote them.
        let at = length.load(Acquire);
        if at == *capacity {
            return false;
        }
        // SAFETY: the place is within the allocation, and an atomic store reads nothing from it.
        let mark = unsafe { &*self.first_mark().add(at) };
        mark.probe_and_step.store(probe.0 << STEP_BITS | step as u32, Relaxed);
        let time = word.unwrap_or_else(clock);
        mark.time_low.store(time as u32, Relaxed);
        mark.time_high.store((time >> 32) as u32, Relaxed);
        length.store(at + 1, Release);
        true
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the header lives as long as any clone.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn first_mark(&self) -> *const PackedMark {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    fn layout(capacity: usize) -> Layout {
        let align = if capacity < Self::BEST_CAPACITY { 128 } else { sys::LARGE_PAGE };
        let layout = Layout::array::<PackedMark>(capacity)
            .and_then(|marks| Layout::new::<Header>().extend(marks))
            .and_then(|(layout, _)| layout.align_to(align));
        layout.expect("the tape is too long").pad_to_align()
    }
}

impl Clone for Tape {
    fn clone(&self) -> Self {
        self.header().clones.fetch_add(1, Relaxed);
        Self(self.0)
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        if self.header().clones.fetch_sub(1, AcqRel) == 1 {
            let layout = Self::layout(self.header().capacity);
            // SAFETY: this is the last clone, and `new` allocated with this layout.
            unsafe { System.dealloc(self.0.as_ptr().cast(), layout) }
        }
    }
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tape({} of {} marks)", self.len(), self.header().capacity)
    }
}

//! A scope that threads join and leave.
//!
//! It counts by windows. When a thread joins, the scope copies that thread's counters; what they
//! have gained when it leaves, or when somebody reads, belongs to the scope. The hot path knows
//! nothing of it.
//!
//! Nothing points into a visitor's stack, because a stackful coroutine may leave in any order, on
//! another thread, or never.

use crate::sys::{self, lock};
use crate::threads::{Block, Hold};
use crate::{Counts, tape, without_events};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Mutex, OnceLock};

#[derive(Default)]
pub(super) struct Narrow {
    /// As many as there have been threads in the scope at once.
    first_seat: Seat,
    windows: Mutex<Windows>,
}

/// Shows, without a lock, that a thread is in the scope.
#[derive(Default)]
struct Seat {
    /// Null if the seat is free. Only the address is used.
    block: AtomicPtr<Block>,
    visits: AtomicUsize,
    next: OnceLock<Box<Seat>>,
}

#[derive(Default)]
struct Windows {
    open: Vec<Window>,
    closed: Counts,
}

struct Window {
    block: Hold,
    at_opening: Vec<(usize, u64)>,
}

impl Window {
    fn add_gains_to(&self, counts: &mut Counts) {
        counts.add(self.block.counters());
        counts.subtract(&self.at_opening);
    }
}

/// Keeps a thread in a scope.
pub(super) struct Visit<'a> {
    scope: &'a Narrow,
    seat: &'a Seat,
}

impl Narrow {
    /// Whether the thread that owns `block` is in the scope.
    #[inline]
    pub(super) fn includes(&self, block: &Block) -> bool {
        self.seat_of(block).is_some()
    }

    /// `block` must be the current thread's.
    pub(super) fn visit(&self, block: &'static Block) -> Visit<'_> {
        let seat = self.seat_of(block).unwrap_or_else(|| unnoticed(|| self.open(block)));
        seat.visits.fetch_add(1, Relaxed);
        Visit { scope: self, seat }
    }

    pub(super) fn counts(&self) -> Counts {
        let windows = lock(&self.windows);
        let mut counts = windows.closed.clone();
        windows.open.iter().for_each(|window| window.add_gains_to(&mut counts));
        counts
    }

    #[inline]
    fn seat_of(&self, block: &Block) -> Option<&Seat> {
        let mut seat = &self.first_seat;
        while !ptr::eq(seat.block.load(Relaxed), block) {
            seat = seat.next.get()?;
        }
        Some(seat)
    }

    fn open(&self, block: &'static Block) -> &Seat {
        let at_opening = block.counters().filter(|&(_, count)| count > 0).collect();
        let mut windows = lock(&self.windows);
        windows.open.push(Window { block: block.hold(), at_opening });
        let mut seat = &self.first_seat;
        while !seat.block.load(Relaxed).is_null() {
            seat = seat.next.get_or_init(Box::default);
        }
        seat.block.store(ptr::from_ref(block).cast_mut(), Relaxed);
        seat
    }

    fn close(&self, seat: &Seat) {
        let Windows { open, closed } = &mut *lock(&self.windows);
        let block = seat.block.swap(ptr::null_mut(), Relaxed);
        if let Some(at) = open.iter().position(|window| ptr::eq(&*window.block, block)) {
            open.swap_remove(at).add_gains_to(closed);
        }
    }
}

impl Drop for Narrow {
    /// One by one, because a long chain of boxes would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.first_seat.next.take();
        while let Some(mut seat) = next {
            next = seat.next.take();
        }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if self.seat.visits.fetch_sub(1, Relaxed) == 1 {
            unnoticed(|| self.scope.close(self.seat));
            tape::writer::interrupt();
        }
    }
}

/// Runs the bookkeeping round the program's own work, whose `errno` a contended lock would change.
fn unnoticed<T>(bookkeeping: impl FnOnce() -> T) -> T {
    without_events(|| sys::keeping_errno(bookkeeping))
}

//! The tape that the current thread is writing.

use super::{Step, Tape};
use crate::mute::{MUTED, muted};
use crate::{ProbeId, era, threads};
use std::cell::Cell;
use std::hint::black_box;
use std::mem::ManuallyDrop;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};
use std::time::{Duration, Instant};

/// A listener that takes tapes, and a function whose marks it wants, in one word.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Route(pub(crate) u64);

impl Route {
    /// It leads nowhere, because listeners are numbered from 1.
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn new(listener: u32, probe: ProbeId) -> Self {
        Self(u64::from(listener) << 32 | u64::from(probe.0))
    }

    /// Whether its listener takes the marks of spans and futures too. Those have odd numbers.
    #[inline(always)]
    pub(crate) fn takes_calls(self) -> bool {
        self.listener() % 2 == 1
    }

    #[inline(always)]
    pub(crate) fn listener(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

struct Writer {
    /// Whose tape it is. The thread is in that listener's scope.
    listener: Cell<u32>,
    /// Without a destructor, so that it works throughout the thread's teardown.
    tape: ManuallyDrop<Cell<Option<Tape>>>,
}

thread_local! {
    static WRITER: Writer =
        const { Writer { listener: Cell::new(0), tape: ManuallyDrop::new(Cell::new(None)) } };
}

/// Writes a mark, after the name of its `call`, if the thread has the right tape in hand. Returns
/// whether it did. If not, the name may have been written, which a repeat makes harmless.
#[inline(always)]
pub(crate) fn try_write(route: Route, step: Step, call: Option<u64>) -> bool {
    // Muted, so that neither the clock nor a signal handler can change the tape meanwhile.
    if MUTED.replace(true) {
        return false;
    }
    compiler_fence(SeqCst);
    let is_named = call.is_none() || write(route, Step::Name, call);
    let is_written = is_named && write(route, step, None);
    compiler_fence(SeqCst);
    // Unlike `set`, this is inlined.
    MUTED.replace(false);
    is_written
}

/// Writes a mark, on a tape from `next_tape` if need be. The thread must be muted.
pub(crate) fn write_or_ask(
    route: Route,
    step: Step,
    word: Option<u64>,
    next_tape: &dyn Fn() -> Tape,
) {
    if !write(route, step, word) {
        let tape = next_tape();
        threads::at_exit(release);
        era::at_new_era(interrupt);
        WRITER.with(|writer| {
            writer.tape.set(Some(tape));
            writer.listener.set(route.listener());
        });
        assert!(write(route, step, word), "the listener gave a full tape");
    }
}

#[inline(always)]
fn write(route: Route, step: Step, word: Option<u64>) -> bool {
    WRITER.with(|writer| {
        // SAFETY: only this thread changes the tape, and not while it is muted.
        let tape = unsafe { &*writer.tape.as_ptr() };
        writer.listener.get() == route.listener()
            && tape.as_ref().is_some_and(|tape| tape.push(ProbeId(route.0 as u32), step, word))
    })
}

/// Fills `tape` with as much work for each mark as a call has, but with no listener.
pub(super) fn time_to_fill(tape: Tape) -> Duration {
    let route = black_box(Route::new(u32::MAX - 1, ProbeId(0)));
    let hold = |listener, tape| {
        WRITER.with(|writer| (writer.listener.replace(listener), writer.tape.replace(tape)))
    };
    muted(|| {
        let ((listener, own), start) = (hold(route.listener(), Some(tape)), Instant::now());
        while muted(|| write(route, Step::Enter, None)) {}
        let time = start.elapsed();
        hold(listener, own);
        time
    })
}

/// Makes the next mark ask for a tape, because the thread may have left the listener's scope.
pub(crate) fn interrupt() {
    WRITER.with(|writer| writer.listener.set(u32::MAX));
}

/// Gives up the tape of a thread that is ending.
fn release() {
    crate::without_events(|| WRITER.with(|writer| drop(writer.tape.take())));
}

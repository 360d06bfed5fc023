//! One thread's tapes: the calls that its recorder has not been told of yet.
//!
//! While there is room for zones, tapes pile up until somebody reads, so that a call pays for two
//! marks and nothing else. Without room, and in an adaptive run, a short tape is played back each
//! time that it fills.

use super::buffer::Buffer;
use super::clock::Clock;
use super::{Recorder, Run};
use crate::profiler::Ending;
use probe_core::{EventKind, Tape};

const SHORTEST_TAPE: usize = 64;
/// Stays in the processor's first cache until it is played back.
const PLAYED_AT_ONCE: usize = 1024;
const GROWTH: usize = 8;

#[derive(Default)]
pub(super) struct Backlog {
    /// All but the last are full.
    tapes: Buffer<Tape>,
    /// The marks of the first tape that have been played.
    played: usize,
    /// The marks of all tapes but the last.
    piled: usize,
    /// The call of the next mark, if the last one has named it.
    named: Option<u64>,
}

impl Backlog {
    /// The tape that the thread is to go on with, unless it needs a [new](Self::add_tape) one.
    pub(super) fn open_tape(&self) -> Option<Tape> {
        self.tapes.last().filter(|tape| !tape.is_full()).cloned()
    }

    /// How many marks have not been played.
    #[inline]
    pub(super) fn waiting(&self) -> usize {
        self.piled + self.tapes.last().map_or(0, Tape::len) - self.played
    }

    /// Starts a tape, when all threads together have `room_left` for zones.
    pub(super) fn add_tape(&mut self, room_left: usize, clock: &Clock) -> Tape {
        let last_length = self.tapes.last().map_or(0, Tape::len);
        match self.waiting() {
            0 => *self = Self { named: self.named, ..Self::default() },
            _ => self.piled += last_length,
        }
        // Each thread's last tape lies outside the limit, so it shrinks with the room.
        let longest = (room_left / 8).clamp(PLAYED_AT_ONCE, Tape::BEST_CAPACITY);
        let tape = Tape::new((last_length * GROWTH).clamp(SHORTEST_TAPE, longest), clock.reader());
        self.tapes.push(tape.clone());
        tape
    }

    /// Tells `recorder` of every mark so far, and returns how many there were.
    #[inline]
    pub(super) fn play(&mut self, recorder: &mut Recorder, run: &Run) -> usize {
        if self.waiting() == 0 { 0 } else { self.play_all(recorder, run) }
    }

    #[inline(never)]
    fn play_all(&mut self, recorder: &mut Recorder, run: &Run) -> usize {
        let clock = run.clock;
        let (mut tapes, mut count) = (std::mem::take(&mut self.tapes), 0);
        // Each tape is freed as its zones take up room.
        tapes.reverse();
        while let Some(tape) = tapes.pop() {
            let marks = tape.marks_after(self.played);
            count += marks.len();
            self.played += marks.len();
            for mark in marks {
                if let Some(call) = mark.names_call() {
                    self.named = Some(call);
                    continue;
                }
                let (recorder, probe) =
                    (recorder.at_event(clock.to_nanos(mark.time())), mark.probe_id().get());
                let ending = match mark.kind() {
                    EventKind::Enter => None,
                    EventKind::Unwind => Some(Ending::Unwound),
                    _ => Some(Ending::Returned),
                };
                match (ending, self.named.take()) {
                    (None, call) => recorder.enter(probe, call.unwrap_or(plain_call(probe))),
                    (Some(ending), Some(call)) => _ = recorder.leave(call, ending),
                    (Some(ending), None) => {
                        if recorder.leave_plain(plain_call(probe), ending) {
                            run.skipping.iter().for_each(|it| it.skip(mark.probe_id()));
                        }
                    }
                }
            }
            if tapes.is_empty() {
                tapes.push(tape);
                break;
            }
            self.played = 0;
        }
        (self.tapes, self.piled) = (tapes, 0);
        count
    }
}

/// The calls of one plain function nest, so they can share an id. Real ids never get so high.
#[inline]
fn plain_call(probe: u32) -> u64 {
    1 << 63 | u64::from(probe)
}

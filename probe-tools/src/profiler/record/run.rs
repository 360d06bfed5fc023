//! Takes each event to the recorder of its thread, for one stretch of being enabled.

use super::backlog::Backlog;
use super::clock::Clock;
use super::lanes::Lanes;
use super::parking::Parking;
use super::spin::SpinLock;
use super::store::{NoteText, Store};
use super::{Limits, Recorder, Skipping};
use crate::profiler::Ending;
use crate::threads;
use crate::threads::Thread;
use probe_core::{Event, Tape};
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub(crate) struct Run {
    pub(super) clock: Clock,
    /// `None` unless the run is adaptive.
    pub(crate) skipping: Option<Skipping>,
    /// How many more zones may be stored. `None` in aggregate mode.
    room: Option<Arc<AtomicUsize>>,
    path_limit: usize,
    lanes: Lanes<SpinLock<Lane>>,
    parking: Parking,
}

struct Lane {
    recorder: Recorder,
    backlog: Backlog,
}

impl Lane {
    /// The recorder, once it has heard of every mark.
    fn caught_up(&mut self, run: &Run) -> &mut Recorder {
        self.backlog.play(&mut self.recorder, run);
        &mut self.recorder
    }
}

/// Playing fewer marks takes hardly longer than finding out how long it took.
const MARKS_WORTH_A_PAUSE: usize = 8;

impl Run {
    pub(crate) fn new(limits: Limits, skipping: Option<Skipping>) -> Self {
        Self {
            skipping,
            clock: Clock::get(),
            room: limits.zones.map(|zones| Arc::new(zones.into())),
            path_limit: limits.paths,
            lanes: Lanes::new(),
            parking: Parking::default(),
        }
    }

    /// A copy of every recorder, with the calls that are in progress closed.
    pub(crate) fn read(&self) -> Vec<Recorder> {
        let now = self.clock.now();
        let mut recorders = Vec::new();
        let mut running = HashSet::new();
        for lane in self.lanes.all() {
            let mut recorder = lane.lock().caught_up(self).clone();
            running.extend(recorder.open_calls());
            recorder.at(now).close_all();
            recorders.push(recorder);
        }
        let mut suspended = Recorder::new(Store::default(), self.path_limit);
        for call in self.parking.calls() {
            // The threads have gone on since they were copied.
            if call.began <= now && !running.contains(&call.id) {
                suspended.at(now).finish(call, Ending::Open);
            }
        }
        recorders.push(suspended);
        recorders
    }

    #[inline(always)]
    fn record<T>(&self, work: impl FnOnce(&mut Recorder) -> T) -> T {
        let lane = self.own_lane();
        let now = self.clock.now();
        let Lane { recorder, backlog } = &mut *lane.lock();
        let played = backlog.play(recorder, self);
        let result = work(recorder.at_event(now));
        if played >= MARKS_WORTH_A_PAUSE {
            recorder.pause_until(self.clock.now());
        }
        result
    }

    /// The tape for the calling thread's next marks.
    pub(super) fn tape(&self) -> Tape {
        let Lane { recorder, backlog } = &mut *self.own_lane().lock();
        backlog.open_tape().unwrap_or_else(|| {
            // Nothing proves short while its marks only pile up.
            let room_left = match self.skipping {
                Some(_) => 0,
                None => recorder.store.reserve(backlog.waiting().div_ceil(2)),
            };
            if room_left == 0 {
                let now = self.clock.now();
                backlog.play(recorder, self);
                recorder.at(now).pause_until(self.clock.now());
            }
            backlog.add_tape(room_left, &self.clock)
        })
    }

    #[inline(always)]
    fn own_lane(&self) -> &SpinLock<Lane> {
        self.lanes.last_found().unwrap_or_else(|| self.find_lane())
    }

    #[cold]
    #[inline(never)]
    fn find_lane(&self) -> &SpinLock<Lane> {
        let lane = self.lanes.find(|| {
            let recorder = Recorder::new(Store::new(self.room.clone()), self.path_limit);
            let recorder = recorder.adapting(self.skipping.as_ref().map_or(0, |it| it.zone_cost));
            SpinLock::new(Lane { recorder, backlog: Backlog::default() })
        });
        let mut held = lane.lock();
        if held.recorder.store.owner() != Some(threads::number()) {
            held.caught_up(self).hand_to(Thread::current());
        }
        lane
    }

    #[inline(always)]
    pub(super) fn enter(&self, probe: u32, call: u64) {
        self.record(
            #[inline(always)]
            |recorder| recorder.enter(probe, call),
        );
    }

    #[inline(always)]
    pub(super) fn leave(&self, call: u64, ending: Ending) {
        if !self.record(
            #[inline(always)]
            |recorder| recorder.leave(call, ending),
        ) {
            self.leave_elsewhere(call, ending);
        }
    }

    pub(super) fn count(&self, probe: u32) {
        self.record(|recorder| recorder.count(probe));
    }

    /// The call is suspended, or its guard was sent here from another thread.
    #[cold]
    #[inline(never)]
    fn leave_elsewhere(&self, call: u64, ending: Ending) {
        if let Some(parked) = self.parking.take(call) {
            return self.record(|recorder| recorder.finish(parked.call, ending));
        }
        let leave = |lane: &mut Lane| {
            let recorder = lane.caught_up(self);
            let is_here = recorder.open_calls().any(|open| open == call);
            is_here && recorder.at(self.clock.now()).leave(call, ending)
        };
        self.lanes.all().any(|lane| leave(&mut lane.lock()));
    }

    #[inline(never)]
    pub(super) fn suspend(&self, call: u64) {
        self.parking.park(&self.record(|recorder| recorder.take_off(call, Ending::Suspended)));
    }

    #[inline(never)]
    pub(super) fn resume(&self, probe: u32, call: u64) {
        let mut next = self.parking.take(call);
        if next.is_none() {
            // It began outside the scope.
            self.enter(probe, call);
        }
        while let Some(parked) = next {
            self.record(|recorder| recorder.resume(parked.call));
            next = parked.inner.and_then(|inner| self.parking.take(inner));
        }
    }

    #[inline(never)]
    pub(super) fn note(&self, event: &Event) {
        if self.room.is_some() {
            // The value's `Debug` is the user's code, so it runs before the lock is taken.
            let text = NoteText::of(event.value());
            self.record(|recorder| recorder.note(event.probe().id().get(), text.as_bytes()));
        }
    }
}

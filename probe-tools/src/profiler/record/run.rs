//! Takes each event to the recorder of its thread, for one stretch of being enabled.

use super::clock::Clock;
use super::lanes::Lanes;
use super::parking::Parking;
use super::spin::SpinLock;
use super::store::{NoteText, Store};
use super::thread::Thread;
use super::{Limits, Recorder};
use crate::profiler::Ending;
use probe_core::Event;
use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub(crate) struct Run {
    clock: Clock,
    /// How many more zones may be stored. `None` in aggregate mode.
    room: Option<Arc<AtomicUsize>>,
    path_limit: usize,
    lanes: Lanes<SpinLock<Recorder>>,
    parking: Parking,
}

impl Run {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            clock: Clock::get(),
            room: limits.zones.map(|zones| Arc::new(zones.into())),
            path_limit: limits.paths,
            lanes: Lanes::new(),
            parking: Parking::new(),
        }
    }

    /// A copy of every recorder, with the calls that are in progress closed.
    pub(crate) fn read(&self) -> Vec<Recorder> {
        let now = self.clock.now();
        let mut recorders = Vec::new();
        let mut running = HashSet::new();
        for lane in self.lanes.all() {
            let mut recorder = lane.with(|recorder| recorder.clone());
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
        let lane = self.lanes.last_found().unwrap_or_else(|| self.find_lane());
        let now = self.clock.now();
        lane.with(
            #[inline(always)]
            |recorder| work(recorder.at(now)),
        )
    }

    #[cold]
    #[inline(never)]
    fn find_lane(&self) -> &SpinLock<Recorder> {
        let new = || SpinLock::new(Recorder::new(Store::new(self.room.clone()), self.path_limit));
        let lane = self.lanes.find(new);
        lane.with(|recorder| {
            if recorder.store.owner() != Some(Thread::current_id()) {
                recorder.hand_to(Thread::current());
            }
        });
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
        let leave = |recorder: &mut Recorder| {
            let is_here = recorder.open_calls().any(|open| open == call);
            is_here && recorder.at(self.clock.now()).leave(call, ending)
        };
        self.lanes.all().any(|lane| lane.with(leave));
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
            self.record(|recorder| recorder.note(event.probe().id().0, text.as_bytes()));
        }
    }
}

/// Times empty zones in a run of their own. It uses no probe, which other tools would see.
pub(crate) fn zone_cost() -> Duration {
    const ZONES: u32 = 200;
    static COST: OnceLock<Duration> = OnceLock::new();
    *COST.get_or_init(|| {
        let run = Run::new(Limits::default());
        let round = |_| {
            let start = Instant::now();
            for call in 0..ZONES.into() {
                run.enter(0, call);
                run.leave(call, Ending::Returned);
            }
            start.elapsed() / ZONES
        };
        (0..10).map(round).min().unwrap_or_default()
    })
}

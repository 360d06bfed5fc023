//! Takes each event to the recorder of its thread, for one stretch of being enabled.

use super::clock::Clock;
use super::lanes::Lanes;
use super::parking::Parking;
use super::store::{NoteText, Store};
use super::thread::{self, Thread};
use super::{Limits, Recorder, lock};
use crate::profiler::Ending;
use probe_core::{CallId, Event, EventKind, ExecutionListener};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub(crate) struct Run {
    clock: Clock,
    /// How many more zones may be stored. `None` in aggregate mode.
    room: Option<Arc<AtomicUsize>>,
    path_limit: usize,
    lanes: Lanes<Mutex<(u64, Recorder)>>,
    parking: Parking,
}

pub(crate) struct Listener(pub(crate) Arc<Run>);

impl ExecutionListener for Listener {
    fn on_event(&self, event: &Event) {
        let (run, probe) = (&*self.0, event.probe().id().0);
        let call = event.call().map_or(0, number_of);
        if event.probe().site().hides_suspensions() {
            if event.kind() == EventKind::Enter {
                run.record(|recorder| recorder.count(probe));
            }
            return;
        }
        match event.kind() {
            EventKind::Enter => run.enter(probe, call),
            EventKind::Return | EventKind::End => run.leave(call, Ending::Returned),
            EventKind::ErrorReturn => run.leave(call, Ending::Failed),
            EventKind::Unwind => run.leave(call, Ending::Unwound),
            EventKind::Cancel => run.leave(call, Ending::Cancelled),
            EventKind::Suspend => run.suspend(call),
            EventKind::Resume => run.resume(probe, call),
            EventKind::Occur => run.note(event),
            EventKind::Begin => {
                run.enter(probe, call);
                if event.value().is_some() {
                    run.note(event);
                }
            }
            _ => {}
        }
    }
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
            let mut recorder = lock(lane).1.clone();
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

    #[inline]
    fn record<T>(&self, work: impl FnOnce(&mut Recorder) -> T) -> T {
        let new = || (u64::MAX, Recorder::new(Store::new(self.room.clone()), self.path_limit));
        let (owner, recorder) = &mut *lock(self.lanes.own(|| Mutex::new(new())));
        if *owner != thread::id() {
            let thread = Thread::current();
            *owner = thread.id;
            recorder.hand_to(thread);
        }
        work(recorder.at(self.clock.now()))
    }

    #[inline]
    fn enter(&self, probe: u32, call: u64) {
        self.record(|recorder| recorder.enter(probe, call));
    }

    #[inline]
    fn leave(&self, call: u64, ending: Ending) {
        if !self.record(|recorder| recorder.leave(call, ending)) {
            self.leave_elsewhere(call, ending);
        }
    }

    /// The call is suspended, or its guard was sent here from another thread.
    #[cold]
    fn leave_elsewhere(&self, call: u64, ending: Ending) {
        if let Some(parked) = self.parking.take(call) {
            return self.record(|recorder| recorder.finish(parked.call, ending));
        }
        for lane in self.lanes.all() {
            let (_, recorder) = &mut *lock(lane);
            if recorder.open_calls().any(|open| open == call) {
                recorder.at(self.clock.now()).leave(call, ending);
                return;
            }
        }
    }

    #[inline(never)]
    fn suspend(&self, call: u64) {
        self.parking.park(&self.record(|recorder| recorder.take_off(call, Ending::Suspended)));
    }

    #[inline(never)]
    fn resume(&self, probe: u32, call: u64) {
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
    fn note(&self, event: &Event) {
        if self.room.is_some() {
            // The value's `Debug` is the user's code, so it runs before the lock is taken.
            let text = NoteText::of(event.value());
            self.record(|recorder| recorder.note(event.probe().id().0, text.as_bytes()));
        }
    }
}

/// The number inside a call's id, which it gives only to a hasher.
#[inline]
fn number_of(call: CallId) -> u64 {
    struct Number(u64);
    impl Hasher for Number {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |sum, &byte| sum.rotate_left(8) ^ u64::from(byte));
        }
        #[inline]
        fn write_u64(&mut self, number: u64) {
            self.0 ^= number;
        }
        #[inline]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut number = Number(0);
    call.hash(&mut number);
    number.finish()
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

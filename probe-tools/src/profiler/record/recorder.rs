//! One thread's stack of open zones, and the arithmetic on it. It is told the time.

use super::NONE;
use super::buffer::Buffer;
use super::paths::{Paths, ROOT};
use super::skipping::Trial;
use super::store::Store;
use crate::profiler::Ending;
use crate::profiler::function::Sums;
use crate::threads::Thread;

/// What a call carries from one of its zones to the next.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) id: u64,
    pub(super) probe: u32,
    /// It began inside a call of the same function, whose waiting covers its own.
    is_recursive: bool,
    pub(super) began: u64,
    busy: u64,
}

#[derive(Clone, Copy)]
struct Frame {
    call: Call,
    start: u64,
    in_callees: u64,
    paused_before: u64,
    function: u32,
    path: u32,
    zone: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(crate) probe: u32,
    on_stack: u32,
    trial: Trial,
    pub(super) proved_short: bool,
    pub(crate) sums: Sums,
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) functions: Buffer<Function>,
    pub(crate) paths: Paths,
    pub(crate) store: Store,
    pub(crate) zone_count: u64,
    /// The time inside zones for which the profiler itself held the thread.
    pub(crate) paused: u64,
    /// For each probe's id, its place in `functions`.
    places: Buffer<u32>,
    stack: Buffer<Frame>,
    now: u64,
    /// In nanoseconds. It is 0 unless the run is adaptive.
    zone_cost: u64,
}

impl Recorder {
    pub(super) fn new(store: Store, path_limit: usize) -> Self {
        Self {
            functions: Buffer::default(),
            paths: Paths::new(path_limit),
            store,
            zone_count: 0,
            paused: 0,
            places: Buffer::default(),
            stack: Buffer::default(),
            now: 0,
            zone_cost: 0,
        }
    }

    /// Has it leave the cost of zones out of its sums, and [judge](Self::leave_plain) functions.
    pub(super) fn adapting(self, zone_cost: u64) -> Self {
        Self { zone_cost, ..self }
    }

    /// Like [`at`](Self::at), for the time of an event. Since the last one, the thread has spent
    /// about half the cost of a zone on us.
    #[inline]
    pub(super) fn at_event(&mut self, now: u64) -> &mut Self {
        if self.zone_cost > 0 {
            self.pause_until(now.min(self.now + self.zone_cost / 2));
        }
        self.at(now)
    }

    /// Sets the time of what follows. It never goes back, though two cores may differ slightly.
    #[inline]
    pub(super) fn at(&mut self, now: u64) -> &mut Self {
        self.now = self.now.max(now);
        self
    }

    /// Goes on to the time `end`, leaving the meantime out of the sums of the open zones.
    #[inline]
    pub(super) fn pause_until(&mut self, end: u64) {
        let start = self.now;
        if !self.at(end).stack.is_empty() {
            self.paused += self.now - start;
        }
    }

    /// Gives the recorder to a new thread. What the last one left open ends with its last event.
    pub(super) fn hand_to(&mut self, thread: Thread) {
        self.close_all();
        self.store.hand_to(thread);
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, probe: u32, id: u64) {
        self.open(Call { id, probe, is_recursive: false, began: self.now, busy: 0 }, true);
    }

    /// Counts a call that cannot be timed. It stays off the stack, since it may leave unseen.
    pub(super) fn count(&mut self, probe: u32) {
        let function = self.function(probe);
        self.functions[function].sums.calls += 1;
        self.functions[function].sums.is_untimed = true;
        let path = self.paths.enter(self.current_path(), probe, 1);
        if let Some(path) = self.paths.all.get_mut(path as usize) {
            path.is_untimed = true;
        }
    }

    pub(super) fn resume(&mut self, call: Call) {
        self.open(call, false);
    }

    /// Ends a call, and returns whether it was on this stack.
    #[inline(always)]
    pub(super) fn leave(&mut self, id: u64, ending: Ending) -> bool {
        if self.stack.last().is_none_or(|frame| frame.call.id != id) {
            return self.leave_out_of_order(id, ending);
        }
        if let Some(call) = self.close(ending) {
            self.finish(call, ending);
        }
        true
    }

    /// Ends a call of a plain function, and returns whether that has now proved too short to time.
    #[inline(always)]
    pub(super) fn leave_plain(&mut self, id: u64, ending: Ending) -> bool {
        let proves_short = self.zone_cost > 0 && self.judge(id);
        self.leave(id, ending);
        proves_short
    }

    #[inline]
    fn judge(&mut self, id: u64) -> bool {
        let Some((frame, callers)) = self.stack.split_last().filter(|it| it.0.call.id == id) else {
            return false;
        };
        let function = &mut self.functions[frame.function as usize];
        let total = self.now - frame.start - (self.paused - frame.paused_before);
        let own = total - frame.in_callees;
        let total = match function.on_stack {
            // Nobody would get its time.
            _ if callers.first().is_none_or(|root| root.function == frame.function) => u64::MAX,
            1 => total,
            // The outer call has the total, and would keep it.
            _ => own,
        };
        let proves_short = function.trial.add(total, own, self.zone_cost);
        function.proved_short |= proves_short;
        proves_short
    }

    /// Guards can be dropped in any order, but zones must nest: those above go on in new zones.
    #[cold]
    #[inline(never)]
    fn leave_out_of_order(&mut self, id: u64, ending: Ending) -> bool {
        let mut calls = self.take_off(id, ending);
        let Some(call) = calls.pop() else { return false };
        self.finish(call, ending);
        calls.iter().rev().for_each(|&above| self.resume(above));
        true
    }

    /// Closes the zone of a call and those above it, and returns their calls, innermost first.
    pub(super) fn take_off(&mut self, id: u64, ending: Ending) -> Buffer<Call> {
        let mut calls = Buffer::default();
        if let Some(above) = self.stack.iter().rev().position(|frame| frame.call.id == id) {
            let endings = std::iter::repeat_n(Ending::Suspended, above).chain([ending]);
            endings.filter_map(|ending| self.close(ending)).for_each(|call| calls.push(call));
        }
        calls
    }

    /// Accounts for the end of a call that has no open zone.
    #[inline]
    pub(super) fn finish(&mut self, call: Call, ending: Ending) {
        let function = self.function(call.probe);
        let sums = &mut self.functions[function].sums;
        sums.endings[ending as usize] += 1;
        sums.busy.record(call.busy);
        if !call.is_recursive {
            sums.waiting += self.now.saturating_sub(call.began + call.busy);
        }
    }

    pub(super) fn note(&mut self, probe: u32, text: &[u8]) {
        if let Some(frame) = self.stack.last() {
            self.store.note(frame.zone, probe, text);
        }
    }

    pub(super) fn open_calls(&self) -> impl Iterator<Item = u64> {
        self.stack.iter().map(|frame| frame.call.id)
    }

    pub(super) fn close_all(&mut self) {
        while let Some(call) = self.close(Ending::Open) {
            self.finish(call, Ending::Open);
        }
    }

    #[inline(always)]
    fn open(&mut self, mut call: Call, is_new: bool) {
        let function = self.function(call.probe);
        let Function { on_stack, sums, .. } = &mut self.functions[function];
        call.is_recursive |= is_new && *on_stack > 0;
        *on_stack += 1;
        sums.calls += u64::from(is_new);
        self.zone_count += 1;
        let path = self.paths.enter(self.current_path(), call.probe, is_new.into());
        let zone = self.store.open(call.probe, self.now, !is_new);
        let (start, function) = (self.now, function as u32);
        self.stack.push(Frame {
            call,
            start,
            in_callees: 0,
            paused_before: self.paused,
            function,
            path,
            zone,
        });
    }

    #[inline(always)]
    fn close(&mut self, ending: Ending) -> Option<Call> {
        let Frame { call, start, in_callees, paused_before, function, path, zone } =
            self.stack.pop()?;
        let paused = self.paused - paused_before;
        let nanos = self.now - start - paused;
        let Function { on_stack, sums, .. } = &mut self.functions[function as usize];
        sums.own += nanos - in_callees;
        *on_stack -= 1;
        if *on_stack == 0 {
            sums.total += nanos;
        }
        self.paths.leave(path, nanos);
        self.store.close(zone, self.now, ending);
        if let Some(caller) = self.stack.last_mut() {
            caller.in_callees += nanos;
        }
        Some(Call { busy: call.busy + nanos, began: call.began + paused, ..call })
    }

    #[inline]
    fn current_path(&self) -> u32 {
        self.stack.last().map_or(ROOT, |frame| frame.path)
    }

    #[inline]
    fn function(&mut self, probe: u32) -> usize {
        match self.places.get(probe as usize) {
            Some(&place) if place != NONE => place as usize,
            _ => self.add_function(probe),
        }
    }

    #[cold]
    #[inline(never)]
    fn add_function(&mut self, probe: u32) -> usize {
        while self.places.len() <= probe as usize {
            self.places.push(NONE);
        }
        self.places[probe as usize] = self.functions.len() as u32;
        self.functions.push(Function {
            probe,
            on_stack: 0,
            trial: Trial::default(),
            proved_short: false,
            sums: Sums::default(),
        });
        self.functions.len() - 1
    }
}

//! Turns events into entries, and keeps the newest.

use super::nesting::Nesting;
use super::{Entry, Trace};
use crate::{Captured, threads};
use probe_core::{Event, ExecutionListener};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

pub(super) type EntryFilter = Arc<dyn Fn(&Entry) -> bool + Send + Sync>;
pub(super) type Receiver = Arc<dyn Fn(&Entry) + Send + Sync>;

/// One lock for all threads puts their entries in one order. No code of the user's runs under it.
#[derive(Clone, Default)]
pub(super) struct Recorder(Arc<Mutex<State>>);

pub(super) struct State {
    pub memory_limit: usize,
    pub value_limit: usize,
    pub entry_filter: Option<EntryFilter>,
    pub receivers: Vec<Receiver>,
    pub start: Instant,
    entries: VecDeque<Entry>,
    bytes: usize,
    dropped: u64,
    pub nesting: Nesting,
}

impl Default for State {
    fn default() -> Self {
        Self {
            memory_limit: super::Tracer::DEFAULT_MEMORY_LIMIT,
            value_limit: super::Tracer::DEFAULT_VALUE_LIMIT,
            entry_filter: None,
            receivers: Vec::new(),
            start: Instant::now(),
            entries: VecDeque::new(),
            bytes: 0,
            dropped: 0,
            nesting: Nesting::default(),
        }
    }
}

impl Recorder {
    /// The caller must have its events off.
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        crate::lock(&self.0)
    }
}

impl ExecutionListener for Recorder {
    fn on_event(&self, event: &Event) {
        let thread = threads::number();
        let mut state = self.lock();
        let (depth, call_site) = state.nesting.follow(thread, event);
        let (time, limit) = (state.start.elapsed(), state.value_limit);
        let (filter, receivers) = (state.entry_filter.clone(), state.receivers.clone());
        drop(state);

        let capture = |value| {
            let mut captured = Captured::new(value, limit);
            captured.text.shrink_to_fit();
            captured
        };
        let entry = Entry {
            kind: event.kind(),
            probe: event.probe(),
            call: event.call(),
            thread,
            depth,
            call_site,
            arguments: event.arguments().iter().copied().map(capture).collect(),
            value: event.value().map(capture),
            time,
        };
        if filter.is_none_or(|passes| passes(&entry)) {
            // Stored first, so that a receiver's panic loses nothing.
            let live = (!receivers.is_empty()).then(|| entry.clone());
            self.lock().store(entry);
            live.iter().for_each(|entry| receivers.iter().for_each(|receive| receive(entry)));
        }
    }
}

impl State {
    fn store(&mut self, entry: Entry) {
        self.bytes += entry.bytes();
        // Another thread may have formatted a later event's values sooner.
        let later = self.entries.iter().rev().take_while(|other| other.time > entry.time).count();
        self.entries.insert(self.entries.len() - later, entry);
        while self.bytes > self.memory_limit
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.bytes();
            self.dropped += 1;
        }
        // Doubling could take the queue past the limit.
        if self.entries.len() == self.entries.capacity() {
            self.entries.reserve_exact(self.entries.len() / 8 + 16);
        }
    }

    pub(super) fn clear(&mut self) {
        (self.entries, self.bytes, self.dropped) = (VecDeque::new(), 0, 0);
    }

    pub(super) fn trace(&self) -> Trace {
        Trace { entries: self.entries.iter().cloned().collect(), dropped: self.dropped }
    }
}

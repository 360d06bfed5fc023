//! A debugger's list of breakpoints.

use super::breakpoint::{Breakpoint, BreakpointId, Entry};
use super::place::{Place, PlaceError};
use super::request::{Break, Trigger};
use super::search::Search;
use super::stop::Reason;
use crate::{Filter, lock};
use probe_core::{LineLocation, NodeKind, without_events};
use std::fmt;
use std::sync::{Arc, Mutex};

/// A handle to one debugger's breakpoints. A change takes effect at once, in running calls too.
#[derive(Clone)]
pub struct Breakpoints(Arc<Mutex<List>>);

type Observer = Box<dyn Fn(&[Arc<Entry>]) + Send>;

#[derive(Default)]
struct List {
    /// Replaced as a whole, so that conditions can run without the lock.
    entries: Arc<[Arc<Entry>]>,
    last_id: u32,
    filter: Filter,
    observer: Option<Observer>,
}

impl Breakpoints {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// Adds a breakpoint. Its place is looked up now, among the probes that exist.
    ///
    /// # Errors
    ///
    /// If the place or event is unknown or ambiguous.
    pub fn add(&self, request: impl Into<Break>) -> Result<Breakpoint, PlaceError> {
        self.add_all(vec![request.into()]).map(|mut added| added.remove(0))
    }

    /// Adds a breakpoint at each of these lines of the calling file, or none if one fails.
    ///
    /// # Errors
    ///
    /// If a line has no probe, and none follows it in its function.
    #[track_caller]
    pub fn add_lines(&self, lines: &[u32]) -> Result<Vec<Breakpoint>, PlaceError> {
        let file = std::panic::Location::caller().file();
        let at = |&line| Break::at(Place::line(LineLocation::new(file, line)));
        self.add_all(lines.iter().map(at).collect())
    }

    /// Every breakpoint, oldest first.
    pub fn list(&self) -> Vec<Breakpoint> {
        without_events(|| self.entries().iter().map(Breakpoint::of).collect())
    }

    /// Switches a breakpoint on or off, and returns whether it exists.
    pub fn set_enabled(&self, id: BreakpointId, is_enabled: bool) -> bool {
        self.change(|list| {
            let entry = list.entries.iter().find(|entry| entry.id == id);
            entry.inspect(|entry| entry.set_enabled(is_enabled)).is_some()
        })
    }

    /// Removes a breakpoint, and returns whether it existed.
    pub fn remove(&self, id: BreakpointId) -> bool {
        self.remove_if(|entry| entry.id == id)
    }

    /// Removes every breakpoint.
    pub fn clear(&self) {
        self.remove_if(|_| true);
    }

    /// Whether an enabled breakpoint is at `place`, whatever its condition and ignore count.
    /// A line is taken as it is: it does not move to the next probe.
    pub fn would_hit(&self, place: impl Into<Place>) -> bool {
        without_events(|| {
            let (place, entries) = (place.into(), self.entries());
            let probes = Search::new(&self.filter()).all_at(&place).unwrap_or_default();
            probes.into_iter().any(|probe| {
                let reason = if probe.kind() == NodeKind::Event {
                    Reason::Event
                } else {
                    Reason::Breakpoint
                };
                entries.iter().any(|entry| entry.watches(reason, Some(probe)))
            })
        })
    }

    fn add_all(&self, requests: Vec<Break>) -> Result<Vec<Breakpoint>, PlaceError> {
        without_events(|| {
            let search = Search::new(&self.filter());
            let probes = requests.iter().map(|request| match &request.trigger {
                Trigger::Place(place) => search.place(place),
                Trigger::Event(name) => search.event(name),
                _ => Ok(Vec::new()),
            });
            let probes = probes.collect::<Result<Vec<_>, _>>()?;
            Ok(self.change(|list| {
                let new = requests.into_iter().zip(probes).map(|(request, probes)| {
                    list.last_id += 1;
                    Arc::new(Entry::new(list.last_id, request, probes))
                });
                let new: Vec<_> = new.collect();
                list.entries = list.entries.iter().chain(&new).cloned().collect();
                new.iter().map(Breakpoint::of).collect()
            }))
        })
    }

    fn remove_if(&self, is_unwanted: impl Fn(&Entry) -> bool) -> bool {
        // The old list outlives the lock, because dropping a condition runs the user's code.
        let (_old, is_found) = self.change(|list| {
            let (gone, kept): (Vec<_>, Vec<_>) =
                list.entries.iter().cloned().partition(|entry| is_unwanted(entry));
            // A thread may be waiting for its turn to stop at one.
            gone.iter().for_each(|entry| entry.set_enabled(false));
            (std::mem::replace(&mut list.entries, kept.into()), !gone.is_empty())
        });
        is_found
    }

    fn change<T>(&self, edit: impl FnOnce(&mut List) -> T) -> T {
        without_events(|| {
            let mut list = lock(&self.0);
            let result = edit(&mut list);
            list.observer.iter().for_each(|observer| observer(&list.entries));
            result
        })
    }

    /// Shows `observer` the breakpoints now and after each change, under the list's lock.
    pub(super) fn observe(&self, observer: Option<Observer>) {
        self.change(|list| list.observer = observer);
    }

    pub(super) fn entries(&self) -> Arc<[Arc<Entry>]> {
        lock(&self.0).entries.clone()
    }

    pub(super) fn filter(&self) -> Filter {
        lock(&self.0).filter.clone()
    }

    pub(super) fn set_filter(&self, filter: Filter) {
        lock(&self.0).filter = filter;
    }

    pub(super) fn forget_hits(&self) {
        self.entries().iter().for_each(|entry| entry.forget_hits());
    }
}

impl fmt::Debug for Breakpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list()).finish()
    }
}

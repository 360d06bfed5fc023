//! A debugger's list of breakpoints.

use super::place::{Place, PlaceError, Spot};
use super::request::{Break, Hit, Trigger};
use super::search::Search;
use super::stop::Reason;
use crate::{Filter, lock};
use probe_core::{LineLocation, NodeKind, Probe, SyntaxTag, without_events};
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A breakpoint's number. Each debugger counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BreakpointId(u32);

impl BreakpointId {
    /// The number.
    pub fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for BreakpointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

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

pub(super) struct Entry {
    pub(super) id: BreakpointId,
    pub(super) request: Break,
    pub(super) probes: Vec<Probe>,
    is_enabled: AtomicBool,
    hits: AtomicU64,
}

impl Breakpoints {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// Adds a breakpoint. Its place is looked up now, among the probes that exist.
    pub fn add(&self, request: impl Into<Break>) -> Result<Breakpoint, PlaceError> {
        self.add_all(vec![request.into()]).map(|mut added| added.remove(0))
    }

    /// Adds a breakpoint at each of these lines of the calling file, or none if one fails.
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
            entry.inspect(|entry| entry.is_enabled.store(is_enabled, Relaxed)).is_some()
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
                    let (id, is_enabled, hits) =
                        (BreakpointId(list.last_id), true.into(), 0.into());
                    Arc::new(Entry { id, request, probes, is_enabled, hits })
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
            gone.iter().for_each(|entry| entry.is_enabled.store(false, Relaxed));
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
        self.entries().iter().for_each(|entry| entry.hits.store(0, Relaxed));
    }
}

impl fmt::Debug for Breakpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list()).finish()
    }
}

impl Entry {
    pub(super) fn is_enabled(&self) -> bool {
        self.is_enabled.load(Relaxed)
    }

    /// Whether it is on, and set off by what `reason` stands for at `probe`.
    pub(super) fn watches(&self, reason: Reason, probe: Option<Probe>) -> bool {
        let is_own = || probe.is_some_and(|probe| self.probes.contains(&probe));
        let is_step =
            |it: Probe| it.is_tagged(SyntaxTag::Statement) || it.kind() == NodeKind::Function;
        self.is_enabled()
            && match (&self.request.trigger, reason) {
                (Trigger::Place(_) | Trigger::Event(_), Reason::Breakpoint | Reason::Event) => {
                    is_own()
                }
                (Trigger::Anywhere, Reason::Breakpoint) => probe.is_some_and(is_step),
                (Trigger::Panic, Reason::Panic)
                | (Trigger::Error, Reason::Error)
                | (Trigger::AllEvents, Reason::Panic | Reason::Error | Reason::Event) => true,
                _ => false,
            }
    }

    /// Counts `hit` if the condition holds, and returns whether to stop for it.
    pub(super) fn count(&self, hit: &Hit<'_>) -> bool {
        self.request.condition.as_ref().is_none_or(|holds| holds(hit))
            && self.hits.fetch_add(1, Relaxed) >= self.request.ignored
    }
}

/// One breakpoint as it was at one moment. It displays as a line of a list:
///
/// ```text
/// 2: src/parse.rs:14:5 in app::parse (moved from line 12), 3 hits
/// ```
#[derive(Clone)]
pub struct Breakpoint {
    entry: Arc<Entry>,
    is_enabled: bool,
    hits: u64,
}

impl Breakpoint {
    fn of(entry: &Arc<Entry>) -> Self {
        Self {
            entry: entry.clone(),
            is_enabled: entry.is_enabled(),
            hits: entry.hits.load(Relaxed),
        }
    }

    /// Its number.
    pub fn id(&self) -> BreakpointId {
        self.entry.id
    }

    /// The probes of its place or its named event.
    pub fn probes(&self) -> &[Probe] {
        &self.entry.probes
    }

    /// How often it was reached with its condition true, ignored hits included.
    pub fn hits(&self) -> u64 {
        self.hits
    }

    /// Whether it was switched on.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// The line that was asked for, if that has no probe and the breakpoint is further down.
    pub fn moved_from(&self) -> Option<u32> {
        let Trigger::Place(Place(Spot::Line(asked))) = &self.entry.request.trigger else {
            return None;
        };
        Some(asked.line()).filter(|&line| line != self.probes()[0].section().line())
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { id, request, probes, .. } = &*self.entry;
        write!(f, "{id}: ")?;
        match &request.trigger {
            Trigger::Place(_) => write!(f, "{} in {}", probes[0].section(), probes[0].function()),
            Trigger::Anywhere => f.write_str("anywhere"),
            Trigger::Panic => f.write_str("a panic"),
            Trigger::Error => f.write_str("a returned Err"),
            Trigger::Event(name) => {
                write!(f, "the event {}", probes[0].site().event_name().unwrap_or(name))
            }
            Trigger::AllEvents => f.write_str("any panic, returned Err or event"),
        }?;
        let notes = [
            self.moved_from().map(|line| format!(" (moved from line {line})")),
            request.condition.as_ref().map(|_| ", conditional".to_owned()),
            (request.ignored > 0).then(|| format!(", ignoring {}", request.ignored)),
            request.is_once.then(|| ", once".to_owned()),
            (!self.is_enabled).then(|| ", disabled".to_owned()),
            (self.hits > 0)
                .then(|| format!(", {} hit{}", self.hits, if self.hits == 1 { "" } else { "s" })),
        ];
        notes.iter().flatten().try_for_each(|note| f.write_str(note))
    }
}

impl fmt::Debug for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Breakpoint({self})")
    }
}

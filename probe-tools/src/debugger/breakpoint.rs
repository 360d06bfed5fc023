//! One breakpoint: what sets it off, and how it reads.

use super::place::{Place, Spot};
use super::request::{Break, Hit, Trigger};
use super::stop::Reason;
use probe_core::{NodeKind, Probe, SyntaxTag};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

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

/// A breakpoint as the list and the program's threads share it.
pub(super) struct Entry {
    pub(super) id: BreakpointId,
    pub(super) request: Break,
    pub(super) probes: Vec<Probe>,
    is_enabled: AtomicBool,
    hits: AtomicU64,
}

impl Entry {
    pub(super) fn new(number: u32, request: Break, probes: Vec<Probe>) -> Self {
        Self { id: BreakpointId(number), request, probes, is_enabled: true.into(), hits: 0.into() }
    }

    pub(super) fn set_enabled(&self, is_enabled: bool) {
        self.is_enabled.store(is_enabled, Relaxed);
    }

    pub(super) fn forget_hits(&self) {
        self.hits.store(0, Relaxed);
    }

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

/// A handle to one breakpoint, which can still be read once that is removed. It displays as a line
/// of a list:
///
/// ```text
/// 2: src/parse.rs:14:5 in app::parse (moved from line 12), 3 hits
/// ```
#[derive(Clone)]
pub struct Breakpoint {
    entry: Arc<Entry>,
}

impl Breakpoint {
    pub(super) fn of(entry: &Arc<Entry>) -> Self {
        Self { entry: entry.clone() }
    }

    /// Its number.
    pub fn id(&self) -> BreakpointId {
        self.entry.id
    }

    /// The probes of its place or its named event.
    pub fn probes(&self) -> &[Probe] {
        &self.entry.probes
    }

    /// How often it has been reached with its condition true, ignored hits included.
    pub fn hits(&self) -> u64 {
        self.entry.hits.load(Relaxed)
    }

    /// Whether it is switched on, and has not been removed.
    pub fn is_enabled(&self) -> bool {
        self.entry.is_enabled()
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
        let hits = self.hits();
        let notes = [
            self.moved_from().map(|line| format!(" (moved from line {line})")),
            request.condition.as_ref().map(|_| ", conditional".to_owned()),
            (request.ignored > 0).then(|| format!(", ignoring {}", request.ignored)),
            request.is_once.then(|| ", once".to_owned()),
            (!self.is_enabled()).then(|| ", disabled".to_owned()),
            (hits > 0).then(|| format!(", {hits} hit{}", if hits == 1 { "" } else { "s" })),
        ];
        notes.iter().flatten().try_for_each(|note| f.write_str(note))
    }
}

impl fmt::Debug for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Breakpoint({self})")
    }
}

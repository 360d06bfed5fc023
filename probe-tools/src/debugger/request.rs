//! What a breakpoint is asked to do.

use super::Place;
use crate::Captured;
use probe_core::Probe;
use std::fmt;
use std::str::FromStr;

/// What to stop at, and when. Add it to the [`Breakpoints`](super::Breakpoints).
#[must_use = "a break does nothing until it is added to a debugger's breakpoints"]
pub struct Break {
    pub(super) trigger: Trigger,
    pub(super) condition: Option<Condition>,
    pub(super) ignored: u64,
    pub(super) is_once: bool,
}

pub(super) type Condition = Box<dyn Fn(&Hit<'_>) -> bool + Send + Sync>;

#[derive(Clone, Debug)]
pub(super) enum Trigger {
    Place(Place),
    Anywhere,
    Panic,
    Error,
    Event(String),
    AllEvents,
}

impl Break {
    /// Stops just before the code at `place` runs. At a branch, it stops once that is decided.
    pub fn at(place: impl Into<Place>) -> Self {
        Self::on(Trigger::Place(place.into()))
    }

    /// Stops at every function and statement. With [`once`](Self::once), it pauses the program.
    pub fn anywhere() -> Self {
        Self::on(Trigger::Anywhere)
    }

    /// Stops when a panic begins, after its message is printed and before anything unwinds.
    ///
    /// This adds to the process's panic hook, so a panic of the handler or the condition aborts
    /// the process. A panic that bypasses the hook is seen only if stacks are recorded: without
    /// its message, as it leaves its first probed function.
    pub fn on_panic() -> Self {
        Self::on(Trigger::Panic)
    }

    /// Stops when a function with `#[probe(values)]` returns an `Err`. Unless stacks are recorded,
    /// it misses the calls that are running when it is added.
    pub fn on_error() -> Self {
        Self::on(Trigger::Error)
    }

    /// Stops at the [`event!`](probe_core::event) or the start of the
    /// [`event_span!`](probe_core::event_span) that is called `category:name`, or just `name`.
    pub fn on_event(name: impl Into<String>) -> Self {
        Self::on(Trigger::Event(name.into()))
    }

    /// Stops at every panic, `Err` and event.
    pub fn on_all_events() -> Self {
        Self::on(Trigger::AllEvents)
    }

    /// Passes over the hits for which `condition` is false, without counting them. It runs on the
    /// program's threads, with no lock held.
    pub fn when(self, condition: impl Fn(&Hit<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { condition: Some(Box::new(condition)), ..self }
    }

    /// Counts the first `hits` hits without stopping.
    pub fn ignoring(self, hits: u64) -> Self {
        Self { ignored: hits, ..self }
    }

    /// Removes the breakpoint at its first stop.
    pub fn once(self) -> Self {
        Self { is_once: true, ..self }
    }

    fn on(trigger: Trigger) -> Self {
        Self { trigger, condition: None, ignored: 0, is_once: false }
    }
}

impl From<Place> for Break {
    fn from(place: Place) -> Self {
        Self::at(place)
    }
}

impl fmt::Debug for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Break")
            .field("trigger", &self.trigger)
            .field("has_condition", &self.condition.is_some())
            .field("ignored", &self.ignored)
            .field("is_once", &self.is_once)
            .finish()
    }
}

/// What a condition can ask about. Nothing is formatted until it asks.
pub struct Hit<'a> {
    pub(super) probe: Option<Probe>,
    pub(super) argument: &'a dyn Fn(&str) -> Option<Captured>,
    pub(super) value: &'a dyn Fn() -> Option<String>,
}

impl Hit<'_> {
    /// Where the program is. A panic has none.
    pub fn probe(&self) -> Option<Probe> {
        self.probe
    }

    /// The `Debug` text of an argument of the innermost function, if that has `#[probe(values)]`.
    /// Past the function's entry, it is known only if stacks are recorded.
    pub fn argument(&self, name: &str) -> Option<String> {
        (self.argument)(name).map(|argument| argument.text)
    }

    /// An [`argument`](Self::argument), such as a number, read back from its text.
    pub fn parse<T: FromStr>(&self, name: &str) -> Option<T> {
        self.argument(name)?.parse().ok()
    }

    /// The text of the `Err`, the event's value or the panic's message.
    pub fn value(&self) -> Option<String> {
        (self.value)()
    }
}

impl fmt::Debug for Hit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hit").field("probe", &self.probe).finish_non_exhaustive()
    }
}

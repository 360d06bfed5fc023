//! One recorded event.

use crate::captured::{Captured, listed};
use crate::names::name_of;
use probe_core::{CallId, EventKind, NodeKind, Probe};
use std::fmt;
use std::time::Duration;

/// One thing that happened. It displays as a line of a trace, such as `-> app::add(a = 1, b = 2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// What happened.
    pub kind: EventKind,
    /// Where.
    pub probe: Probe,
    /// The call or span that it belongs to.
    pub call: Option<CallId>,
    /// The thread, numbered from 1 in the order in which tools first see threads. Every tool
    /// gives a thread the same number.
    pub thread: u32,
    /// How many traced calls and spans are open around it on its thread.
    pub depth: usize,
    /// The last traced probe in the enclosing call: its current statement if statements are
    /// traced, and otherwise the function.
    pub call_site: Option<Probe>,
    /// On entering a function with `#[probe(values)]`, its arguments.
    pub arguments: Vec<Captured>,
    /// What such a function returned, or the value of the user's own event.
    pub value: Option<Captured>,
    /// The time since the tracer was installed or reset.
    pub time: Duration,
}

impl Entry {
    /// The name of the user's own event, or else of the function.
    pub fn name(&self) -> &'static str {
        name_of(self.probe)
    }

    /// Whether this is the start of a call of a function.
    pub fn is_call(&self) -> bool {
        self.kind == EventKind::Enter && self.probe.kind() == NodeKind::Function
    }

    /// The argument `self`.
    pub fn receiver(&self) -> Option<&Captured> {
        self.arguments.first().filter(|first| first.name == "self")
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let texts = self.arguments.iter().chain(&self.value).map(|value| value.text.capacity());
        size_of::<Self>() + size_of_val(&self.arguments[..]) + texts.sum::<usize>()
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        match self.kind {
            EventKind::Enter if !self.is_call() => write!(f, ".. {}", self.probe),
            EventKind::Enter if self.arguments.is_empty() => write!(f, "-> {name}"),
            EventKind::Enter => write!(f, "-> {name}({})", listed(&self.arguments)),
            EventKind::Return | EventKind::End => write!(f, "<- {name}"),
            EventKind::ErrorReturn => write!(f, "<- {name} failed"),
            EventKind::Unwind => write!(f, "<- {name} unwound"),
            EventKind::Suspend => write!(f, "<- {name} suspended"),
            EventKind::Cancel => write!(f, "<- {name} cancelled"),
            EventKind::Resume => write!(f, "-> {name} resumed"),
            EventKind::Begin => write!(f, "-> {name}"),
            _ => write!(f, "** {name}"),
        }?;
        self.value.iter().try_for_each(|value| write!(f, " = {value}"))
    }
}

//! What a handler is shown, and what it can answer.

use super::{BreakpointId, Breakpoints};
use crate::Captured;
use probe_core::{CallId, Probe};
use std::fmt;

/// A stopped thread. The other threads run on until they stop too.
#[derive(Debug)]
pub struct Stop {
    pub(super) reason: Reason,
    pub(super) breakpoint_ids: Vec<BreakpointId>,
    pub(super) probe: Option<Probe>,
    pub(super) value: Option<String>,
    pub(super) frames: Vec<Frame>,
    pub(super) calls: Vec<Option<CallId>>,
    pub(super) last_error: Option<String>,
    pub(super) thread: u32,
    pub(super) breakpoints: Breakpoints,
}

impl Stop {
    /// Why the thread stopped.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The breakpoints that stopped it. There are none at the end of a step.
    pub fn breakpoint_ids(&self) -> &[BreakpointId] {
        &self.breakpoint_ids
    }

    /// Where it stopped, or the function that has returned. A panic has none.
    pub fn probe(&self) -> Option<Probe> {
        self.probe
    }

    /// The text of the returned value, the `Err`, the event's value or the panic's message.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    /// The probed calls on the thread, innermost first.
    ///
    /// Some code is a frame only while it is the innermost: a closure or `async` block away from
    /// its function, a call that began before stacks were recorded, and a function that
    /// [hides suspensions](probe_core::Site::hides_suspensions).
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The call of the frame at this index, unless that is a frame only while it is the innermost.
    pub fn call_of(&self, frame: usize) -> Option<CallId> {
        self.calls.get(frame).copied().flatten()
    }

    /// The last panic or `Err` on any thread. They are noted while stacks are recorded, or while
    /// a breakpoint waits for them.
    pub fn last_error(&self) -> Option<&str> {
        self.last_error.as_deref()
    }

    /// The thread's number, as a [trace](crate::tracer::Entry::thread) has it.
    pub fn thread(&self) -> u32 {
        self.thread
    }

    /// The debugger's breakpoints, which the handler may change.
    pub fn breakpoints(&self) -> &Breakpoints {
        &self.breakpoints
    }
}

/// Why a thread stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It reached a breakpoint's place.
    Breakpoint,
    /// A step has ended.
    Step,
    /// The call that was stepped out of has returned, and is no longer among the frames.
    Returned,
    /// A panic has begun.
    Panic,
    /// The innermost call is returning an `Err`.
    Error,
    /// It reached the user's own event.
    Event,
}

/// How a stopped thread goes on. A step in a recorded call follows its future to any thread. A step
/// ends early at a breakpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resume {
    /// Runs to the next breakpoint.
    Continue,
    /// Stops at the next statement or function.
    StepInto,
    /// Stops at the next statement of this call, or of its caller once it has ended.
    StepOver,
    /// Stops when this call has returned.
    StepOut,
    /// Stops in the native debugger that is attached to the process, and then continues. Without
    /// one, or on a system other than Linux and Windows, it says so on stderr and continues.
    Trap,
}

/// A thread that is in a probed call, as [`Debugger::threads`](super::Debugger::threads) found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thread {
    pub(super) number: u32,
    pub(super) name: String,
    pub(super) frames: Vec<Frame>,
}

impl Thread {
    /// As [`Stop::thread`] has it.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The system's name for it, which may be cut short or empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its probed calls, innermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }
}

/// One probed call. It displays as `app::parse(text = "1") at src/parse.rs:14`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub(super) current: Probe,
    pub(super) arguments: Vec<Captured>,
}

impl Frame {
    /// The function's qualified name.
    pub fn function(&self) -> &'static str {
        self.current.function()
    }

    /// The last probe that the call reached: its current statement, or at first its entry.
    pub fn current(&self) -> Probe {
        self.current
    }

    /// With `#[probe(values)]`, the arguments as they were when the call began.
    pub fn arguments(&self) -> &[Captured] {
        &self.arguments
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.function())?;
        if !self.arguments.is_empty() {
            write!(f, "({})", crate::captured::listed(&self.arguments))?;
        }
        match self.current.section() {
            section if section.is_none() => Ok(()),
            section => write!(f, " at {}:{}", section.file(), section.line()),
        }
    }
}

//! What the prompt and a debugged process say to each other.

pub use super::condition::Condition;
pub use super::path::{Missing, is_path};
pub use super::template::Template;

use super::{Process, Spot};
use probe_tools::{Captured, debugger};
use serde::{Deserialize, Serialize};

/// From the prompt. All but `Resume` get one [`Report`] in reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Adds the breakpoint, or replaces the one with its number.
    Set(Spec),
    Enable(u32, bool),
    Remove(u32),
    Hits(u32),
    /// Asks for the probes of the function that has the probe with this id.
    Probes(u32),
    Threads,
    /// The stopped thread answers, with [`Report::Seen`].
    Look(Look),
    /// Lets a new or a stopped process run.
    Resume(Motion),
}

/// From a process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    /// It waits before `main` until it is resumed.
    Started(Process),
    Stopped(Box<Snapshot>),
    /// The number of a logpoint, and its message.
    Logged(u32, String),
    /// With the line that was asked for, if the breakpoint had to move.
    Placed(Vec<Spot>, Option<u32>),
    Refused(String),
    Done,
    Hits(u64),
    Probes(Vec<Spot>),
    Threads(Vec<Thread>),
    /// With the number of the [`Look`]. `None` means that the frame has lent no variables.
    Seen(u64, Result<Option<Vec<Variable>>, String>),
}

/// Asks for variables of the stopped thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub number: u64,
    pub frame: usize,
    pub subject: Subject,
}

/// A path is a variable's name, and then those of fields, with dots between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Locals,
    Value(String),
    Fields(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// In place of a value that cannot be read, it has the reason in angle brackets.
    pub shown: Captured,
    pub type_name: Option<String>,
    pub has_fields: bool,
}

/// A thread that may be running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub number: u32,
    pub name: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Motion {
    Continue,
    Into,
    Over,
    Out,
    /// Into the native debugger.
    Trap,
}

/// A breakpoint as the user asked for it. Each process finds its own probes for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub number: u32,
    pub target: Target,
    pub condition: Option<Condition>,
    /// With one, it is a logpoint, which never stops.
    pub message: Option<Template>,
    pub ignore: u64,
    pub is_once: bool,
    pub is_enabled: bool,
}

impl Spec {
    pub fn new(target: Target) -> Self {
        Self {
            number: 0,
            target,
            condition: None,
            message: None,
            ignore: 0,
            is_once: false,
            is_enabled: true,
        }
    }

    /// The variables that its condition and its message need.
    pub fn variables(&self) -> Vec<&str> {
        let tested = self.condition.iter().flat_map(Condition::paths);
        let paths = tested.chain(self.message.iter().flat_map(Template::paths));
        paths.filter_map(|path| path.split('.').next()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Place(String),
    Anywhere,
    Panic,
    Error,
    Event(String),
    AllEvents,
}

/// A stopped thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub cause: Cause,
    /// The numbers of the breakpoints that were hit.
    pub hit: Vec<u32>,
    /// Those of them whose condition could not be tested, and why.
    pub untested: Vec<(u32, String)>,
    pub spot: Option<Spot>,
    pub value: Option<String>,
    pub last_error: Option<String>,
    pub thread: u32,
    pub thread_name: Option<String>,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Breakpoint,
    Step,
    Returned,
    Panic,
    Error,
    Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub spot: Spot,
    pub arguments: Vec<Captured>,
}

impl Frame {
    pub fn argument(&self, name: &str) -> Option<&Captured> {
        self.arguments.iter().find(|it| it.name == name)
    }
}

impl From<&debugger::Frame> for Frame {
    fn from(frame: &debugger::Frame) -> Self {
        Self { spot: frame.current().into(), arguments: frame.arguments().to_vec() }
    }
}

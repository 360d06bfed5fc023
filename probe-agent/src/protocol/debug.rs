//! What the prompt and a debugged process say to each other.

pub use super::condition::Condition;
pub use super::template::Template;

use super::{Process, Spot};
use probe_tools::Captured;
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

    /// The names in its condition and its message.
    pub fn arguments(&self) -> Vec<&str> {
        let tested = self.condition.iter().flat_map(Condition::arguments);
        tested.chain(self.message.iter().flat_map(Template::arguments)).collect()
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

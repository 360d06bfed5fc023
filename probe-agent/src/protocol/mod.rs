//! What `cargo probe` and the agents say to each other.
//!
//! The command leaves a [`Request`] in a folder. Each process that finds it adds a file with its
//! [`Process`] as it starts, and one with its [`Results`] as it ends. Under the debugger they also
//! exchange [`debug`] messages over a socket. Each of these travels as a [`Message`].

mod condition;
pub mod debug;
mod message;
mod path;
mod selection;
pub mod socket;
mod template;

pub use message::Message;
pub use selection::Selection;

use debug::{Report, Target};
use probe_core::{Probe, Site};
use probe_tools::{Profile, Trace};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The name of the request's file. Without it, a process runs as if it had no agent.
pub const REQUEST: &str = "request";
/// The extension of a [`Process`]'s file. It is locked while results are written after a signal.
pub const STARTED: &str = "started";
/// The extension of the file with that process's [`Results`].
pub const RESULTS: &str = "results";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub selection: Selection,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Answer, and end before any of the program's code runs.
    Answer {
        question: Question,
        /// The programs that must answer too, although Cargo does not start them.
        helpers: Vec<PathBuf>,
    },
    /// Run under a tool, and leave its data at exit.
    Record {
        recorder: Recorder,
        /// Whether it is left before death by SIGINT or SIGTERM too.
        catches_signals: bool,
    },
    /// Run under the prompt that listens at this socket.
    Debug { socket: PathBuf },
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Which probes are selected?
    Probes,
    /// What would the debugger reply to a breakpoint on each of these?
    Breakpoints(Vec<Target>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Recorder {
    Tracer {
        memory_limit: usize,
        value_limit: usize,
    },
    /// Without a limit, it keeps only sums and no zones.
    Profiler {
        zone_limit: Option<usize>,
        is_adaptive: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub id: u32,
    /// The path of its program.
    pub executable: String,
}

#[derive(Serialize, Deserialize)]
pub enum Results {
    Probes(Vec<Spot>),
    Breakpoints(Vec<Report>),
    /// The selection passes none of the program's probes, so nothing could be recorded.
    NothingSelected,
    /// None of the selected code ran.
    NothingRan,
    Trace(Trace),
    Profile(Box<Profile>),
}

/// A probe of some process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub id: u32,
    /// Its file is spelled as the compiler spelled it.
    #[serde(with = "probe_tools::stored")]
    pub site: Site,
}

impl From<Probe> for Spot {
    fn from(probe: Probe) -> Self {
        Self { id: probe.id().get(), site: probe.site().clone() }
    }
}

//! Follows the run: lets processes in, and gives their stops one at a time.

use super::breakpoints::Breakpoints;
use super::channel::{Channel, Event, Process};
use super::program::Program;
use super::sources::Sources;
use crate::status;
use probe_agent::protocol::debug::{Cause, Motion, Snapshot, Spec};
use std::sync::Arc;
use std::time::Duration;

/// How often to look for Cargo's end, and for the user's wishes.
pub const TICK: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Session<'a> {
    pub sources: Sources<'a>,
    pub breakpoints: Breakpoints<'a>,
    /// `None` once the program runs on without stops.
    channel: Option<Channel>,
    program: Program,
}

pub enum Happening {
    /// It waits before `main` to be resumed, and has given these breakpoints their first place.
    Joined(Arc<Process>, Vec<u32>),
    Stopped(Stop),
    Exited(i32),
}

/// A thread that waits for its process to be resumed.
pub struct Stop {
    pub process: Arc<Process>,
    pub snapshot: Box<Snapshot>,
    /// The user's breakpoints that it has hit.
    pub hit: Vec<Spec>,
}

impl Stop {
    pub fn warn_of_untested(&self) {
        for (number, why) in &self.snapshot.untested {
            status::warning(format_args!("breakpoint {number} cannot test its condition: {why}"));
        }
    }
}

impl<'a> Session<'a> {
    pub fn new(
        sources: Sources<'a>,
        breakpoints: Breakpoints<'a>,
        channel: Channel,
        program: Program,
    ) -> Self {
        Self { sources, breakpoints, channel: Some(channel), program }
    }

    /// Waits for a [`TICK`] at most.
    pub fn next(&mut self) -> Option<Happening> {
        if let Some(code) = self.exit_code() {
            return Some(Happening::Exited(code));
        }
        let Some(channel) = &self.channel else {
            std::thread::sleep(TICK);
            return None;
        };
        match channel.next(TICK)? {
            Event::Joined(process) => {
                let placed = self.breakpoints.join(process.clone());
                return Some(Happening::Joined(process, placed));
            }
            Event::Left(process) => self.breakpoints.leave(&process),
            Event::Stopped(process, snapshot) => {
                let is_step = matches!(snapshot.cause, Cause::Step | Cause::Returned);
                if is_step || snapshot.hit.is_empty() || self.breakpoints.wants(&snapshot.hit) {
                    let hit = self.breakpoints.stopped(&snapshot.hit);
                    return Some(Happening::Stopped(Stop { process, snapshot, hit }));
                }
                process.resume(Motion::Continue);
            }
        }
        None
    }

    /// Cargo's, once it has ended and all that was logged is printed.
    pub fn exit_code(&mut self) -> Option<i32> {
        let code = self.program.code()?;
        // A process that lives on is not waited for.
        while self.breakpoints.has_logpoints()
            && !self.breakpoints.processes().is_empty()
            && let Some(Event::Left(process)) =
                self.channel.as_ref().and_then(|it| it.next(PATIENCE))
        {
            self.breakpoints.leave(&process);
        }
        self.hang_up();
        Some(code)
    }

    pub fn has_hung_up(&self) -> bool {
        self.channel.is_none()
    }

    /// Lets the program run on without stops.
    pub fn hang_up(&mut self) {
        self.channel = None;
        self.breakpoints.processes().iter().for_each(|process| process.hang_up());
    }

    pub fn kill(&mut self) {
        let known = Vec::from_iter(self.breakpoints.processes().iter().map(|it| it.name.id));
        self.program.kill(&known);
    }
}

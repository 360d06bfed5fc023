//! Follows the run: lets processes in, and brings their stops to the prompt one at a time.

use super::breakpoints::Breakpoints;
use super::channel::{Channel, Event, Process};
use super::input::Input;
use super::program::Program;
use super::prompt::{Prompt, Verdict};
use super::say;
use super::sources::Sources;
use super::view::View;
use crate::status;
use anyhow::{Context, Result};
use probe_agent::protocol::debug::{Cause, Condition, Motion, Order, Snapshot};
use signal_hook::consts::SIGINT;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How often to look for Ctrl-C and for Cargo's end.
const TICK: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Session<'a> {
    sources: Sources<'a>,
    breakpoints: Breakpoints<'a>,
    is_interactive: bool,
    prompt: Prompt,
    /// `None` after the end of the input.
    channel: Option<Channel>,
    /// With the id of its process.
    last_stop: Option<(u32, Snapshot)>,
}

impl<'a> Session<'a> {
    pub fn new(
        sources: Sources<'a>,
        breakpoints: Breakpoints<'a>,
        input: Input,
        channel: Channel,
    ) -> Self {
        let (is_interactive, prompt) = (input.is_terminal(), Prompt::new(input));
        Self {
            sources,
            breakpoints,
            is_interactive,
            prompt,
            channel: Some(channel),
            last_stop: None,
        }
    }

    /// Returns the code to exit with.
    pub fn run(mut self, command: &mut Command) -> Result<i32> {
        let ctrl_c = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(SIGINT, ctrl_c.clone()).context("cannot handle Ctrl-C")?;
        let mut program = Program::start(command, self.is_interactive)?;
        let mut was_interrupted = false;
        loop {
            if let Some(code) = program.code() {
                self.await_last_messages();
                if self.last_stop.is_none() {
                    status::note("the program ended without a stop");
                }
                self.breakpoints.warn_of_pending();
                status::step("Exited", format_args!("with status {code}"));
                self.hang_up();
                return Ok(code);
            }
            if ctrl_c.swap(false, Ordering::SeqCst) {
                if std::mem::replace(&mut was_interrupted, true) {
                    self.kill(&mut program);
                    return Ok(128 + SIGINT);
                }
                self.interrupt();
            }
            let Some(channel) = &self.channel else {
                std::thread::sleep(TICK);
                continue;
            };
            match channel.next(TICK) {
                Some(Event::Joined(process)) => self.breakpoints.join(process),
                Some(Event::Left(process)) => self.breakpoints.leave(&process),
                Some(Event::Stopped(process, stop)) => {
                    match self.attend(&process, &stop) {
                        Verdict::Resume(motion) => process.tell(&Order::Resume(motion)),
                        Verdict::RunOn => self.hang_up(),
                        Verdict::Quit => {
                            self.kill(&mut program);
                            return Ok(0);
                        }
                    }
                    was_interrupted = false;
                }
                None => {}
            }
        }
    }

    /// A process leaves once all that it has logged is printed. One that lives on is not waited for.
    fn await_last_messages(&mut self) {
        while self.breakpoints.has_logpoints()
            && !self.breakpoints.processes().is_empty()
            && let Some(Event::Left(process)) =
                self.channel.as_ref().and_then(|it| it.next(PATIENCE))
        {
            self.breakpoints.leave(&process);
        }
    }

    fn attend(&mut self, process: &Process, stop: &Snapshot) -> Verdict {
        let is_step = matches!(stop.cause, Cause::Step | Cause::Returned);
        if !is_step && !stop.hit.is_empty() && !self.breakpoints.wants(&stop.hit) {
            return Verdict::Resume(Motion::Continue);
        }
        let hit = self.breakpoints.stopped(&stop.hit);
        let view = View { sources: self.sources, process, stop, selected: 0 };
        let last = self.last_stop.replace((process.name.id, stop.clone()));
        let last = last.filter(|(id, last)| *id == process.name.id && last.thread == stop.thread);
        if last.is_none() {
            // libtest leaves its line open while a test runs.
            say(format_args!("\n[{}]\n", view.thread()));
        }
        say(view.announcement(&hit, last.as_ref().map(|it| &it.1)));
        for spec in &hit {
            let is_lacking =
                |name: &&str| !view.frame().is_ok_and(|it| it.argument(name).is_some());
            if let Some(name) =
                spec.condition.iter().flat_map(Condition::arguments).find(is_lacking)
            {
                status::warning(format_args!(
                    "breakpoint {} cannot test its condition: no argument `{name}` was captured here",
                    spec.number
                ));
            }
        }
        self.prompt.converse(view, &mut self.breakpoints)
    }

    fn interrupt(&mut self) {
        if !self.is_interactive {
            // The program got it too, and does what it always does.
            self.hang_up();
        } else if self.channel.is_some() {
            self.breakpoints.stop_at_next_probe();
            status::note("stopping at the next probe; Ctrl-C again kills the program");
        } else {
            status::note("Ctrl-C again kills the program");
        }
    }

    fn hang_up(&mut self) {
        self.channel = None;
        self.breakpoints.processes().iter().for_each(|process| process.hang_up());
    }

    fn kill(&self, program: &mut Program) {
        program.kill(&self.breakpoints.processes().iter().map(|it| it.name.id).collect::<Vec<_>>());
    }
}

//! `debug`: runs the program under a prompt.

mod command;
mod conversation;
mod help;
mod input;
mod values;
mod view;

use super::launch::{Launch, launch};
use super::say;
use super::session::{Happening, Session, Stop};
use crate::cargo_args::CargoArgs;
use crate::cli::Debug;
use crate::commands::agent::build;
use crate::status;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use conversation::{Prompt, Verdict};
use input::Input;
use probe_agent::protocol::debug::Motion;
use signal_hook::consts::SIGINT;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use view::View;

pub fn debug(workspace: &Workspace, options: &Debug, args: &CargoArgs) -> Result<i32> {
    let input = Input::open(options.commands.as_deref(), workspace.folder.join("history"))?;
    // Each would swallow some of what is meant for the other.
    let is_script = options.commands.is_none() && !input.is_terminal();
    let stdin = if is_script { Stdio::null() } else { Stdio::inherit() };
    let code = launch((workspace, options, args), stdin, |launch| run(launch, input))?;
    Ok(code.unwrap_or(build::FAILED))
}

/// Returns the code to exit with.
fn run(mut launch: Launch, input: Input) -> Result<i32> {
    let ctrl_c = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, ctrl_c.clone()).context("cannot handle Ctrl-C")?;
    if launch.breakpoints.is_empty() {
        launch.breakpoints.stop_at_next_probe();
    }
    let is_interactive = input.is_terminal();
    let (mut session, mut prompt) = (launch.start(is_interactive)?, Prompt::new(input));
    let (mut was_interrupted, mut last_stop) = (false, None);
    loop {
        match session.next() {
            Some(Happening::Joined(process, _)) => process.resume(Motion::Continue),
            Some(Happening::Stopped(stop)) => {
                let view = announce(&session, &stop, last_stop.as_ref());
                match prompt.converse(view, &mut session.breakpoints) {
                    Verdict::Resume(motion) => stop.process.resume(motion),
                    Verdict::RunOn => session.hang_up(),
                    Verdict::Quit => {
                        session.kill();
                        return Ok(0);
                    }
                }
                (was_interrupted, last_stop) = (false, Some(stop));
            }
            Some(Happening::Exited(code)) => {
                if last_stop.is_none() {
                    status::note("the program ended without a stop");
                }
                session.breakpoints.warn_of_pending();
                status::step("Exited", format_args!("with status {code}"));
                return Ok(code);
            }
            None => {}
        }
        if ctrl_c.swap(false, Ordering::SeqCst) {
            if std::mem::replace(&mut was_interrupted, true) {
                session.kill();
                return Ok(128 + SIGINT);
            }
            interrupt(&mut session, is_interactive);
        }
    }
}

fn announce<'a: 'b, 'b>(session: &Session<'a>, stop: &'b Stop, last: Option<&Stop>) -> View<'b> {
    let view = View {
        sources: session.sources,
        process: &stop.process,
        stop: &stop.snapshot,
        selected: 0,
    };
    let thread = |it: &Stop| (it.process.name.id, it.snapshot.thread);
    let last = last.filter(|last| thread(last) == thread(stop));
    if last.is_none() {
        // libtest leaves its line open while a test runs.
        say(format_args!("\n[{}]\n", view.thread()));
    }
    say(view.announcement(&stop.hit, last.map(|it| &*it.snapshot)));
    stop.warn_of_untested();
    view
}

fn interrupt(session: &mut Session, is_interactive: bool) {
    if !is_interactive {
        // The program got it too, and does what it always does.
        session.hang_up();
    } else if session.has_hung_up() {
        status::note("Ctrl-C again kills the program");
    } else {
        session.breakpoints.stop_at_next_probe();
        status::note("stopping at the next probe; Ctrl-C again kills the program");
    }
}

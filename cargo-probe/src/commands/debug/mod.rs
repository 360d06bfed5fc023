//! `debug`: runs the program under a prompt, which lives in this process.

mod breakpoints;
mod channel;
mod command;
mod flags;
mod help;
mod input;
mod program;
mod prompt;
mod session;
mod sources;
mod view;

use super::agent::build::{self, Builder};
use super::agent::{self, listing, values};
use crate::cargo_args::CargoArgs;
use crate::cli::Debug;
use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use breakpoints::Breakpoints;
use channel::Channel;
use command::Wanted;
use input::Input;
use probe_agent::protocol::{Request, Task};
use probe_core::SyntaxTag;
use session::Session;
use sources::Sources;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

pub fn debug(workspace: &Workspace, options: &Debug, args: &CargoArgs) -> Result<i32> {
    let selection = options.filter.selection();
    ensure!(
        selection.tags.is_empty(),
        "`debug` needs every function and statement, so it has no --tag"
    );
    let wanted =
        options.breaks.iter().map(|it| it.parse().with_context(|| format!("--break {it}")));
    let wanted: Vec<Wanted> = wanted.collect::<Result<_>>()?;
    let input = Input::open(options.commands.as_deref(), workspace.folder.join("history"))?;
    let stdin = match &options.stdin {
        Some(path) => open(path)?.into(),
        // Each would swallow some of what is meant for the other.
        None if options.commands.is_none() && !input.is_terminal() => Stdio::null(),
        None => Stdio::inherit(),
    };

    let (_lock, exchange) = agent::prepare(workspace, args)?;
    let builder = Builder::new(workspace, args, &options.reach, &[SyntaxTag::Statement])?
        .with_mutant(options.mutant.as_deref())?;
    let built = match options.no_values {
        true => builder.build_plain()?,
        false => values::build(&builder, &exchange, &selection, "debugged")?,
    };
    let Some(built) = built else { return Ok(build::FAILED) };

    let sources = Sources { workspace, built: &built };
    let mut breakpoints = Breakpoints::new(sources, !options.no_values);
    let specs = flags::specs(sources, &wanted, &options.catch);
    flags::check(sources, &specs, |question| {
        listing::before_main(&builder, &built, &exchange, &selection, question)
    })?;
    if specs.is_empty() {
        breakpoints.stop_at_next_probe();
    }
    for spec in specs {
        breakpoints.add(spec, true)?;
    }

    let channel = Channel::open(built.programs.clone())?;
    let request = Request { selection, task: Task::Debug { socket: channel.path() } };
    let mut command = builder.run();
    let session = Session::new(sources, breakpoints, input, channel);
    Ok(exchange.ask(&request, || session.run(command.stdin(stdin)), |_| false)?.0)
}

fn open(path: &Path) -> Result<File> {
    ensure!(!path.is_dir(), "{} is a folder", path.display());
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A closed stdout must not end the program.
fn say(text: impl Display) {
    let mut stdout = std::io::stdout();
    let _ = write!(stdout, "{text}").and_then(|()| stdout.flush());
}

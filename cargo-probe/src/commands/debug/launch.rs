//! Builds the program for debugging, and checks the breakpoints of the command line.

use super::breakpoints::Breakpoints;
use super::channel::Channel;
use super::flags::{self, Wanted};
use super::program::Program;
use super::session::Session;
use super::sources::Sources;
use crate::cargo_args::CargoArgs;
use crate::cli::Debug;
use crate::commands::agent::build::Builder;
use crate::commands::agent::{self, listing, values};
use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use probe_agent::protocol::{Request, Task};
use probe_core::SyntaxTag;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

/// A program that is built, and has not started.
pub struct Launch<'a> {
    pub command: Command,
    pub breakpoints: Breakpoints<'a>,
    sources: Sources<'a>,
    channel: Channel,
}

impl<'a> Launch<'a> {
    /// See [`Program::start`].
    pub fn start(mut self, outlives_ctrl_c: bool) -> Result<Session<'a>> {
        let program = Program::start(&mut self.command, outlives_ctrl_c)?;
        Ok(Session::new(self.sources, self.breakpoints, self.channel, program))
    }
}

/// Gives what `drive` returns, or `None` after a failed build, which has been explained. `stdin` is
/// the program's, unless `options` name a file.
pub fn launch<T>(
    (workspace, options, args): (&Workspace, &Debug, &CargoArgs),
    stdin: Stdio,
    drive: impl FnOnce(Launch) -> Result<T>,
) -> Result<Option<T>> {
    let selection = options.filter.selection();
    ensure!(
        selection.tags.is_empty(),
        "`debug` needs every function and statement, so it has no --tag"
    );
    let wanted =
        options.breaks.iter().map(|it| it.parse().with_context(|| format!("--break {it}")));
    let wanted: Vec<Wanted> = wanted.collect::<Result<_>>()?;
    let stdin = options.stdin.as_deref().map(open).transpose()?.map_or(stdin, Stdio::from);

    let (_lock, exchange) = agent::prepare(workspace, args)?;
    let mut builder = Builder::new(workspace, args, &options.reach, &[SyntaxTag::Statement])?
        .with_mutant(options.mutant.as_deref())?;
    builder.lends = true;
    let built = match options.no_values {
        true => builder.build_plain()?,
        false => values::build(&builder, &exchange, &selection, "debugged")?,
    };
    let Some(built) = built else { return Ok(None) };

    let sources = Sources { workspace, built: &built };
    let mut breakpoints = Breakpoints::new(sources, !options.no_values);
    let specs = flags::specs(sources, &wanted, &options.catch);
    flags::check(sources, &specs, |question| {
        listing::before_main(&builder, &built, &exchange, &selection, question)
    })?;
    for spec in specs {
        breakpoints.add(spec, true)?;
    }

    let channel = Channel::open(built.programs.clone())?;
    let request = Request { selection, task: Task::Debug { socket: channel.path() } };
    let mut command = builder.run();
    command.stdin(stdin);
    let launch = Launch { command, breakpoints, sources, channel };
    Ok(Some(exchange.ask(&request, || drive(launch), |_| false)?.0))
}

pub fn open(path: &Path) -> Result<File> {
    ensure!(!path.is_dir(), "{} is a folder", path.display());
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

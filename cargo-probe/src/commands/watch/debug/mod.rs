//! `debug`: runs the program under a prompt, which lives in this process.

mod breakpoints;
mod channel;
mod command;
mod help;
mod input;
mod program;
mod prompt;
mod session;
mod sources;
mod view;

use super::build::{self, Builder, Built};
use super::exchange::Exchange;
use super::{listing, values};
use crate::agent::debug::protocol::{Report, Spec, Target, Wire};
use crate::agent::request::Request;
use crate::cli::{CargoArgs, Debug};
use crate::files;
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use breakpoints::Breakpoints;
use channel::Channel;
use command::Wanted;
use input::Input;
use session::Session;
use sources::Sources;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

pub fn debug(workspace: Workspace, options: &Debug, args: &CargoArgs) -> Result<i32> {
    ensure!(options.filter.tag.is_empty(), "`debug` needs every function and statement, so it has no --tag");
    let wanted = options.breaks.iter().map(|it| it.parse().with_context(|| format!("--break {it}")));
    let wanted: Vec<Wanted> = wanted.collect::<Result<_>>()?;
    let input = Input::open(options.commands.as_deref(), workspace.folder.join("history"))?;
    let stdin = match &options.stdin {
        Some(path) => open(path)?.into(),
        // Each would swallow some of what is meant for the other.
        None if options.commands.is_none() && !input.is_terminal() => Stdio::null(),
        None => Stdio::inherit(),
    };

    let (_lock, workspace, exchange) = super::prepare(workspace, args)?;
    let builder = Builder::new(&workspace, args, &["statement".to_owned()])?;
    let selection = options.filter.request();
    let built = match options.no_values {
        true => builder.build_plain()?,
        false => values::build(&builder, &exchange, &selection, "debugged")?,
    };
    let Some(built) = built else { return Ok(build::FAILED) };

    let sources = Sources { workspace: &workspace, mirror: &built.mirror };
    let mut breakpoints = Breakpoints::new(sources, !options.no_values);
    for spec in checked(&wanted, &builder, &built, &exchange, &selection)? {
        breakpoints.add(spec, true)?;
    }
    for what in &options.catch {
        breakpoints.add(Spec::new(command::catch(what)), true)?;
    }
    if wanted.is_empty() && options.catch.is_empty() {
        breakpoints.stop_at_next_probe();
    }

    let channel = Channel::open()?;
    let request = (selection.with("tool", ["debug"]))
        .with("socket", [files::utf8(&channel.path())?])
        .with("value-limit", options.value_limit);
    let mut command = builder.runner.run(&workspace, &built.mirror, &built.args, false);
    let session = Session::new(sources, breakpoints, input, channel);
    Ok(exchange.ask(&request, || session.run(command.stdin(stdin)), |_| false)?.0)
}

/// The breakpoints of `--break`, if some program has the place of each. No `main` runs for this.
fn checked(
    wanted: &[Wanted],
    builder: &Builder,
    built: &Built,
    exchange: &Exchange,
    selection: &Request,
) -> Result<Vec<Spec>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let sources = Sources { workspace: builder.workspace, mirror: &built.mirror };
    let each = || wanted.iter().flat_map(|it| it.places.iter().map(|place| (place, &it.condition)));
    let places = each().map(|(place, _)| sources.for_process(place));
    let request = selection.clone().with("tool", ["places"]).with("place", places);
    let answers = listing::before_main(builder, built, exchange, &request)?;
    let mut answers: Vec<&[u8]> = answers.iter().map(|it| &it.places[..]).collect();

    let mut specs = Vec::new();
    for (place, condition) in each() {
        let target = Target::Place(sources.for_process(place));
        let spec = Spec { condition: condition.clone(), ..Spec::new(target) };
        let replies: Vec<Report> = answers.iter_mut().flat_map(Report::receive).collect();
        judge(sources, &spec, &replies).with_context(|| format!("--break {place}"))?;
        specs.push(spec);
    }
    Ok(specs)
}

fn judge(sources: Sources, spec: &Spec, replies: &[Report]) -> Result<()> {
    let mut refusals = Vec::new();
    for reply in replies {
        match reply {
            Report::Placed(spots, _) => return breakpoints::check_condition(sources, spec, spots),
            Report::Refused(why) => refusals.push(why),
            _ => {}
        }
    }
    // The longest has the most near matches.
    let why = refusals.iter().max_by_key(|why| why.len()).context("no program has probes")?;
    bail!(sources.unmirrored(why))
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

//! `trace` and `profile`: build with the agent, run, and put the answers of the processes together.

mod build;
#[cfg(unix)]
mod debug;
mod exchange;
mod exports;
mod listing;
mod output;
mod short;
mod values;

#[cfg(unix)]
pub use debug::debug;

use crate::agent::request::Request;
use crate::cargo_args::CargoArgs;
use crate::cli::{Profile, Trace, Watch};
use crate::workspace::Workspace;
use crate::{cargo, status};
use anyhow::{Result, ensure};
use build::Builder;
use exchange::Exchange;
use output::Format;
use std::fs::File;

/// The codes for death by SIGINT and by SIGTERM.
const STOPPED: [i32; 2] = [130, 143];

/// What differs between the two commands.
struct Job<'a> {
    options: &'a Watch,
    request: Request,
    format: Format,
    captures_values: bool,
}

pub fn trace(workspace: &Workspace, options: &Trace, args: CargoArgs) -> Result<i32> {
    let request = (options.watch.selection())
        .with("tool", ["trace"])
        .with("report", &options.report)
        .with("memory-limit", options.memory_limit)
        .with("value-limit", options.value_limit);
    let captures_values = options.values || options.report.as_deref() == Some("repeated");
    let job = Job { options: &options.watch, request, format: Format::Text, captures_values };
    watch(workspace, &job, &args)
}

pub fn profile(workspace: &Workspace, options: &Profile, mut args: CargoArgs) -> Result<i32> {
    for tag in &options.watch.filter.tag {
        ensure!(
            tag == "function" || tag == "event",
            "`profile` times only functions and events; `trace` takes --tag {tag}"
        );
    }
    let has_profile = args.has("--release") || args.has("--profile");
    ensure!(!(has_profile && options.debug), "give only one of --debug, --release and --profile");
    if !has_profile && !options.debug {
        args.add_switch("--release");
    }
    let (report, format) = match options {
        Profile { tree: true, .. } => ("tree", Format::Text),
        Profile { chrome: true, .. } => ("chrome", Format::Chrome),
        Profile { folded: true, .. } => ("folded", Format::Folded),
        Profile { flamegraph: true, .. } => ("folded", Format::FlameGraph),
        _ => ("table", Format::Text),
    };
    let request = (options.watch.selection())
        .with("tool", ["profile"])
        .with("report", [report])
        .with("zone-limit", options.zone_limit);
    let job = Job { options: &options.watch, request, format, captures_values: false };
    watch(workspace, &job, &args)
}

/// Takes the workspace's lock.
fn prepare(workspace: &Workspace, args: &CargoArgs) -> Result<(File, Exchange)> {
    ensure!(
        !args.has("--doc"),
        "doc tests cannot be watched; move the code to a test or an example"
    );
    Ok((workspace.lock()?, Exchange::open(workspace)?))
}

fn watch(workspace: &Workspace, job: &Job, args: &CargoArgs) -> Result<i32> {
    let (_lock, exchange) = prepare(workspace, args)?;
    let destination = job.options.output_path.as_deref();
    output::prepare(destination)?;
    let builder = Builder::new(workspace, args, &job.options.reach, &job.options.filter.tag)?;

    let selection = job.options.selection();
    let built = if job.captures_values && !job.options.list_probes {
        values::build(&builder, &exchange, &selection, "traced")?
    } else {
        builder.build_plain()?
    };
    let Some(built) = built else { return Ok(build::FAILED) };
    if job.options.list_probes {
        let programs = listing::ask(&builder, &built, &exchange, &selection)?;
        return output::write(destination, &listing::render(&programs)).map(|()| 0);
    }

    let mut command = builder.run();
    if destination.is_none() {
        command.stdout(std::io::stderr());
    }
    let request =
        job.request.clone().with("leave-signals", job.options.leave_signals.then_some(""));
    let run = || cargo::status_despite_interrupts(&mut command).map(cargo::exit_code);
    let (code, answers) = exchange.ask(&request, run, |code| STOPPED.contains(code))?;
    match output::emit(&answers, job.format, destination) {
        // The program's own failure says more than ours.
        Err(error) if code != 0 => status::error(format_args!("{error:#}")),
        emitted => emitted?,
    }
    let excluded: Vec<_> = request.all("exclude-function").collect();
    short::suggest(&answers, &excluded, &workspace.events())?;
    Ok(code)
}

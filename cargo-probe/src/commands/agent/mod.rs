//! What `trace`, `profile` and `debug` share: they build programs with the agent, and ask it things.

pub mod build;
pub mod exchange;
pub mod listing;
pub mod output;
mod programs;
pub mod values;

pub use programs::{NamedProcess, Programs};

use crate::cargo_args::CargoArgs;
use crate::cli::Recording;
use crate::workspace::Workspace;
use crate::{cargo, status};
use anyhow::{Result, ensure};
use build::Builder;
use exchange::{Answer, Exchange};
use probe_agent::protocol::{Recorder, Request, Results, Task};
use std::fs::File;

/// The codes for death by SIGINT and by SIGTERM.
const STOPPED: [i32; 2] = [130, 143];

/// What `trace` or `profile` wants recorded.
pub struct Job<'a> {
    pub flags: &'a Recording,
    pub recorder: Recorder,
    pub captures_values: bool,
}

/// Makes one document of what the processes recorded.
pub trait Collector {
    /// Takes them one at a time, in the order of their starts, since each may be large.
    fn add(&mut self, process: &NamedProcess, results: Results);

    /// A process started, and left no results.
    fn lose_process(&mut self) {}

    fn render(&mut self) -> Result<String>;
}

/// Takes the workspace's lock.
pub fn prepare(workspace: &Workspace, args: &CargoArgs) -> Result<(File, Exchange)> {
    ensure!(
        !args.has("--doc"),
        "doc tests cannot be traced, profiled or debugged; move the code to a test or an example"
    );
    Ok((workspace.lock()?, Exchange::open(workspace)?))
}

/// Builds, runs, and writes the collector's document. Returns the code to exit with.
pub fn record(
    workspace: &Workspace,
    job: &Job,
    args: &CargoArgs,
    collector: &mut impl Collector,
) -> Result<i32> {
    let (_lock, exchange) = prepare(workspace, args)?;
    let (flags, selection) = (job.flags, job.flags.selection());
    let destination = flags.output_path.as_deref();
    output::prepare(destination)?;
    let builder = Builder::new(workspace, args, &flags.reach, &selection.tags)?
        .with_mutant(flags.mutant.as_deref())?;

    let built = if job.captures_values && !flags.list_probes {
        values::build(&builder, &exchange, &selection, "traced")?
    } else {
        builder.build_plain()?
    };
    let Some(built) = built else { return Ok(build::FAILED) };
    if flags.list_probes {
        let programs = listing::ask(&builder, &built, &exchange, &selection)?;
        return output::write(destination, &listing::render(&programs)).map(|()| 0);
    }

    let mut command = builder.run();
    if destination.is_none() {
        command.stdout(std::io::stderr());
    }
    let task = Task::Record { recorder: job.recorder, catches_signals: !flags.leave_signals };
    let run = || cargo::status_despite_interrupts(&mut command).map(cargo::exit_code);
    let (code, answers) =
        exchange.ask(&Request { selection, task }, run, |code| STOPPED.contains(code))?;
    let document = collect(&answers, &built.programs, collector);
    match document.and_then(|document| output::write(destination, &document)) {
        // The program's own failure says more than ours.
        Err(error) if code != 0 => status::error(format_args!("{error:#}")),
        written => written?,
    }
    Ok(code)
}

fn collect(
    answers: &[Answer],
    programs: &Programs,
    collector: &mut impl Collector,
) -> Result<String> {
    ensure!(!answers.is_empty(), "there are no results, because no program with probes started");
    let (mut unselected, mut idle, mut recorded) = (0, 0, 0);
    for answer in answers {
        let process = programs.name(&answer.process);
        match answer.results()? {
            Some(Results::NothingSelected) => unselected += 1,
            Some(Results::NothingRan) => idle += 1,
            Some(results) => {
                recorded += 1;
                collector.add(&process, results);
            }
            None => {
                collector.lose_process();
                status::warning(format_args!(
                    "there are no results from {process}: it was killed by a signal before it could \
                 write them, aborted, replaced itself or is still running. They are written at \
                 exit and, on Linux with glibc, at a first Ctrl-C or SIGTERM whose action the \
                 program has not set"
                ));
            }
        }
    }
    ensure!(unselected + idle + recorded > 0, "no process left results, so nothing was written");
    if idle + recorded == 0 {
        status::warning(
            "no probe passes the filter; --function must match a whole name, such as \
             `app::parse::.*`, and --list-probes shows the names",
        );
    } else if recorded == 0 {
        status::warning("none of the selected code ran");
    }
    collector.render()
}

//! `trace`: what each process called.

use super::agent::{self, Collector, Job, output};
use crate::cargo_args::CargoArgs;
use crate::cli::{self, TraceReport};
use crate::status;
use crate::workspace::Workspace;
use anyhow::Result;
use probe_agent::protocol::{Recorder, Results};
use probe_tools::{Trace, Tracer};

pub fn trace(workspace: &Workspace, options: &cli::Trace, args: &CargoArgs) -> Result<i32> {
    let recorder = Recorder::Tracer {
        memory_limit: options.memory_limit.unwrap_or(Tracer::DEFAULT_MEMORY_LIMIT),
        value_limit: options.value_limit.unwrap_or(Tracer::DEFAULT_VALUE_LIMIT),
    };
    let captures_values = options.values || options.report == Some(TraceReport::Repeated);
    let job = Job { flags: &options.recording, recorder, captures_values };
    agent::record(
        workspace,
        &job,
        args,
        &mut Sections { report: options.report, texts: Vec::new() },
    )
}

/// The processes stay apart, since each trace has its own clock and its own threads.
struct Sections {
    report: Option<TraceReport>,
    /// Each under the name of its process.
    texts: Vec<(String, String)>,
}

impl Collector for Sections {
    fn add(&mut self, process: &agent::NamedProcess, results: Results) {
        let Results::Trace(trace) = results else { return };
        if trace.dropped() > 0 {
            status::note(format_args!(
                "{process}: its oldest entries were dropped; raise --memory-limit, or select less"
            ));
        }
        self.texts.push((process.to_string(), render(&trace, self.report)));
    }

    fn render(&mut self) -> Result<String> {
        Ok(output::sections(std::mem::take(&mut self.texts)))
    }
}

fn render(trace: &Trace, report: Option<TraceReport>) -> String {
    match report {
        None => trace.to_string(),
        Some(TraceReport::Calls) => trace.calls().to_string(),
        Some(TraceReport::Events) => trace.by_event().to_string(),
        Some(TraceReport::Deepest) => trace.deepest_nesting().to_string(),
        Some(TraceReport::Repeated) => match trace.repeated_calls() {
            calls if calls.groups.is_empty() => {
                format!("{calls}(no call was repeated with equal arguments)\n")
            }
            calls => calls.to_string(),
        },
    }
}

//! `trace`: what each process called.

use super::agent::{self, Collector, Job, output};
use crate::cargo_args::CargoArgs;
use crate::cli::{self, TraceReport};
use crate::status;
use crate::workspace::Workspace;
use anyhow::Result;
use probe_agent::protocol::{Recorder, Results};
use probe_tools::Tracer;
use probe_tools::tracer::Groups;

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
        &mut Document { report: options.report, ..Document::default() },
    )
}

/// Counts add up. The rest stays apart, since each process has its own clock, threads and caches.
#[derive(Default)]
struct Document {
    report: Option<TraceReport>,
    counts: Groups,
    /// Each text under the name of its process.
    sections: Vec<(String, String)>,
}

impl Collector for Document {
    fn add(&mut self, process: &agent::NamedProcess, results: Results) {
        let Results::Trace(trace) = results else { return };
        if trace.dropped() > 0 {
            status::note(format_args!(
                "{process}: its oldest entries were dropped; raise --memory-limit, or select less"
            ));
        }
        let text = match self.report {
            Some(TraceReport::Calls) => return self.counts.merge(&trace.calls()),
            Some(TraceReport::Events) => return self.counts.merge(&trace.by_event()),
            Some(TraceReport::Deepest) => trace.deepest_nesting().to_string(),
            Some(TraceReport::Repeated) => match trace.repeated_calls() {
                calls if calls.groups.is_empty() => {
                    format!("{calls}(no call was repeated with equal arguments)\n")
                }
                calls => calls.to_string(),
            },
            None => trace.to_string(),
        };
        self.sections.push((process.to_string(), text));
    }

    fn render(&mut self) -> Result<String> {
        Ok(match self.report {
            Some(TraceReport::Calls | TraceReport::Events) => self.counts.to_string(),
            _ => output::sections(std::mem::take(&mut self.sections)),
        })
    }
}

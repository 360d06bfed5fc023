//! Joins the profiles of several processes in the formats that other programs read.

use super::exchange::Answer;
use anyhow::{Context, Result, ensure};
use inferno::flamegraph::{self, Options};
use std::collections::BTreeMap;
use std::fmt::Write;

/// The sum of the folded stacks.
pub fn folded(processes: &[(&Answer, &str)]) -> String {
    let mut sums: BTreeMap<&str, u64> = BTreeMap::new();
    let lines = processes.iter().flat_map(|(_, stacks)| stacks.lines());
    for (stack, weight) in lines.filter_map(|line| line.rsplit_once(' ')) {
        *sums.entry(stack).or_default() += weight.parse::<u64>().unwrap_or_default();
    }
    sums.iter().map(|(stack, weight)| format!("{stack} {weight}\n")).collect()
}

pub fn flamegraph(processes: &[(&Answer, &str)]) -> Result<String> {
    let stacks = folded(processes);
    ensure!(!stacks.is_empty(), "no time was measured, so there is no flame graph to draw");
    let mut programs: Vec<&str> =
        processes.iter().filter(|it| !it.1.is_empty()).map(|it| &it.0.program[..]).collect();
    programs.sort_unstable();
    programs.dedup();

    let mut options = Options::default();
    options.title = programs.join(", ");
    options.count_name = "ns".to_owned();
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, stacks.lines(), &mut svg)
        .context("cannot draw the flame graph; --folded gives its data")?;
    Ok(String::from_utf8(svg)?)
}

/// One timeline, on which each process has its own id and starts when it did.
///
/// The profiler writes one event a line. Parsed as JSON, millions of them would take gigabytes.
pub fn chrome(processes: &[(&Answer, &str)]) -> String {
    let first = processes.iter().map(|(answer, _)| answer.start).min().unwrap_or_default();
    let (mut json, mut comma) = ("{\"traceEvents\":[".to_owned(), "");
    for (answer, trace) in processes.iter().filter(|(_, trace)| !trace.is_empty()) {
        let (id, name) = (answer.process, serde_json::Value::from(&answer.program[..]));
        let _ = write!(json, "{comma}\n{{\"ph\":\"M\",\"pid\":{id},\"tid\":0,");
        let _ = write!(json, r#""name":"process_name","args":{{"name":{name}}}}}"#);
        comma = ",";
        for (phase, rest) in trace.lines().filter_map(|line| line.split_once(r#""pid":1,"#)) {
            let _ = write!(json, ",\n{phase}\"pid\":{id},");
            push_delayed(&mut json, rest.trim_end_matches(','), answer.start - first);
        }
    }
    json + "\n],\"displayTimeUnit\":\"ns\"}\n"
}

/// Adds `fields` to `json`, with their `ts`, if they have one, later by `nanoseconds`.
fn push_delayed(json: &mut String, fields: &str, nanoseconds: u64) {
    let parts = fields.split_once(r#","ts":"#).and_then(|(before, rest)| {
        let (time, after) = rest.split_once(',')?;
        Some((before, time.parse::<f64>().ok()?, after))
    });
    match parts {
        Some((before, time, after)) => {
            let time = time + nanoseconds as f64 / 1000.0;
            let _ = write!(json, r#"{before},"ts":{time:.3},{after}"#);
        }
        None => json.push_str(fields),
    }
}

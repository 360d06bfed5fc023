//! Traces that are merged, and that are stored and read back.

use probe_core::{event, event_span, probe};
use probe_tools::{Trace, Tracer};

#[probe(values)]
fn countdown(n: u32) -> Result<u32, &'static str> {
    let _step = event_span!("merging", "step");
    event!("merging", "at", n);
    if n == 0 { Err("zero") } else { countdown(n - 1) }
}

fn trace(n: u32) -> Trace {
    let tracer = Tracer::for_test();
    countdown(n).unwrap_err();
    tracer.snapshot()
}

#[test]
fn a_stored_trace_reads_back_equal() {
    let written = trace(2);
    let text = serde_json::to_string(&written).unwrap();
    assert_eq!(serde_json::from_str::<Trace>(&text).unwrap(), written);
}

#[test]
fn a_trace_of_another_program_has_that_programs_names() {
    let written = trace(1);
    let text = serde_json::to_string(&written).unwrap().replace("tracer_merging::", "elsewhere::");
    let read: Trace = serde_json::from_str(&text).unwrap();
    assert_eq!(read.to_string(), written.to_string().replace("tracer_merging::", "elsewhere::"));
}

#[test]
fn a_trace_without_its_sites_is_refused() {
    let mut damaged = serde_json::to_value(trace(0)).unwrap();
    damaged["sites"] = serde_json::json!({});
    let error = serde_json::from_value::<Trace>(damaged).unwrap_err().to_string();
    assert!(error.contains("missing from the table of sites"), "{error}");
}

#[test]
fn merged_traces_are_in_time_order_and_keep_their_threads_apart() {
    let (mut sum, deeper) = (trace(1), trace(3));
    let thread = sum.entries()[0].thread;
    sum.merge(&deeper);
    assert!(sum.entries().is_sorted_by_key(|entry| entry.time));
    assert_eq!(sum.calls().groups[0].count, 6);
    assert_eq!(
        sum.filtered(|entry| entry.thread != thread).entries().len(),
        deeper.entries().len()
    );
    assert_eq!(sum.deepest_nesting().entries().len(), deeper.deepest_nesting().entries().len());
}

#[test]
fn merged_counts_are_those_of_the_merged_traces() {
    let (mut whole, deeper) = (trace(1), trace(3));
    let mut sum = whole.calls();
    sum.merge(&deeper.calls());
    whole.merge(&deeper);
    assert_eq!(sum, whole.calls());
    let arguments = sum.groups[0].groups.iter().map(|group| (&*group.key, group.count));
    assert_eq!(Vec::from_iter(arguments), [("n = 0", 2), ("n = 1", 2), ("n = 2", 1), ("n = 3", 1)]);
}

//! The depths of a trace, when spans and calls do not end in the reverse order of their starts.

mod runtime_support;

use probe_core::{Call, SyntaxTag, Tool, event_span, probe};
use probe_tools::tracer::Entry;
use probe_tools::{Filter, Trace, Tracer};
use runtime_support::{elsewhere, pause, poll};

fn lines(trace: &Trace) -> Vec<String> {
    let line = |entry: &Entry| format!("{} {entry}", entry.depth).replace("tracer_nesting::", "");
    trace.entries().iter().map(line).collect()
}

/// The depth of each call of `leaf`.
fn depths(tracer: &Tracer) -> Vec<usize> {
    let calls = tracer.snapshot().filtered(|it| it.is_call() && it.name().ends_with("leaf"));
    calls.entries().iter().map(|entry| entry.depth).collect()
}

#[probe]
fn leaf() {}

#[probe]
fn open() -> Call {
    event_span!("job", "lent")
}

#[probe]
fn close(span: Call) {
    drop(span);
    leaf();
}

#[probe]
async fn job() {
    let _all = event_span!("job", "all");
    leaf();
    pause().await;
    leaf();
}

#[test]
fn a_span_that_ends_in_a_callee_leaves_that_call_open() {
    let tracer = Tracer::for_test();
    close(event_span!("job", "given"));
    let expected =
        ["0 -> job:given", "1 -> close", "0 <- job:given", "1 -> leaf", "1 <- leaf", "0 <- close"];
    assert_eq!(lines(&tracer.snapshot()), expected);
}

#[test]
fn a_span_outlasts_the_function_that_returns_it() {
    let tracer = Tracer::for_test();
    let span = open();
    leaf();
    drop(span);
    leaf();
    assert_eq!(depths(&tracer), [1, 0]);
}

#[test]
fn a_span_that_ends_on_another_thread_is_closed_on_its_own() {
    let tracer = Tracer::for_test();
    for _ in 0..3 {
        let span = event_span!("job", "sent");
        elsewhere(tracer.scope().wrap(|| drop(span)));
        leaf();
    }
    assert_eq!(depths(&tracer), [0, 0, 0]);
}

#[test]
fn a_span_is_suspended_and_resumed_with_its_future() {
    let tracer = Tracer::for_test();
    let (mut finished, mut cancelled) = (Box::pin(job()), Box::pin(job()));
    assert!(poll(&mut finished).is_pending() && poll(&mut cancelled).is_pending());
    assert!(elsewhere(tracer.scope().wrap(|| poll(&mut finished))).is_ready());
    drop(cancelled);
    leaf();
    assert_eq!(depths(&tracer), [2, 2, 2, 0]);
}

#[test]
fn a_resumed_call_keeps_its_statement_as_the_call_site() {
    #[probe]
    async fn late() {
        (pause().await, leaf()).1
    }
    let filter = Filter::new().tag(SyntaxTag::Function).tag(SyntaxTag::Statement);
    let (tracer, mut future) = (Tracer::for_test().with_filter(filter), Box::pin(late()));
    while poll(&mut future).is_pending() {}
    let trace = tracer.snapshot();
    let call = trace.entries().iter().find(|entry| entry.name().ends_with("leaf")).unwrap();
    assert!(call.call_site.unwrap().is_tagged(SyntaxTag::Statement));
}

#[test]
fn the_deepest_nesting_of_a_narrowed_trace_has_no_call_that_had_ended() {
    #[probe]
    fn early() {}
    #[probe]
    fn left_out() {
        leaf();
    }
    let tracer = Tracer::for_test();
    early();
    left_out();
    let narrowed = tracer.snapshot().filtered(|entry| !entry.name().ends_with("left_out"));
    assert_eq!(lines(&narrowed.deepest_nesting()), ["1 -> leaf"]);
}

//! Traces a small recursive function, and finds the calls that are worth caching.

use probe_tools::{Trace, Tracer, event, probe};

#[probe(values)]
fn routes(right: u32, down: u32) -> u64 {
    if right == 0 || down == 0 {
        event!("grid", "edge", (right, down));
        return 1;
    }
    routes(right - 1, down) + routes(right, down - 1)
}

fn traced() -> Trace {
    let tracer = Tracer::for_test();
    routes(2, 2);
    tracer.snapshot()
}

fn main() {
    let trace = traced();
    println!("{trace}\nCalled again with equal arguments:\n{}", trace.repeated_calls());
}

#[test]
fn the_middle_of_the_grid_is_computed_twice() {
    let trace = traced();
    assert_eq!(trace.occurrences("grid:edge").count(), 6);
    assert!(trace.repeated_calls().to_string().contains("2    right = 1, down = 1\n"));
}

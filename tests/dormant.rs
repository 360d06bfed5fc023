//! `#[probe(dormant)]`. Whether a tool is enabled holds for the process, so the tests take turns.

use probe_core::{Event, NodeKind, Scope, Tool, probe, probes};
use probe_tools::{CoverageTracker, NodeExecCounter, Profiler, Tracer};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// How often each probe of the function has ever counted.
fn raw_counts(function: &str) -> Vec<u64> {
    let counts = Scope::process().counts();
    counts.iter().filter(|(probe, _)| probe.function().ends_with(function)).map(|it| it.1).collect()
}

fn is_dormant(function: &str) -> bool {
    let own = probes().into_iter().find(|probe| probe.function().ends_with(function));
    own.unwrap().site().is_dormant()
}

#[test]
fn only_calls_that_begin_under_an_enabled_tool_count() {
    #[probe(dormant, only(functions))]
    fn sleeper(n: u32) -> u32 {
        n + 1
    }
    let _turn = turn();
    let counter = NodeExecCounter::new();
    let steps: [(&dyn Fn() -> _, u64); 5] = [
        (&|| Ok(()), 0),
        (&|| counter.install(), 1),
        (&|| counter.disable(), 1),
        (&|| counter.enable(), 2),
        (&|| counter.dispose(), 2),
    ];
    for (step, calls) in steps {
        step().unwrap();
        assert_eq!((sleeper(1), raw_counts("::sleeper")), (2, vec![calls]));
    }

    let binding = Scope::process().add_execution_listener(|_| false, |_: &Event| {});
    std::thread::spawn(|| sleeper(1)).join().unwrap();
    drop(binding);
    sleeper(1);
    assert_eq!(raw_counts("::sleeper"), [3]);
}

#[test]
fn a_call_that_was_under_way_stays_unseen_and_each_tool_says_so() {
    #[probe(dormant)]
    fn outer<T>(start: impl FnOnce() -> T) -> T {
        let tools = start();
        inner(true);
        tools
    }
    #[probe(dormant)]
    fn inner(on: bool) -> u8 {
        if on { 1 } else { 0 }
    }
    let _turn = turn();
    let (coverage, counter, tracer, profiler) = outer(|| {
        let counting = (CoverageTracker::for_test(), NodeExecCounter::for_test());
        (counting.0, counting.1, Tracer::for_test(), Profiler::for_test())
    });
    assert!(raw_counts("::outer").iter().all(|&count| count == 0));
    assert_eq!((counter.count(NodeKind::Function), counter.count(NodeKind::If)), (1, 1));
    let shown = [
        coverage.snapshot().to_string(),
        counter.to_string(),
        tracer.to_string(),
        profiler.snapshot().to_string(),
    ];
    for text in shown {
        assert!(text.contains("began before a tool was enabled were not seen"), "{text}");
    }
}

#[probe(dormant)]
mod bodies {
    use super::{AtomicU32, Relaxed};

    pub fn has_static() -> u32 {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        CALLS.fetch_add(1, Relaxed)
    }

    pub fn has_thread_local() -> u32 {
        thread_local!(static CALLS: AtomicU32 = const { AtomicU32::new(0) });
        CALLS.with(|calls| calls.fetch_add(1, Relaxed))
    }

    pub fn returns_closure(n: u32) -> impl Fn() -> u32 {
        move || n
    }

    pub fn has_type() -> std::any::TypeId {
        struct Own;
        std::any::Any::type_id(&Own)
    }

    pub fn only_looks_so(text: &'static str, apply: fn(u32) -> u32) -> String {
        let (union, pointer): (&'static str, fn(u32) -> u32) = (text, apply);
        if !(union.is_empty()) {
            std::format!("{:?}", [1].map(|n| pointer(n) + 1))
        } else {
            todo!()
        }
    }

    pub async fn waits() -> u32 {
        std::future::ready(1).await
    }
}

#[test]
fn a_body_that_cannot_be_copied_always_counts() {
    let _turn = turn();
    let run = || (bodies::has_static(), bodies::has_thread_local(), bodies::has_type());
    let (asleep, _counter) = (run(), NodeExecCounter::for_test());
    assert_eq!(run(), (1, 1, asleep.2));
    assert_eq!((raw_counts("::has_static")[0], bodies::returns_closure(4)()), (2, 4));
    assert_eq!(bodies::only_looks_so("a", |n| n * 2), "[3]");
    drop(bodies::waits());

    let names = ["has_static", "has_thread_local", "returns_closure", "has_type"];
    assert_eq!(names.map(is_dormant), [false; 4]);
    assert_eq!(["only_looks_so", "waits"].map(is_dormant), [true; 2]);
}

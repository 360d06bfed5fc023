//! The profiler that stops timing short functions. Its counts must stay exact.

mod profiler_support;
mod runtime_support;

use probe_core::{Event, NodeKind, Tool, probe};
use probe_tools::profiler::Ending;
use probe_tools::{Filter, Profile, Profiler};
use profiler_support::{calls, consistent};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[probe]
fn around<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// It leaves the other tests' functions alone, because one that two listeners want is not skipped.
fn installed(short: &str) -> Profiler {
    let filter = Filter::new().function(&format!(".*::(around|{short})")).unwrap();
    let profiler = Profiler::new().adaptive().with_filter(filter).current_thread();
    profiler.install().unwrap();
    profiler
}

fn skipped(profile: &Profile, name: &str) -> u64 {
    profile.function(name).unwrap().skipped_calls()
}

/// Calls `short` until more of its calls have been skipped, and returns how often. That may take
/// any number of rounds, since the clock is real.
fn until_skipped(profiler: &Profiler, name: &str, short: fn()) -> u64 {
    let so_far = || profiler.snapshot().function(name).map_or(0, |it| it.skipped_calls());
    let (before, mut made) = (so_far(), 0);
    while so_far() == before {
        assert!(made < 500_000, "{profiler}");
        around(|| (0..5000).for_each(|_| short()));
        made += 5000;
    }
    made
}

#[test]
fn a_short_function_keeps_its_count_and_is_marked() {
    #[probe]
    fn short() {}

    short();
    let profiler = installed("short");
    let made = until_skipped(&profiler, "short", short);
    let before = profiler.snapshot();
    around(|| (0..777).for_each(|_| short()));
    let profile = consistent(profiler.snapshot());
    assert_eq!(calls(&profile, "short"), made + 777);
    assert_eq!(skipped(&profile, "short"), skipped(&before, "short") + 777);
    assert_eq!(skipped(&profile, "around"), 0);

    let timed = made + 777 - skipped(&profile, "short");
    assert_eq!(profile.function("short").unwrap().ended(Ending::Returned), timed);
    assert!(profile.dominated_by_probes().is_empty());
    let stored = serde_json::to_string(&profile).unwrap();
    for profile in [profile, serde_json::from_str(&stored).unwrap()] {
        let (table, tree) = (profile.to_string(), profile.call_tree().to_string());
        assert!(table.contains(&format!("short (too short to time: only {timed} calls were)")));
        assert!(table.contains("left out of the") && table.contains("too short to time: 1."));
        assert!(tree.contains("short (too short to time: later calls are not here)"), "{tree}");
    }
}

#[test]
fn counts_follow_the_life_cycle_and_the_scope() {
    #[probe]
    fn brief() {}

    let profiler = installed("brief");
    let scope = profiler.scope();
    let mut made = until_skipped(&profiler, "brief", brief);
    profiler.disable().unwrap();
    brief();
    profiler.enable().unwrap();
    made += until_skipped(&profiler, "brief", brief);
    runtime_support::elsewhere(brief);
    std::thread::spawn(scope.wrap(brief)).join().unwrap();
    assert_eq!(calls(&profiler.snapshot(), "brief"), made + 1);

    profiler.reset().unwrap();
    brief();
    let profile = profiler.snapshot();
    assert_eq!((calls(&profile, "brief"), skipped(&profile, "brief")), (1, 0));
}

#[test]
fn calls_that_are_running_when_their_function_proves_short_end_as_usual() {
    #[probe]
    fn fib(n: u32) -> u32 {
        if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
    }

    let profiler = installed("fib");
    let made = until_skipped(&profiler, "fib", || _ = fib(4));
    let profile = consistent(profiler.snapshot());
    let fib = profile.function("fib").unwrap();
    assert_eq!(fib.calls(), made * 9);
    assert_eq!(fib.ended(Ending::Returned), fib.calls() - fib.skipped_calls());
}

#[test]
fn another_listener_misses_nothing() {
    #[probe]
    fn shared() {}

    let profiler = installed("shared");
    let scope = profiler.scope();
    let mut made = until_skipped(&profiler, "shared", shared);
    let heard = Arc::new(AtomicU64::new(0));
    let counter = heard.clone();
    let other = scope.add_execution_listener(
        |probe| probe.kind() == NodeKind::Function && probe.function().ends_with("::shared"),
        move |_: &Event| _ = counter.fetch_add(1, Relaxed),
    );
    around(|| (0..20_000).for_each(|_| shared()));
    assert_eq!(heard.load(Relaxed), 2 * 20_000);
    drop(other);
    made += 20_000 + until_skipped(&profiler, "shared", shared);
    assert_eq!(calls(&consistent(profiler.snapshot()), "shared"), made);
}

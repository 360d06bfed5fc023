//! The profiler on plain calls: structure and invariants, since the clock is real.

mod profiler_support;
mod runtime_support;

use probe_core::{Tool, event, event_span, probe};
use probe_tools::profiler::Ending;
use probe_tools::{Filter, Profiler};
use profiler_support::{calls, consistent, paths, timelines, zones};
use runtime_support::elsewhere;
use std::{fmt, panic};

#[probe]
fn leaf() {}

#[probe]
fn branch() {
    leaf();
    leaf();
}

#[probe]
fn trunk() {
    branch();
    leaf();
    branch();
}

#[probe]
fn around<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[test]
fn a_known_call_tree_is_in_the_table_the_tree_and_the_zones() {
    let profiler = Profiler::for_test();
    trunk();
    elsewhere(trunk);
    let profile = consistent(profiler.snapshot());
    assert_eq!(["trunk", "branch", "leaf"].map(|name| calls(&profile, name)), [1, 2, 5]);
    assert_eq!(
        paths(&profile),
        ["trunk 1", "trunk/branch 2", "trunk/branch/leaf 4", "trunk/leaf 1"]
    );
    assert_eq!(timelines(&profile), ["trunk(branch(leaf leaf) leaf branch(leaf leaf))"]);
    assert!(profile.zone_cost() > std::time::Duration::ZERO);
}

#[test]
fn the_total_of_a_recursive_function_is_its_outermost_zone() {
    #[probe]
    fn fib(n: u32) -> u32 {
        if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
    }
    let profiler = Profiler::for_test();
    fib(10);
    let profile = consistent(profiler.snapshot());
    let fib = profile.function("fib").unwrap();
    assert_eq!((fib.calls(), fib.total()), (177, Some(zones(&profile)[0].duration())));
}

#[test]
fn panics_and_errors_close_zones_and_are_marked() {
    #[probe(values)]
    fn refuse() -> Result<(), u8> {
        Err(1)
    }
    let profiler = Profiler::for_test();
    panic::catch_unwind(|| around(|| around(|| panic!("on purpose")))).unwrap_err();
    refuse().unwrap_err();
    leaf();
    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["around(around) refuse leaf"]);
    let endings: Vec<_> = zones(&profile).iter().map(|zone| zone.ending()).collect();
    assert_eq!(endings, [Ending::Unwound, Ending::Unwound, Ending::Failed, Ending::Returned]);
}

#[test]
fn a_filter_hangs_callees_on_the_nearest_chosen_caller() {
    let filter = Filter::new().exclude(Filter::new().function(".*::branch").unwrap());
    let profiler = Profiler::for_test().with_filter(filter);
    trunk();
    assert_eq!(paths(&consistent(profiler.snapshot())), ["trunk 1", "trunk/leaf 5"]);
}

#[test]
fn a_snapshot_closes_running_calls_without_disturbing_them() {
    let profiler = Profiler::for_test();
    let during = consistent(around(|| profiler.snapshot()));
    let after = consistent(profiler.snapshot());
    assert!(during.to_string().contains("around (1 open)"));
    assert_eq!([&during, &after].map(|it| zones(it)[0].ending()), [Ending::Open, Ending::Returned]);
    assert_eq!(calls(&after, "around"), 1);
}

#[test]
fn the_life_cycle_may_be_driven_in_the_middle_of_a_call() {
    let profiler = Profiler::for_test();
    around(|| {
        leaf();
        profiler.disable().unwrap();
        trunk();
        around(|| profiler.enable()).unwrap();
        branch();
    });
    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["around(leaf) branch(leaf leaf)"]);
    assert_eq!(zones(&profile)[0].ending(), Ending::Open);

    around(|| {
        profiler.reset().unwrap();
        leaf();
    });
    profiler.dispose().unwrap();
    trunk();
    assert_eq!(timelines(&consistent(profiler.snapshot())), ["leaf"]);
}

#[test]
fn the_zone_limit_holds_across_pauses_and_leaves_the_counts_exact() {
    let profiler = Profiler::for_test().with_zone_limit(10);
    for _ in 0..3 {
        trunk();
        profiler.disable().and(profiler.enable()).unwrap();
    }
    let profile = consistent(profiler.snapshot());
    assert_eq!((zones(&profile).len(), profile.dropped_zones()), (10, 14));
    assert_eq!(calls(&profile, "leaf"), 15);
}

#[test]
fn the_first_zones_are_kept_whatever_the_limit_and_whenever_somebody_reads() {
    for (limit, reads_every) in [(0, 7000), (63, 7000), (5000, 7000), (5000, 13), (60_000, 999)] {
        let profiler = Profiler::new().current_thread().with_zone_limit(limit);
        profiler.install().unwrap();
        around(|| {
            for round in 1..=6000 {
                trunk();
                if round % reads_every == 0 && round < 3000 {
                    assert_eq!(calls(&profiler.snapshot(), "trunk"), round);
                }
            }
        });
        let profile = consistent(profiler.snapshot());
        let stored = limit.min(48_001);
        assert_eq!((zones(&profile).len(), calls(&profile, "leaf")), (stored, 30_000));
        assert_eq!(profile.dropped_zones(), 48_001 - stored as u64);
        assert_eq!(profile.threads().flat_map(|thread| thread.roots()).count(), limit.min(1));
    }
}

#[test]
fn a_waiting_thread_keeps_its_zone_when_another_uses_up_the_limit() {
    let profiler = Profiler::new().current_thread().with_zone_limit(1000);
    profiler.install().unwrap();
    let work = profiler.scope().wrap(|| (0..1000).for_each(|_| trunk()));
    around(|| std::thread::spawn(work).join().unwrap());
    assert!(timelines(&consistent(profiler.snapshot())).contains(&"around".to_owned()));
}

#[test]
fn aggregate_mode_has_the_same_tree_and_no_zones() {
    let (full, aggregate) = (Profiler::for_test(), Profiler::for_test().aggregate());
    (0..1000).for_each(|_| trunk());
    let (full, aggregate) = (consistent(full.snapshot()), consistent(aggregate.snapshot()));
    assert_eq!((zones(&full).len(), paths(&aggregate)), (8000, paths(&full)));
    assert_eq!((aggregate.threads().len(), aggregate.dropped_zones()), (0, 0));
}

#[test]
fn events_attach_text_and_numbers_to_the_current_zone() {
    struct Probed;
    #[probe]
    impl fmt::Debug for Probed {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&"é".repeat(100))
        }
    }
    let profiler = Profiler::for_test();
    around(|| {
        event!("load", "rows", 42);
        drop(event_span!("load", "file", format_args!("a.csv")));
        event!("load", "long", Probed);
    });
    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["around(load:file)"]);
    let notes = |zone: usize| zones(&profile)[zone].notes();
    assert_eq!((notes(0)[0].name(), notes(0)[0].number()), ("load:rows", Some(42.0)));
    assert_eq!(notes(0)[1].text(), "é".repeat(60) + "…");
    assert_eq!((notes(1).len(), notes(1)[0].text(), notes(1)[0].number()), (1, "a.csv", None));
}

#[test]
fn notes_count_against_the_zone_limit() {
    let profiler = Profiler::for_test().with_zone_limit(3);
    around(|| (0..10).for_each(|n| event!("loop", "turn", n)));
    let profile = profiler.snapshot();
    assert_eq!((zones(&profile)[0].notes().len(), profile.dropped_notes()), (2, 8));
}

#[test]
fn a_span_may_outlive_its_function_and_end_on_another_thread() {
    let profiler = Profiler::for_test();
    let span = around(|| event_span!("job", "all"));
    leaf();
    elsewhere(profiler.scope().wrap(|| drop(span)));
    leaf();
    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["around(job:all) job:all(leaf) leaf"]);
    assert_eq!(profile.function("job:all").unwrap().ended(Ending::Returned), 1);
}

#[test]
fn snapshots_are_consistent_while_threads_run_and_exact_afterwards() {
    let profiler = Profiler::for_test();
    std::thread::scope(|threads| {
        let work = || profiler.scope().wrap(|| (0..3000).for_each(|_| trunk()));
        let workers = [(); 4].map(|()| threads.spawn(work()));
        while workers.iter().any(|worker| !worker.is_finished()) {
            consistent(profiler.snapshot());
        }
    });
    let profile = consistent(profiler.snapshot());
    let sizes: Vec<_> = profile.threads().map(|thread| thread.zones().len()).collect();
    assert_eq!((sizes, calls(&profile, "leaf")), (vec![24_000; 4], 60_000));
}

#[test]
fn a_thread_has_one_number_in_every_tool() {
    // A thread that only the tracer sees would put separate numberings out of step.
    let tracer = probe_tools::Tracer::for_test();
    elsewhere(tracer.scope().wrap(leaf));
    let profiler = Profiler::for_test();
    elsewhere(tracer.scope().wrap(profiler.scope().wrap(leaf)));

    let traced = tracer.snapshot().entries().last().unwrap().thread;
    assert_eq!(Vec::from_iter(profiler.snapshot().threads().map(|it| it.number())), [traced]);
}

//! The arithmetic, with times that the tests choose.

use super::Recorder;
use super::skipping::ROUND;
use super::store::Store;
use crate::profiler::Ending::{Cancelled, Returned, Suspended, Unwound};
use crate::profiler::Profile;
use crate::threads::Thread;
use probe_core::{NodeKind, Site};
use std::sync::Arc;
use std::time::Duration;

fn probes<const N: usize>(names: [&'static str; N]) -> [u32; N] {
    names.map(|name| probe_core::insert_probe(Site::new(NodeKind::Function, name)).id().get())
}

fn recorder(zones: usize, paths: usize) -> Recorder {
    let mut recorder = Recorder::new(Store::new(Some(Arc::new(zones.into()))), paths);
    recorder.hand_to(Thread::current());
    recorder
}

fn profile(recorders: &[Recorder]) -> Profile {
    let (mut profile, probes) = (Profile::default(), probe_core::probes().into());
    recorders.iter().for_each(|recorder| profile.add_recorder(recorder, &probes));
    profile
}

/// Calls, and the total, self and waiting time.
fn row(profile: &Profile, name: &str) -> (u64, [u128; 3]) {
    let function = profile.function(name).unwrap();
    let times = [function.total(), function.self_time(), function.waiting()];
    (function.calls(), times.map(|time| time.unwrap().as_nanos()))
}

/// `main` from 0 to 100 calls `parse` from 10 to 40, which calls `lex`, and then `lex` itself.
fn known_tree(mut thread: Recorder) -> Profile {
    let [main, parse, lex] = probes(["main", "parse", "lex"]);
    thread.at(0).enter(main, 1);
    thread.at(10).enter(parse, 2);
    thread.at(15).enter(lex, 3);
    thread.at(20).leave(3, Returned);
    thread.at(40).leave(2, Unwound);
    thread.at(50).enter(lex, 4);
    thread.at(57).leave(4, Returned);
    thread.at(100).leave(1, Returned);
    profile(&[thread])
}

#[test]
fn a_known_tree_gives_a_known_table_tree_and_stacks() {
    let profile = known_tree(recorder(100, 100));
    let table = "\
Calls   Total       %   Self      %     p50     p90     p99     Max  Function
    1  100 ns  100.0%  63 ns  63.0%  100 ns  100 ns  100 ns  100 ns  main
    1   30 ns   30.0%  25 ns  25.0%   30 ns   30 ns   30 ns   30 ns  parse (1 unwound)
    2   12 ns   12.0%  12 ns  12.0%    5 ns    7 ns    7 ns    7 ns  lex
";
    assert_eq!(profile.to_string(), format!("{}\n{table}", profile.caveats()));
    assert!(format!("{profile:.1}").contains("  main\nand 2 more\n"));
    let tree = "\
Calls   Total   Self  Function
    1  100 ns  63 ns  main
    1   30 ns  25 ns    parse
    1    5 ns   5 ns      lex
    1    7 ns   7 ns    lex
";
    assert_eq!(profile.call_tree().to_string(), tree);
    let folded = "main 63\nmain;parse 25\nmain;parse;lex 5\nmain;lex 7\n";
    assert_eq!(profile.folded().to_string(), folded);
    assert!(profile.chrome_trace().to_string().contains(r#""parse","ts":0.010,"dur":0.030,"#));
}

#[test]
fn the_limits_lose_no_time_and_leave_the_table_exact() {
    let profile = known_tree(recorder(1, 2));
    assert_eq!(row(&profile, "lex"), (2, [12, 12, 0]));
    assert_eq!(profile.folded().to_string(), "main 70\nmain;parse 30\n");
    assert_eq!((profile.dropped_zones(), profile.calls_without_path()), (3, 2));
    assert!(
        profile
            .caveats()
            .to_string()
            .ends_with("timeline only: 3\nCalls over the path limit, missing from the tree: 2\n")
    );
}

#[test]
fn mutual_recursion_is_counted_once_in_totals_and_kept_in_stacks() {
    let ([even, odd], mut thread) = (probes(["even", "odd"]), recorder(100, 100));
    for (call, probe) in (0..).zip([even, odd, even, odd]) {
        thread.at(call * 10).enter(probe, call);
    }
    for (call, time) in [(3, 31), (2, 32), (1, 33), (0, 34)] {
        thread.at(time).leave(call, Returned);
    }
    let profile = profile(&[thread]);
    assert_eq!([row(&profile, "even"), row(&profile, "odd")], [(2, [34, 22, 0]), (2, [23, 12, 0])]);
    assert!(profile.folded().to_string().ends_with("\neven;odd;even;odd 1\n"));
}

#[test]
fn busy_time_follows_a_future_to_another_thread_and_leaves_out_its_waiting() {
    let ([task], mut first, mut second) = (probes(["task"]), recorder(9, 9), recorder(9, 9));
    first.at(0).enter(task, 1);
    let call = first.at(10).take_off(1, Suspended)[0];
    second.at(1000).resume(call);
    let call = second.at(1005).take_off(1, Suspended)[0];
    first.at(2000).finish(call, Cancelled);

    let profile = profile(&[first, second]);
    assert_eq!(row(&profile, "task"), (1, [15, 15, 1985]));
    assert_eq!(profile.function("task").unwrap().percentile(50.0), Some(Duration::from_nanos(15)));
}

#[test]
fn the_waiting_of_a_recursive_future_is_counted_once() {
    let ([task], mut thread) = (probes(["task"]), recorder(9, 9));
    thread.at(0).enter(task, 1);
    thread.at(1).enter(task, 2);
    let calls = thread.at(2).take_off(1, Suspended);
    calls.iter().rev().for_each(|&call| thread.at(102).resume(call));
    thread.at(103).leave(2, Returned);
    thread.at(104).leave(1, Returned);
    assert_eq!(row(&profile(&[thread]), "task"), (2, [4, 4, 100]));
}

#[test]
fn a_span_that_outlives_its_parent_keeps_all_its_time() {
    let ([parent, span], mut thread) = (probes(["parent", "span"]), recorder(9, 9));
    thread.at(0).enter(parent, 1);
    thread.at(10).enter(span, 2);
    thread.at(30).leave(1, Returned);
    thread.at(70).leave(2, Returned);
    let profile = profile(&[thread]);
    assert_eq!(row(&profile, "span"), (1, [60, 60, 0]));
    assert_eq!(profile.folded().to_string(), "span 40\nparent 10\nparent;span 20\n");
}

#[test]
fn a_pause_is_in_the_zones_but_neither_busy_nor_waiting() {
    let ([outer, inner], mut thread) = (probes(["outer", "inner"]), recorder(9, 9));
    thread.at(0).pause_until(100);
    thread.enter(outer, 1);
    thread.at(110).pause_until(500);
    thread.enter(inner, 2);
    thread.at(505).pause_until(900);
    thread.at(906).leave(2, Returned);
    thread.at(907).leave(1, Returned);
    let profile = profile(&[thread]);
    assert_eq!(
        [row(&profile, "outer"), row(&profile, "inner")],
        [(1, [22, 11, 0]), (1, [11, 11, 0])]
    );
    let zone = profile.threads().next().unwrap().roots().next().unwrap();
    assert_eq!((zone.duration().as_nanos(), profile.paused().as_nanos()), (807, 785));
}

#[test]
fn a_clock_that_steps_back_gives_no_negative_time() {
    let ([work], mut thread) = (probes(["work"]), recorder(9, 9));
    thread.at(50).enter(work, 1);
    thread.at(45).leave(1, Returned);
    assert_eq!(row(&profile(&[thread]), "work"), (1, [0, 0, 0]));
}

#[test]
fn only_functions_that_are_both_short_and_frequent_are_dominated_by_probes() {
    let ([short, long, rare], mut thread) = (probes(["short", "long", "rare"]), recorder(0, 9));
    let calls = [(short, 79), (long, 80)].repeat(1000).into_iter().chain([(rare, 1)]);
    for (call, (probe, nanos)) in (0..).zip(calls) {
        thread.at(call * 100).enter(probe, call);
        thread.at(call * 100 + nanos).leave(call, Returned);
    }
    let mut profile = profile(&[thread]);
    profile.zone_cost = Duration::from_nanos(40);
    let names: Vec<_> = profile.dominated_by_probes().iter().map(|it| it.name()).collect();
    assert_eq!((names, profile.overhead()), (vec!["short"], Duration::from_nanos(2001 * 40)));
    assert!(profile.to_string().contains("filter them out:\n  short (1000 calls)\n"));
}

#[test]
fn an_adaptive_recorder_takes_half_the_cost_of_a_zone_out_of_each_stretch() {
    let ([outer, inner], mut thread) = (probes(["outer", "inner"]), recorder(9, 9).adapting(20));
    thread.at_event(1000).enter(outer, 1);
    thread.at_event(1100).enter(inner, 2);
    // Less than that, which must not be owed by the next stretch.
    thread.at_event(1104).leave(2, Returned);
    thread.at_event(1154).leave(1, Returned);
    let profile = profile(&[thread]);
    assert_eq!([row(&profile, "outer"), row(&profile, "inner")], [(1, [130, 130, 0]), (1, [0; 3])]);
    assert_eq!(profile.paused(), Duration::from_nanos(24));
}

/// The calls, counted from 1, at which a function proves short if a zone costs 20 ns.
fn verdicts(has_caller: bool, nanos_of_call: impl Fn(u32) -> u64) -> Vec<u32> {
    let ([main, work], mut thread) = (probes(["main", "work"]), recorder(0, 9).adapting(20));
    if has_caller {
        thread.enter(main, 1);
    }
    let mut now = 0;
    let proves_short = |&call: &u32| {
        thread.at(now).enter(work, 2);
        now += nanos_of_call(call);
        thread.at(now).leave_plain(2, Returned)
    };
    (1..=3 * ROUND).filter(proves_short).collect()
}

#[test]
fn a_function_proves_short_once_most_rounds_have_averaged_under_eight_zones() {
    assert_eq!(verdicts(true, |_| 159), [ROUND, 2 * ROUND, 3 * ROUND]);
    assert_eq!(verdicts(true, |_| 160), [0; 0]);
    let preempted_once = |call| if call == 7 { 50_000_000 } else { 10 };
    assert_eq!(verdicts(true, preempted_once), [3 * ROUND]);
    let short_for_a_while = |call| if (ROUND + 1..=2 * ROUND).contains(&call) { 10 } else { 500 };
    assert_eq!(verdicts(true, short_for_a_while), [0; 0]);
    let often_long = |call| if call % 100 == 0 { 100_000 } else { 10 };
    assert_eq!(verdicts(true, often_long), [0; 0]);
}

#[test]
fn a_function_whose_time_no_caller_would_get_stays_timed() {
    assert_eq!(verdicts(false, |_| 1), [0; 0]);
}

#[test]
fn a_thin_wrapper_is_skipped_after_two_rounds_unless_what_it_wraps_is_long() {
    let [main, wrapper, work] = probes(["main", "wrapper", "work"]);
    let first_verdict = |own: u64, inside: u64| {
        let mut thread = recorder(0, 9).adapting(20);
        thread.enter(main, 1);
        (1..=3 * ROUND).find(|&call| {
            let now = u64::from(call) * 1000;
            thread.at(now).enter(wrapper, 2);
            thread.at(now + own).enter(work, 3);
            assert!(!thread.at(now + own + inside).leave_plain(3, Returned));
            thread.leave_plain(2, Returned)
        })
    };
    assert_eq!(first_verdict(19, 780), Some(2 * ROUND));
    assert_eq!([first_verdict(19, 781), first_verdict(20, 200)], [None; 2]);
}

#[test]
fn a_deep_recursion_is_judged_by_its_own_time_if_it_has_a_caller() {
    let [main, down] = probes(["main", "down"]);
    let first_verdict = |root| {
        let (mut thread, mut times) = (recorder(0, 9).adapting(20), (0..).step_by(5));
        thread.enter(root, 1);
        times.by_ref().take(2000).for_each(|now| thread.at(now).enter(down, 4));
        times.take(2000).position(|now| thread.at(now).leave_plain(4, Returned))
    };
    assert_eq!([main, down].map(first_verdict), [Some(ROUND as usize - 1), None]);
}

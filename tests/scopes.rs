//! What a scope counts, across threads and futures.

mod runtime_support;

use probe_core::{Event, Scope, Tool, probe};
use probe_tools::CoverageTracker;
use runtime_support::{OnDrop, elsewhere, guest_probe, pause, poll, probes_of};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::task::Poll;
use std::thread;

macro_rules! hidden_pause {
    () => {
        pause().await
    };
}

const TRAVEL: u32 = line!() + 2;
#[probe]
async fn travel(laps: u64, mut arrive: impl FnMut()) -> u64 {
    hidden_pause!();
    arrive();
    let mut sum = 0;
    for _ in 0..laps {
        sum += 1;
    }
    sum
}

const TASK: u32 = line!() + 2;
#[probe]
async fn task(rounds: u32) {
    for _ in 0..rounds {
        tokio::select! { () = tokio::task::yield_now() => {} }
        tokio::task::yield_now().await;
    }
}

#[test]
fn a_thread_belongs_to_a_scope_only_while_it_runs_in_it() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    elsewhere(|| {
        probe.hit();
        scope.run(|| {
            probe.hit();
            assert!(scope.includes_current_thread());
            assert_eq!(scope.counts().get(probe), 1, "an open visit is counted too");
        });
        probe.hit();
        assert!(!scope.includes_current_thread());
    });
    assert_eq!(scope.counts().get(probe), 1);
}

#[test]
fn entering_a_scope_again_counts_nothing_twice() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    scope.run(|| probe.hit());
    elsewhere(scope.wrap(|| {
        scope.run(|| probe.hit());
        probe.hit();
    }));
    probe.hit();
    assert_eq!(scope.counts().get(probe), 4);
}

#[test]
fn nested_scopes_each_count_their_own_stretch() {
    let (outer, inner, probe) = (Scope::current_thread(), Scope::current_thread(), guest_probe());
    elsewhere(outer.wrap(|| {
        probe.hit();
        inner.run(|| outer.run(|| probe.hit()));
        probe.hit();
    }));
    assert_eq!((outer.counts().get(probe), inner.counts().get(probe)), (3, 1));
}

#[test]
fn a_panic_leaves_the_scope() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    elsewhere(|| {
        let fail = scope.wrap(|| {
            probe.hit();
            panic!("in a scope");
        });
        catch_unwind(AssertUnwindSafe(fail)).unwrap_err();
        probe.hit();
    });
    assert_eq!(scope.counts().get(probe), 1);
}

#[test]
fn the_scope_of_an_ended_thread_gains_nothing_from_later_threads() {
    let probe = guest_probe();
    let scope = elsewhere(|| {
        let scope = Scope::current_thread();
        probe.hit();
        scope
    });
    // More threads at once than have ended, so that they take over all free counters.
    let all_have_hit = Barrier::new(100);
    thread::scope(|threads| {
        for _ in 0..100 {
            threads.spawn(|| {
                probe.hit();
                all_have_hit.wait();
                assert!(!scope.includes_current_thread());
            });
        }
    });
    assert_eq!((scope.counts().get(probe), Scope::process().counts().get(probe)), (1, 101));
}

#[test]
fn a_scope_does_not_inherit_the_counts_of_an_ended_thread() {
    let probe = guest_probe();
    for _ in 0..20 {
        let own = elsewhere(|| {
            let scope = Scope::current_thread();
            probe.hit();
            scope.counts().get(probe)
        });
        assert_eq!(own, 1);
    }
}

#[test]
fn a_tool_installed_during_a_visit_to_its_scope_keeps_the_thread() {
    let (coverage, probe) = (CoverageTracker::new().current_thread(), guest_probe());
    coverage.scope().run(|| coverage.install().unwrap());
    probe.hit();
    assert_eq!(coverage.scope().counts().get(probe), 1);
}

#[test]
fn a_tool_installed_inside_a_probed_function_counts_the_rest_of_it() {
    const START: u32 = line!() + 2;
    #[probe]
    fn install_inside() -> CoverageTracker {
        let coverage = CoverageTracker::for_test();
        std::hint::black_box(&coverage);
        coverage
    }
    let coverage = install_inside();
    let counts = [0, 1, 2, 3].map(|offset| coverage.line_count(START + offset).unwrap());
    assert_eq!(counts, [0, 0, 1, 1]);
}

#[test]
fn a_future_that_moves_at_a_hidden_await_is_counted_on_its_new_thread() {
    let first = CoverageTracker::for_test();
    let mut future = Box::pin(travel(3, || ()));
    assert!(poll(&mut future).is_pending());
    let second = elsewhere(|| {
        let second = CoverageTracker::for_test();
        assert_eq!(poll(&mut future), Poll::Ready(3));
        second
    });
    let lines = |coverage: &CoverageTracker| {
        [0, 1, 2, 5, 7].map(|offset| coverage.line_count(TRAVEL + offset).unwrap())
    };
    assert_eq!((lines(&first), lines(&second)), ([1, 1, 0, 0, 0], [0, 0, 1, 3, 1]));
}

#[test]
fn futures_that_began_on_one_thread_lose_no_counts_when_they_run_at_once() {
    const LAPS: u64 = 300_000;
    let (coverage, together) = (CoverageTracker::for_test(), Barrier::new(4));
    thread::scope(|threads| {
        for _ in 0..4 {
            let future = travel(LAPS, || _ = together.wait());
            let mut future = Box::pin(coverage.scope().wrap_future(future));
            assert!(poll(&mut future).is_pending());
            threads.spawn(move || assert_eq!(poll(&mut future), Poll::Ready(LAPS)));
        }
    });
    coverage.assert_line_ran(TRAVEL + 5, 4 * LAPS);
}

#[test]
fn only_a_function_with_a_macro_that_may_await_hides_suspensions() {
    #[probe]
    async fn in_the_open() {
        assert!(std::hint::black_box(true));
        pause().await;
    }
    drop(in_the_open());
    let hides = |name| probes_of(name)[0].site().hides_suspensions();
    assert_eq!(["travel", "task", "in_the_open"].map(hides), [true, true, false]);
}

#[test]
fn dropping_a_wrapped_future_belongs_to_the_scope() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    let guard = OnDrop(|| probe.hit());
    let future = scope.wrap_future(async move { drop(guard) });
    elsewhere(|| drop(future));
    assert_eq!(scope.counts().get(probe), 1);
}

#[test]
fn tasks_that_share_tokio_workers_are_each_counted_in_their_own_scope() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let (short, long) = (CoverageTracker::for_test(), CoverageTracker::for_test());
    let mut tasks = Vec::new();
    for _ in 0..20 {
        tasks.push(runtime.spawn(short.scope().wrap_future(task(10))));
        tasks.push(runtime.spawn(long.scope().wrap_future(task(70))));
        tasks.push(runtime.spawn(task(30)));
    }
    tasks.into_iter().for_each(|task| runtime.block_on(task).unwrap());
    for (coverage, rounds) in [(short, 10), (long, 70)] {
        coverage.assert_line_ran(TASK, 20);
        coverage.assert_line_ran(TASK + 2, 20 * rounds);
        coverage.assert_line_ran(TASK + 3, 20 * rounds);
    }
}

#[test]
fn thousands_of_short_threads_are_counted_exactly() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    for _ in 0..400 {
        thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(scope.wrap(|| probe.hit()));
                threads.spawn(|| probe.hit());
            }
        });
    }
    assert_eq!((scope.counts().get(probe), Scope::process().counts().get(probe)), (1600, 3200));
}

#[test]
fn counts_read_while_threads_come_and_go_never_fall() {
    let (scope, probe) = (Scope::current_thread(), guest_probe());
    thread::scope(|threads| {
        let visitor =
            threads.spawn(|| (0..300).for_each(|_| elsewhere(scope.wrap(|| probe.hit()))));
        let mut last = 0;
        while !visitor.is_finished() {
            let now = scope.counts().get(probe);
            assert!((last..=300).contains(&now), "{now} after {last}");
            last = now;
            thread::yield_now();
        }
    });
    assert_eq!(scope.counts().get(probe), 300);
}

#[test]
fn a_thread_local_s_destructor_is_counted_and_heard() {
    thread_local!(static KEPT: RefCell<Option<Box<dyn Send>>> = const { RefCell::new(None) });
    let (probe, heard) = (guest_probe(), Arc::new(AtomicU64::new(0)));
    let own = heard.clone();
    let _binding = Scope::process().add_execution_listener(
        move |other| other == probe,
        move |_: &Event| _ = own.fetch_add(1, SeqCst),
    );
    let hit_at_exit = || KEPT.set(Some(Box::new(OnDrop(move || probe.hit()))));

    // This thread first meets the runtime during its teardown.
    elsewhere(hit_at_exit);
    let scope = elsewhere(|| {
        hit_at_exit();
        Scope::current_thread()
    });
    assert_eq!((Scope::process().counts().get(probe), heard.load(SeqCst)), (2, 2));
    assert_eq!(scope.counts().get(probe), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_c_destructor_that_runs_after_the_runtime_s_own_is_counted() {
    use std::ffi::{c_int, c_uint, c_void};
    unsafe extern "C" {
        safe fn pthread_key_create(key: &mut c_uint, end: extern "C" fn(*const c_void)) -> c_int;
        safe fn pthread_setspecific(key: c_uint, value: *const c_void) -> c_int;
    }
    #[probe]
    extern "C" fn at_exit(_: *const c_void) {}

    // Destructors run in the order of their keys, and this call makes the runtime's.
    at_exit(std::ptr::null());
    let mut key = 0;
    assert_eq!(pthread_key_create(&mut key, at_exit), 0);
    for _ in 0..10 {
        elsewhere(|| {
            at_exit(std::ptr::null());
            assert_eq!(pthread_setspecific(key, std::ptr::dangling()), 0);
        });
    }
    assert_eq!(Scope::process().counts().get(probes_of("at_exit")[0]), 21);
}

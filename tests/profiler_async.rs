//! The profiler on futures.

mod profiler_support;
mod runtime_support;

use probe_core::{Tool, event_span, probe};
use probe_tools::Profiler;
use probe_tools::profiler::Ending;
use profiler_support::{calls, consistent, paths, timelines, zones};
use runtime_support::{elsewhere, pause, poll};
use std::time::Duration;

#[probe]
fn leaf() {}

#[probe]
async fn inner() {
    pause().await;
    leaf();
}

#[probe]
async fn outer() {
    inner().await;
}

#[test]
fn a_future_is_one_call_whose_zones_follow_it_across_threads() {
    let (profiler, mut future) = (Profiler::for_test(), Box::pin(outer()));
    assert!(poll(&mut future).is_pending());
    leaf();
    assert!(elsewhere(profiler.scope().wrap(|| poll(&mut future))).is_ready());

    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["outer(inner) leaf", "outer(inner(leaf))"]);
    assert_eq!(paths(&profile), ["leaf 1", "outer 1", "outer/inner 1", "outer/inner/leaf 1"]);
    let (outer, zones) = (profile.function("outer").unwrap(), zones(&profile));
    let (first, second) = (zones[0], zones[3]);
    assert_eq!((first.ending(), second.is_resumed()), (Ending::Suspended, true));
    assert_eq!(outer.total(), Some(first.duration() + second.duration()));
    assert_eq!(outer.percentile(50.0), outer.total());
    assert_eq!(outer.waiting(), Some(second.start() - first.end()));
}

#[test]
fn a_suspended_future_is_open_until_it_is_cancelled() {
    let (profiler, mut future) = (Profiler::for_test(), Box::pin(outer()));
    assert!(poll(&mut future).is_pending());
    assert!(profiler.to_string().contains("inner (1 open)"));
    drop(future);
    leaf();
    let profile = consistent(profiler.snapshot());
    assert!(profile.to_string().contains("inner (1 cancelled)"));
    assert_eq!(timelines(&profile), ["outer(inner) leaf"]);
}

#[test]
fn a_span_held_across_an_await_is_suspended_with_its_function() {
    #[probe]
    async fn holder() {
        let _span = begin();
        inner().await;
    }
    fn begin() -> probe_core::Call {
        event_span!("job", "all")
    }
    let profiler = Profiler::for_test();
    let mut futures = [Box::pin(holder()), Box::pin(holder())];
    assert!(futures.iter_mut().all(|future| poll(future).is_pending()));
    leaf();
    assert!(poll(&mut futures[0]).is_ready());
    drop(futures);

    let profile = consistent(profiler.snapshot());
    let first_poll = "holder(job:all(inner))";
    let expected = format!("{first_poll} {first_poll} leaf holder(job:all(inner(leaf)))");
    assert_eq!(timelines(&profile), [expected]);
    assert_eq!(profile.function("job:all").unwrap().ended(Ending::Returned), 2);
}

#[test]
fn a_function_that_hides_suspensions_is_counted_but_not_timed_and_adopts_no_zones() {
    #[probe]
    async fn joiner() {
        let _span = event_span!("job", "joined");
        tokio::join!(inner(), inner());
    }
    let (profiler, mut future) = (Profiler::for_test(), Box::pin(joiner()));
    assert!(poll(&mut future).is_pending());
    leaf();
    assert!(poll(&mut future).is_ready());

    let profile = consistent(profiler.snapshot());
    assert_eq!(timelines(&profile), ["inner inner leaf inner(leaf) inner(leaf)"]);
    for name in ["joiner", "job:joined"] {
        let function = profile.function(name).unwrap();
        assert_eq!((function.calls(), function.total()), (1, None));
    }
    assert!(profile.to_string().contains("joiner (busy time not measured"));
}

#[test]
fn a_reset_forgets_suspended_futures() {
    let (profiler, mut future) = (Profiler::for_test(), Box::pin(outer()));
    assert!(poll(&mut future).is_pending());
    profiler.reset().unwrap();
    assert!(poll(&mut future).is_ready());
    assert_eq!(paths(&consistent(profiler.snapshot())), ["leaf 1"]);
}

#[test]
fn tasks_on_a_multi_threaded_runtime_keep_their_own_trees() {
    #[probe]
    async fn task() {
        for _ in 0..10 {
            outer().await;
            tokio::task::yield_now().await;
        }
    }
    let profiler = Profiler::for_test();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let tasks = [(); 100].map(|()| runtime.spawn(profiler.scope().wrap_future(task())));
    tasks.into_iter().for_each(|task| runtime.block_on(task).unwrap());

    let profile = consistent(profiler.snapshot());
    assert_eq!(
        paths(&profile),
        ["task 100", "task/outer 1000", "task/outer/inner 1000", "task/outer/inner/leaf 1000"]
    );
    let task = profile.function("task").unwrap();
    assert_eq!((task.ended(Ending::Returned), calls(&profile, "leaf")), (100, 1000));
    let polls: Vec<_> = profile.threads().flat_map(|thread| thread.roots()).collect();
    assert_eq!(polls.len(), 100 * 21);
    assert_eq!(task.total(), Some(polls.iter().map(|zone| zone.duration()).sum::<Duration>()));
}

//! The same function under each profiler, used as its documentation says.

use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};
use probe_core::{Tool, event_span, probe};
use probe_tools::Profiler;
use std::hint::black_box;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// Zones in one of puffin's frames or fastrace's traces, which hold at most 10,240.
const BATCH: usize = 1000;
const BATCHES: usize = 200;
pub const ZONES: usize = BATCH * BATCHES;

#[derive(PartialEq)]
pub enum Role {
    Peer,
    Other,
}

/// Records `ZONES` zones, and returns how long that took without setting up and reading.
pub type Round = Box<dyn FnMut() -> Duration>;

/// A contender's name, and what starts it.
pub type Contender = (&'static str, Role, fn() -> Round);

pub const ALL: [Contender; 11] = [
    ("no zone", Role::Other, || Box::new(|| batches(|| batch(plain)))),
    ("two counter reads", Role::Other, || Box::new(|| batches(|| batch(floor)))),
    ("probe", Role::Other, || Box::new(|| profiled(Profiler::new(), ZONES).0)),
    ("probe, with its snapshot", Role::Other, || Box::new(|| profiled(Profiler::new(), ZONES).1)),
    ("probe, aggregate", Role::Other, || Box::new(|| profiled(Profiler::new().aggregate(), 0).0)),
    ("probe, a span", Role::Other, || Box::new(spans)),
    ("probe, an async call", Role::Other, || Box::new(async_calls)),
    ("tracy-client", Role::Peer, || Box::new(tracy())),
    ("puffin", Role::Peer, || Box::new(puffin())),
    ("fastrace", Role::Peer, || Box::new(fastrace(false))),
    ("fastrace, with its flush", Role::Other, || Box::new(fastrace(true))),
];

fn batch(work: impl Fn(usize) -> usize) -> Duration {
    let start = Instant::now();
    for n in 0..BATCH {
        black_box(work(black_box(n)));
    }
    start.elapsed()
}

fn batches(mut batch: impl FnMut() -> Duration) -> Duration {
    (0..BATCHES).map(|_| batch()).sum()
}

#[inline(never)]
fn plain(n: usize) -> usize {
    n + 1
}

#[inline(never)]
fn floor(n: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has `rdtsc`.
    let read = || unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    let read = Instant::now;
    black_box((read(), read()));
    n + 1
}

#[probe(only(functions))]
#[inline(never)]
fn probed(n: usize) -> usize {
    n + 1
}

fn spans() -> Duration {
    #[inline(never)]
    fn work(n: usize) -> usize {
        let _zone = event_span!("bench", "work");
        n + 1
    }
    let profiler = Profiler::for_test();
    let time = batches(|| batch(work));
    assert_eq!(profiler.snapshot().function("bench:work").unwrap().calls(), ZONES as u64);
    time
}

/// Each call is polled once, and is ready.
fn async_calls() -> Duration {
    #[probe(only(functions))]
    async fn step(n: usize) -> usize {
        n + 1
    }
    #[inline(never)]
    fn work(n: usize) -> usize {
        match pin!(step(n)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(next) => next,
            Poll::Pending => unreachable!("it awaits nothing"),
        }
    }
    let profiler = Profiler::for_test();
    let time = batches(|| batch(work));
    assert_eq!(profiler.snapshot().function("step").unwrap().calls(), ZONES as u64);
    time
}

/// The time of the zones, and that time with the reading of the profile.
fn profiled(profiler: Profiler, stored: usize) -> (Duration, Duration) {
    profiler.install().unwrap();
    let time = batches(|| batch(probed));
    let start = Instant::now();
    let profile = profiler.snapshot();
    let with_snapshot = time + start.elapsed();
    assert_eq!(profile.function("probed").unwrap().calls(), ZONES as u64);
    assert_eq!(profile.threads().map(|thread| thread.zones().len()).sum::<usize>(), stored);
    (time, with_snapshot)
}

/// Without the feature `ondemand`, Tracy queues every zone for a viewer that may connect later.
fn tracy() -> impl FnMut() -> Duration {
    #[inline(never)]
    fn work(n: usize) -> usize {
        let _zone = tracy_client::span!("work");
        n + 1
    }
    let _client = tracy_client::Client::start();
    || {
        assert!(tracy_client::Client::is_running());
        batches(|| batch(work))
    }
}

fn puffin() -> impl FnMut() -> Duration {
    #[inline(never)]
    fn work(n: usize) -> usize {
        puffin::profile_scope!("work");
        n + 1
    }
    puffin::set_scopes_on(true);
    let recorded = Arc::new(AtomicUsize::new(0));
    let counter = recorded.clone();
    puffin::GlobalProfiler::lock().add_sink(Box::new(move |frame| {
        counter.fetch_add(frame.meta().num_scopes, Relaxed);
    }));
    move || {
        let time = batches(|| {
            // Without an outer scope, puffin would report to its global profiler after each zone.
            let time = {
                puffin::profile_scope!("frame");
                batch(work)
            };
            puffin::GlobalProfiler::lock().new_frame();
            time
        });
        assert_eq!(recorded.swap(0, Relaxed), ZONES + BATCHES);
        time
    }
}

fn fastrace(times_flush: bool) -> impl FnMut() -> Duration {
    #[inline(never)]
    fn work(n: usize) -> usize {
        let _zone = fastrace::local::LocalSpan::enter_with_local_parent("work");
        n + 1
    }
    struct Counter(Arc<AtomicUsize>);
    impl Reporter for Counter {
        fn report(&mut self, spans: Vec<SpanRecord>) {
            self.0.fetch_add(spans.len(), Relaxed);
        }
    }
    let recorded = Arc::new(AtomicUsize::new(0));
    fastrace::set_reporter(Counter(recorded.clone()), Config::default());
    move || {
        let time = batches(|| {
            let root = fastrace::Span::root("trace", SpanContext::random());
            let _parent = root.set_local_parent();
            batch(work)
        });
        let start = Instant::now();
        fastrace::flush();
        assert_eq!(recorded.swap(0, Relaxed), ZONES + BATCHES);
        if times_flush { time + start.elapsed() } else { time }
    }
}

//! The same function under each profiler, used as its documentation says.

use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};
use probe_core::{Event, Scope, Tool, probe};
use probe_tools::Profiler;
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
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

pub struct Contender {
    pub name: &'static str,
    pub role: Role,
    /// Records `ZONES` zones, and returns how long that took without setting up and reading.
    pub round: Box<dyn FnMut() -> Duration>,
}

pub fn all() -> Vec<Contender> {
    let new = |name, role, round| Contender { name, role, round };
    vec![
        new("no zone", Role::Other, Box::new(|| batches(|| batch(plain)))),
        new("two counter reads", Role::Other, Box::new(|| batches(|| batch(floor)))),
        new("probe's two events alone", Role::Other, Box::new(events_alone)),
        new("probe", Role::Other, Box::new(|| profiled(Profiler::new(), ZONES).0)),
        new(
            "probe, aggregate",
            Role::Other,
            Box::new(|| profiled(Profiler::new().aggregate(), 0).0),
        ),
        new(
            "probe, with its snapshot",
            Role::Other,
            Box::new(|| profiled(Profiler::new(), ZONES).1),
        ),
        new("tracy-client", Role::Peer, Box::new(tracy())),
        new("puffin", Role::Peer, Box::new(puffin())),
        new("fastrace", Role::Peer, Box::new(fastrace())),
    ]
}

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

/// What any listener pays, before it reads a clock or records anything.
fn events_alone() -> Duration {
    let _binding = Scope::process().listen(|_| true, |_: &Event| {});
    batches(|| batch(probed))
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

fn fastrace() -> impl FnMut() -> Duration {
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
        fastrace::flush();
        assert_eq!(recorded.swap(0, Relaxed), ZONES + BATCHES);
        time
    }
}

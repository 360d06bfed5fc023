//! Which macro calls are taken to hide an `.await`.

mod runtime_support;

use probe_core::probe;
use probe_tools::Profiler;
use runtime_support::{pause, poll, probes_of};

macro_rules! wait {
    () => {{
        pause().await;
        true
    }};
}

#[test]
fn known_macros_hide_nothing_but_a_macro_in_their_arguments_may() {
    #[probe]
    async fn logs(n: u8) {
        tracing::debug!(?n, "{}", format!("{n}"));
    }
    #[probe]
    async fn negates(n: u8) {
        assert!(n != 1 && !(2..4).contains(&n), "{}", !n);
    }
    #[probe]
    async fn awaits() {
        assert!([std::future::ready(true).await][0]);
    }
    #[probe]
    async fn nests() {
        assert!(!(Vec::from([!wait!()])[0]));
    }
    drop((logs(0), negates(0), awaits(), nests()));
    let hides = |name| probes_of(name)[0].site().hides_suspensions();
    assert_eq!(["logs", "negates", "awaits", "nests"].map(hides), [false, false, false, true]);
}

#[test]
fn with_values_a_logging_macro_that_awaits_is_seen_to() {
    macro_rules! info {
        () => {
            wait!()
        };
    }
    #[probe(values)]
    async fn reports() {
        info!();
    }
    let (profiler, mut future) = (Profiler::for_test(), Box::pin(reports()));
    while poll(&mut future).is_pending() {}
    assert_eq!(profiler.snapshot().threads().next().unwrap().zones().len(), 2);
}

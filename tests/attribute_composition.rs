//! Other attributes, above or below `#[probe]`, change neither the probes nor their counts.

mod counts_support;

use async_trait::async_trait;
use counts_support::{Run, block_on, pause, probes_of};
use probe_core::{Event, EventKind, Scope, probe};
use std::sync::{Arc, Mutex};

/// Calls `function`, whose body is the one that most here share, and checks all its probes.
#[track_caller]
fn assert_counts(name: &str, function: impl Fn(u8) -> u8) {
    let all = Run::of(|| assert_eq!([0, 1, 2].map(function), [0, 1, 1])).all(name);
    assert!(all[0].contains(&format!("fn {name}(")), "{all:#?}");
    assert!(all[0].ends_with("{ -> Function 3"), "{all:#?}");
    assert_eq!(
        all[1..],
        [
            "if n > 1 { -> If 3",
            "if n > 1 -> Then 1, Else 2",
            "return 1; -> Return 1",
            "n -> Expression 2"
        ],
        "{name}"
    );
    assert_eq!(probes_of(name)[0].section().end_line(), probes_of(name)[5].section().line() + 1);
}

#[test]
fn tracing_instrument_adds_no_probes() {
    #[probe]
    #[tracing::instrument]
    fn plain_below(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[tracing::instrument]
    #[probe]
    fn plain_above(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[probe]
    #[tracing::instrument(ret)]
    fn ret_below(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[tracing::instrument(ret)]
    #[probe]
    fn ret_above(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[probe]
    #[tracing::instrument]
    async fn future_below(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[tracing::instrument]
    #[probe]
    async fn future_above(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }

    assert_counts("plain_below", plain_below);
    assert_counts("plain_above", plain_above);
    assert_counts("ret_below", ret_below);
    assert_counts("ret_above", ret_above);
    assert_counts("future_below", |n| block_on(future_below(n)));
    assert_counts("future_above", |n| block_on(future_above(n)));
}

#[test]
fn async_trait_adds_no_probes() {
    #[async_trait]
    trait Below {
        async fn trait_below(&self, n: u8) -> u8;
    }
    #[probe]
    #[async_trait]
    impl Below for () {
        async fn trait_below(&self, n: u8) -> u8 {
            if n > 1 {
                return 1;
            }
            n
        }
    }
    #[async_trait]
    trait Above {
        async fn trait_above(&self, n: u8) -> u8;
    }
    #[async_trait]
    #[probe]
    impl Above for () {
        async fn trait_above(&self, n: u8) -> u8 {
            if n > 1 {
                return 1;
            }
            n
        }
    }
    #[async_trait]
    trait Lone {
        async fn lone(&self, n: u8) -> u8;
    }
    #[async_trait]
    impl Lone for () {
        #[probe]
        async fn lone(&self, n: u8) -> u8 {
            if n > 1 {
                return 1;
            }
            n
        }
    }
    #[async_trait]
    trait Traced {
        async fn traced(&self, n: u8) -> u8;
    }
    #[async_trait]
    #[probe]
    impl Traced for () {
        #[tracing::instrument]
        async fn traced(&self, n: u8) -> u8 {
            if n > 1 {
                return 1;
            }
            n
        }
    }

    assert_counts("trait_below", |n| block_on(().trait_below(n)));
    assert_counts("trait_above", |n| block_on(().trait_above(n)));
    assert_counts("lone", |n| block_on(().lone(n)));
    assert_counts("traced", |n| block_on(().traced(n)));
}

#[test]
fn an_async_trait_method_lasts_until_its_future_ends() {
    #[async_trait]
    #[probe]
    trait Pausing {
        async fn pausing(&self) {
            pause().await;
        }
    }
    impl Pausing for () {}

    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let entry = probes_of("pausing")[0];
    let listener = move |event: &Event| log.lock().unwrap().push(event.kind());
    let scope = Scope::current_thread();
    let _binding = scope.add_execution_listener(move |probe| probe == entry, listener);
    block_on(().pausing());
    use EventKind::{Enter, Resume, Return, Suspend};
    assert_eq!(*heard.lock().unwrap(), [Enter, Suspend, Resume, Return]);
}

#[test]
fn tokio_main_adds_no_probes() {
    #[probe]
    #[tokio::main]
    async fn main_below(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }
    #[tokio::main]
    #[probe]
    async fn main_above(n: u8) -> u8 {
        if n > 1 {
            return 1;
        }
        n
    }

    assert_counts("main_below", main_below);
    assert_counts("main_above", main_above);
}

fn process_counts(function: &str) -> Vec<u64> {
    let counts = Scope::process().counts();
    probes_of(function).into_iter().map(|probe| counts.get(probe)).collect()
}

#[probe]
#[test]
fn a_test_below_the_attribute_is_counted() {
    assert_eq!(process_counts("a_test_below_the_attribute_is_counted"), [1, 1]);
}

#[test]
#[probe]
fn a_test_above_the_attribute_is_counted() {
    assert_eq!(process_counts("a_test_above_the_attribute_is_counted"), [1, 1]);
}

#[tokio::test]
#[probe]
async fn a_tokio_test_is_counted() {
    assert_eq!(process_counts("a_tokio_test_is_counted"), [1, 1]);
}

//! A tool of your own, which lists the functions that a panic left:
//! `cargo run --example custom_tool`.

use probe_tools::probe_core::{Binding, Event, EventKind, Hooks, LifeCycle, impl_tool};
use probe_tools::{Probe, Scope, SyntaxTag, probe};
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct UnwindLog {
    life_cycle: LifeCycle<Recorder>,
}

impl_tool!(UnwindLog);

#[derive(Default)]
struct Recorder {
    unwound: Arc<Mutex<Vec<Probe>>>,
    binding: Option<Binding>,
}

impl Hooks for Recorder {
    fn start(&mut self, scope: &Scope) {
        let unwound = self.unwound.clone();
        let record = move |event: &Event| {
            if event.kind() == EventKind::Unwind {
                unwound.lock().unwrap().push(event.probe());
            }
        };
        self.binding = Some(
            scope.add_execution_listener(|probe| probe.is_tagged(SyntaxTag::Function), record),
        );
    }

    fn stop(&mut self) {
        self.binding = None;
    }

    fn clear(&mut self) {
        self.unwound.lock().unwrap().clear();
    }
}

impl UnwindLog {
    fn snapshot(&self) -> Vec<Probe> {
        self.life_cycle.with(|recorder, _| recorder.unwound.lock().unwrap().clone())
    }
}

#[probe]
fn total(prices: &[&str]) -> u32 {
    prices.iter().map(|text| price(text)).sum()
}

#[probe]
fn price(text: &str) -> u32 {
    text.parse().expect("this example panics on purpose")
}

fn report() -> String {
    let log = UnwindLog::for_test();
    let _ = std::panic::catch_unwind(|| total(&["3", "4", "five"]));
    log.snapshot().iter().map(|probe| format!("a panic left {}\n", probe.function())).collect()
}

fn main() {
    print!("{}", report());
}

#[test]
fn only_the_calls_that_unwound_are_listed() {
    assert_eq!(report(), "a panic left custom_tool::price\na panic left custom_tool::total\n");
}

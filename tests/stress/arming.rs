//! A listener is attached while other threads increment the very counters that it must arm.

use crate::runtime_support::{elsewhere, probes_of};
use crate::{beside, wait_until};
use probe_core::{Event, NodeKind, Probe, Scope, probe};
use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};

const ROUNDS: u64 = 150;
const BURST: u64 = 200;

// For each thread, the round of the listener that it called last, and how often it called that.
thread_local!(static HEARD: Cell<(u64, u64)> = const { Cell::new((0, 0)) });

/// Attaches a listener to `probe` again and again. `run` hits it so often, on other threads.
fn check(probe: Probe, run: fn(u64)) {
    const THREADS: usize = 2;
    let (attached, checks) = (AtomicU64::new(0), AtomicU64::new(0));
    let missed = AtomicU64::new(0);
    let worker = |_, is_over: &AtomicBool| {
        let (mut bursts, mut checked) = (0, 0);
        while !is_over.load(Relaxed) {
            let (round, (heard_in, before)) = (attached.load(Acquire), HEARD.get());
            run(BURST);
            bursts += 1;
            // This round's listener stays until every thread has checked it.
            if round > checked {
                let before = if heard_in == round { before } else { 0 };
                missed.fetch_add(u64::from(HEARD.get() != (round, before + BURST)), SeqCst);
                checked = round;
                checks.fetch_add(1, SeqCst);
            }
        }
        bursts * BURST
    };
    let hits = beside(THREADS, worker, || {
        for round in 1..=ROUNDS {
            let listener = move |_: &Event| {
                let (heard_in, times) = HEARD.get();
                HEARD.set((round, if heard_in == round { times + 1 } else { 1 }));
            };
            let _binding =
                Scope::process().add_execution_listener(move |other| other == probe, listener);
            attached.store(round, SeqCst);
            wait_until(|| checks.load(SeqCst) == round * THREADS as u64);
        }
    });
    assert_eq!(missed.load(SeqCst), 0);
    assert_eq!(Scope::process().counts().get(probe), hits.iter().sum());
}

fn assignment_in(function: &str) -> Probe {
    probes_of(function).into_iter().find(|probe| probe.kind() == NodeKind::Assign).unwrap()
}

#[test]
fn a_tight_loop_is_heard_from_the_moment_that_listen_returns() {
    #[probe]
    fn tight(mut left: u64) {
        while left > 0 {
            left -= 1;
        }
    }
    check(assignment_in("tight"), tight);
}

#[test]
fn threads_that_start_meanwhile_are_heard_too() {
    #[probe]
    fn fresh(mut left: u64) {
        while left > 0 {
            left -= 1;
        }
    }
    check(assignment_in("fresh"), |times| {
        let before = HEARD.get();
        HEARD.set(elsewhere(|| {
            HEARD.set(before);
            fresh(times);
            HEARD.get()
        }));
    });
}

/// Such a loop overwrites the bit that arms it whenever it has a store under way.
#[test]
fn listen_returns_beside_a_loop_that_does_nothing_but_count() {
    #[probe(only(statements))]
    fn endless(is_over: &AtomicBool) -> u64 {
        let mut turns = 0;
        while !is_over.load(Relaxed) {
            turns += 1;
        }
        turns
    }
    static LATEST: AtomicU64 = AtomicU64::new(0);
    let probe = assignment_in("endless");
    let attach_often = || {
        for round in 1..=ROUNDS {
            let listener = move |_: &Event| LATEST.store(round, SeqCst);
            let _binding =
                Scope::process().add_execution_listener(move |other| other == probe, listener);
            wait_until(|| LATEST.load(SeqCst) == round);
        }
    };
    let turns = beside(1, |_, is_over| endless(is_over), attach_often);
    assert_eq!(Scope::process().counts().get(probe), turns[0]);
}

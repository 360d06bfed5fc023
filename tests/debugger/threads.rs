//! Stops on several threads.

use crate::program::{around, double, task};
use crate::{Script, at};
use probe_core::Tool;
use probe_tools::Debugger;
use probe_tools::debugger::{Break, Place, Resume};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;

fn on_four_threads(debugger: &Debugger) {
    thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(debugger.scope().wrap(|| (0..200).for_each(|n| _ = double(n))));
        }
    });
}

#[test]
fn stops_come_one_at_a_time_and_each_thread_steps_alone() {
    let (inside, stops) = (AtomicU32::new(0), Arc::new(AtomicU32::new(0)));
    let counted = stops.clone();
    let debugger = Debugger::for_test().with_handler(move |stop| {
        assert_eq!(inside.fetch_add(1, SeqCst), 0);
        thread::yield_now();
        inside.fetch_sub(1, SeqCst);
        counted.fetch_add(1, SeqCst);
        if stop.breakpoint_ids().is_empty() { Resume::Continue } else { Resume::StepOver }
    });
    debugger.breakpoints().add(at("twice")).unwrap();
    on_four_threads(&debugger);
    assert_eq!((stops.load(SeqCst), debugger.panics()), (1600, 0));
}

#[test]
fn a_one_shot_stops_one_thread() {
    for _ in 0..20 {
        let script = Script::bare(&[]);
        script.add(Break::at(at("twice")).once());
        on_four_threads(&script.debugger);
        assert_eq!(script.stops().len(), 1);
    }
}

#[test]
fn a_handler_may_dispose_of_its_debugger_while_others_wait_to_stop() {
    let own: Arc<OnceLock<Weak<Debugger>>> = Arc::default();
    let seen = own.clone();
    let debugger = Arc::new(Debugger::for_test().with_stacks().with_handler(move |_| {
        thread::yield_now();
        // A second stop would fail here.
        seen.wait().upgrade().unwrap().dispose().unwrap();
        Resume::StepInto
    }));
    own.set(Arc::downgrade(&debugger)).unwrap();
    debugger.breakpoints().add(at("twice")).unwrap();
    on_four_threads(&debugger);
    assert_eq!((debugger.state(), debugger.panics()), (probe_core::ToolState::Disposed, 0));
}

#[test]
fn a_breakpoint_reaches_a_call_that_another_thread_is_in() {
    let (script, turn) = (Script::bare(&[]), std::sync::Barrier::new(2));
    thread::scope(|threads| {
        threads.spawn(script.debugger.scope().wrap(|| around(|| _ = (turn.wait(), turn.wait()))));
        turn.wait();
        script.add(at("after"));
        turn.wait();
    });
    assert_eq!(script.stops(), ["Breakpoint: around@after"]);
}

#[test]
fn tasks_on_a_thread_pool_each_have_their_own_stack() {
    let script = Script::with_stacks(&[]);
    script.add(at("twice"));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(3).build().unwrap();
    let spawn = |id| runtime.spawn(script.debugger.scope().wrap_future(task(id)));
    for task in Vec::from_iter((100..200).map(spawn)) {
        runtime.block_on(task).unwrap();
    }
    let mut stops = script.stops();
    stops.sort();
    let stack =
        |id| format!("Breakpoint: double({id})@twice < fetch({id})@fetched < task({id})@fetch");
    assert_eq!(stops, Vec::from_iter((100..200).map(stack)));
}

#[test]
fn calls_made_while_recording_starts_do_not_stay_on_the_stack() {
    for _ in 0..20 {
        let script = Script::bare(&[]);
        script.add(Break::at(Place::function("double")).when(|hit| hit.parse("n") == Some(1)));
        let (is_busy, is_recording) = (AtomicBool::new(false), AtomicBool::new(false));
        thread::scope(|threads| {
            threads.spawn(script.debugger.scope().wrap(|| {
                while !is_recording.load(SeqCst) {
                    double(0);
                    is_busy.store(true, SeqCst);
                }
                double(1);
            }));
            while !is_busy.load(SeqCst) {
                thread::yield_now();
            }
            script.add(Break::anywhere().when(|_| false));
            is_recording.store(true, SeqCst);
        });
        assert_eq!(script.stops(), ["Breakpoint: double(1)@entry"]);
    }
}

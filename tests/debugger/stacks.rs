//! What a stop shows of the calls round it.

use crate::program::{around, descend, double, explode, lend, secretive, task};
use crate::{Script, at};
use probe_core::{NodeKind, Site, Tool, Value, insert_probe};
use probe_tools::debugger::Resume::{StepOut, StepOver};
use std::panic::catch_unwind;
use std::pin::Pin;
use std::task::{Context, Waker};
use std::thread;

/// Polls on a new thread of the script's scope, below a call of `around`.
fn poll_elsewhere(script: &Script, future: Pin<&mut (impl Future + Send)>) -> bool {
    let mut is_ready = false;
    let poll =
        || around(|| is_ready = future.poll(&mut Context::from_waker(Waker::noop())).is_ready());
    thread::scope(|threads| _ = threads.spawn(script.debugger.scope().wrap(poll)));
    is_ready
}

fn without_addresses(stop: &str) -> String {
    let mut parts = stop.split(", 0x");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
}

#[test]
fn recursive_calls_keep_their_own_statements_and_arguments() {
    let script = Script::with_stacks(&[]);
    script.add(at("back"));
    script.add(at("bottom"));
    descend(2, || ());
    let expected = [
        "Breakpoint: descend(0)@bottom < descend(1)@deeper < descend(2)@deeper",
        "Breakpoint: descend(1)@back < descend(2)@deeper",
        "Breakpoint: descend(2)@back",
    ];
    assert_eq!(Vec::from_iter(script.stops().iter().map(|stop| without_addresses(stop))), expected);
}

#[test]
fn unwinding_takes_its_calls_off_the_stack() {
    let script = Script::with_stacks(&[]);
    script.add(at("after"));
    around(|| _ = catch_unwind(|| descend(3, || explode(1))));
    assert_eq!(script.stops(), ["Breakpoint: around@after"]);
}

#[test]
fn a_lent_closure_is_a_frame_while_it_is_innermost() {
    let script = Script::with_stacks(&[]);
    script.add(at("lent"));
    script.add(at("after"));
    lend();
    let expected = [
        "Breakpoint: lend@lent < around@work < lend@entry",
        "Breakpoint: around@after < lend@entry",
    ];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_future_takes_its_frames_to_each_thread_and_leaves_none_behind() {
    let script = Script::with_stacks(&[]);
    script.add(at("twice"));
    let (mut first, mut second) = (Box::pin(task(1)), Box::pin(task(2)));
    for _ in 0..2 {
        assert!(first.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert!(!poll_elsewhere(&script, second.as_mut()));
        double(0);
    }
    assert!(poll_elsewhere(&script, first.as_mut()));
    drop(second);
    double(0);
    let alone = "Breakpoint: double(0)@twice";
    let moved = "Breakpoint: double(1)@twice < fetch(1)@fetched < task(1)@fetch < around@work";
    assert_eq!(script.stops(), [alone, alone, moved, alone]);
}

#[test]
fn a_function_that_hides_suspensions_adopts_no_calls() {
    let script = Script::with_stacks(&[]);
    script.add(at("twice"));
    script.add(at("secret"));
    let mut future = Box::pin(secretive());
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    double(0);
    assert!(poll_elsewhere(&script, future.as_mut()));
    let expected = ["Breakpoint: double(0)@twice", "Breakpoint: secretive@secret < around@work"];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_step_follows_its_future_and_no_other() {
    let script = Script::with_stacks(&[StepOver, StepOut, StepOver]);
    script.add(probe_tools::debugger::Break::at(at("pause")).once());
    let (mut first, mut second) = (Box::pin(task(1)), Box::pin(task(2)));
    while !poll_elsewhere(&script, first.as_mut()) {
        poll_elsewhere(&script, second.as_mut());
    }
    let expected = [
        "Breakpoint: fetch(1)@pause < task(1)@fetch < around@work",
        "Step: fetch(1)@fetched < task(1)@fetch < around@work",
        "Returned 2: task(1)@fetch < around@work",
        "Step: task(1)@done < around@work",
    ];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_guest_function_is_a_frame_until_its_guard_is_dropped_on_any_thread() {
    let script = Script::with_stacks(&[]);
    script.add(at("twice"));
    let guest = insert_probe(Site::new(NodeKind::Function, "guest"));
    let call = guest.enter_with(&[Value::new("x", &5)]);
    double(1);
    thread::spawn(script.debugger.scope().wrap(|| drop(call))).join().unwrap();
    double(2);
    let expected = ["Breakpoint: double(1)@twice < guest(5)@entry", "Breakpoint: double(2)@twice"];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_guest_function_can_end_with_an_error() {
    let script = Script::bare(&[]);
    let guest = insert_probe(Site::new(NodeKind::Function, "failing_guest"));
    script.add(probe_tools::debugger::Break::on_error());
    guest.enter().end_with(Ok(&1));
    guest.enter().end_with(Err(&2));
    assert_eq!(script.stops(), ["Error 2: failing_guest@entry"]);
}

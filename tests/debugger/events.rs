//! Breaks on panics, errors and the user's own events.

use crate::program::{around, cache, digit, explode, rethrow};
use crate::{Script, at, line_of};
use probe_tools::debugger::{Break, Place, Resume};
use probe_tools::{Debugger, Tool};
use std::panic::catch_unwind;
use std::sync::mpsc;

fn message() -> String {
    format!("panicked at tests/debugger/program.rs:{}:5: code 3", line_of("panic"))
}

#[test]
fn a_panic_stops_once_before_anything_unwinds() {
    let script = Script::with_stacks(&[]);
    script.add(Break::on_panic());
    script.add(at("tidy"));
    catch_unwind(|| around(|| explode(3))).unwrap_err();
    let stack = "explode(3)@panic < around@work";
    let expected =
        [format!("Panic {}: {stack}", message()), format!("Breakpoint: drop@tidy < {stack}")];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_panic_that_bypasses_the_hook_stops_as_it_leaves_its_first_function() {
    let script = Script::with_stacks(&[]);
    script.add(Break::on_panic());
    around(|| (0..2).for_each(|_| _ = catch_unwind(|| around(rethrow))));
    assert_eq!(script.stops(), ["Panic: rethrow@resume < around@work < around@work"; 2]);
}

#[test]
fn a_panic_outside_the_scope_does_not_stop() {
    let script = Script::bare(&[]);
    script.add(Break::on_panic());
    std::thread::spawn(|| explode(1)).join().unwrap_err();
    catch_unwind(|| explode(3)).unwrap_err();
    assert_eq!(script.stops(), [format!("Panic {}: ", message())]);
}

#[test]
fn an_err_stops_in_its_function_and_can_have_a_condition() {
    let script = Script::with_stacks(&[]);
    script.add(Break::on_error().when(|hit| hit.value().unwrap().contains('y')));
    assert_eq!(["1", "x", "y"].map(|text| digit(text).is_ok()), [true, false, false]);
    assert_eq!(script.stops(), [r#"Error Err("no digit in y"): digit("y")@parse"#]);
}

#[test]
fn breaks_on_events_are_added_and_removed_singly() {
    let script = Script::bare(&[]);
    let run = || {
        cache();
        digit("x").unwrap_err();
        catch_unwind(|| explode(3)).unwrap_err();
        script
            .stops()
            .iter()
            .map(|stop| stop.split([':', '(']).next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let requests = [Break::on_event("cache:miss"), Break::on_event("fill"), Break::on_error()];
    let [miss, _, error] = requests.map(|request| script.add(request));
    assert_eq!(run(), ["Event 7", "Event", "Error Err"]);
    script.debugger.breakpoints().remove(miss);
    assert_eq!(run(), ["Event", "Error Err"]);
    script.debugger.breakpoints().remove(error);
    assert_eq!(run(), ["Event"]);
    script.add(Break::on_all_events());
    let panic = "Panic panicked at tests/debugger/program.rs";
    assert_eq!(run(), ["Event 7", "Event", "Event", "Error Err", panic]);
}

#[test]
fn a_stop_knows_the_last_error() {
    let (log, errors) = mpsc::channel();
    let debugger = Debugger::for_test().with_stacks().with_handler(move |stop| {
        log.send(stop.last_error().unwrap_or("none").to_owned()).unwrap();
        Resume::Continue
    });
    debugger.breakpoints().add(at("after")).unwrap();
    around(|| ());
    around(|| _ = digit("x"));
    around(|| _ = catch_unwind(|| explode(3)));
    let returned = r#"debugger::program::digit returned Err("no digit in x")"#;
    assert_eq!(Vec::from_iter(errors.try_iter()), ["none", returned, &message()]);
}

#[test]
fn a_panic_in_another_tool_is_not_the_program_s() {
    let script = Script::with_stacks(&[]);
    script.add(Break::on_panic());
    let tracer = probe_tools::Tracer::for_test();
    let _failing = tracer.add_processor(|_| panic!("in a processor"));
    around(|| ());
    assert_eq!(script.stops(), [""; 0]);
}

#[test]
fn a_reset_forgets_the_last_error() {
    let (log, errors) = mpsc::channel();
    let debugger = Debugger::for_test().with_stacks().with_handler(move |stop| {
        log.send(stop.last_error().is_some()).unwrap();
        Resume::Continue
    });
    debugger.breakpoints().add(at("after")).unwrap();
    around(|| _ = digit("x"));
    debugger.reset().unwrap();
    around(|| ());
    assert_eq!(Vec::from_iter(errors.try_iter()), [true, false]);
}

#[test]
fn a_break_on_an_event_would_hit_its_line_and_no_other() {
    let breakpoints = Debugger::new().breakpoints();
    let added = breakpoints.add(Break::on_event("cache:miss")).unwrap();
    let line = added.probes()[0].section().line();
    assert!(breakpoints.would_hit(Place::line(("debugger/program.rs", line))));
    breakpoints.add(Break::on_all_events()).unwrap();
    assert!(!breakpoints.would_hit(at("twice")));
}

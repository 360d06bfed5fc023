//! Into, over and out.

use crate::program::{around, descend, digit, explode, lend, sum};
use crate::{Script, at};
use probe_tools::debugger::Resume::{Continue, StepInto, StepOut, StepOver};
use probe_tools::debugger::{Break, Resume};
use std::panic::catch_unwind;

/// The reason and the innermost frame of each stop after the one at `start`.
fn walk(script: &Script, start: &str, program: impl FnOnce()) -> Vec<String> {
    script.add(Break::at(at(start)).once());
    program();
    script.stops()[1..].iter().map(|stop| stop.split(" < ").next().unwrap().to_owned()).collect()
}

fn walk_sum(start: &str, answers: &[Resume]) -> Vec<String> {
    walk(&Script::with_stacks(answers), start, || _ = sum(1))
}

#[test]
fn a_step_into_stops_at_each_function_and_statement() {
    let expected = ["double(1)@entry", "double(1)@twice", "double(1)@result", "sum(1)@second"];
    assert_eq!(walk_sum("first", &[StepInto; 4]), expected.map(|it| format!("Step: {it}")));
}

#[test]
fn a_step_over_stays_in_its_call_and_then_goes_to_the_caller() {
    assert_eq!(walk_sum("first", &[StepOver; 9]), ["Step: sum(1)@second", "Step: sum(1)@add"]);
    let steps = walk_sum("second", &[StepInto, StepOver, StepOver, StepOver]);
    assert_eq!(steps[2..], ["Step: double(2)@result", "Step: sum(1)@add"]);
}

#[test]
fn a_step_over_passes_recursive_calls() {
    let script = Script::with_stacks(&[StepOver]);
    let steps = walk(&script, "deeper", || descend(3, || ()));
    assert!(
        matches!(&steps[..], [step] if step.starts_with("Step: descend(3") && step.ends_with("@back"))
    );
}

#[test]
fn a_step_out_shows_the_returned_value() {
    assert_eq!(walk_sum("twice", &[StepOut; 2]), ["Returned 2: sum(1)@first", "Returned 6: "]);
}

#[test]
fn a_step_out_of_a_call_that_panics_ends_where_the_program_goes_on() {
    let script = Script::with_stacks(&[StepOut]);
    let steps = walk(&script, "panic", || around(|| _ = catch_unwind(|| around(|| explode(1)))));
    assert_eq!(steps, ["Step: around@after"]);
}

#[test]
fn a_breakpoint_ends_a_step_and_they_make_one_stop() {
    let script = Script::with_stacks(&[StepOver, StepOver, Continue]);
    script.add(Break::at(at("twice")).once());
    script.add(Break::at(at("result")).once());
    let steps = walk(&script, "first", || _ = sum(1));
    assert_eq!(steps, ["Breakpoint: double(1)@twice", "Breakpoint: double(1)@result"]);
}

#[test]
fn steps_work_in_a_lent_closure() {
    let walk = |answers| walk(&Script::with_stacks(answers), "lent", lend);
    assert_eq!(walk(&[StepOver; 2]), ["Step: lend@lent again", "Step: around@after"]);
    assert_eq!(walk(&[StepOut, StepOver]), ["Step: around@after", "Step: lend@taken back"]);
}

#[test]
fn without_stacks_the_first_step_starts_to_record_them() {
    let script = Script::bare(&[StepOver, StepInto, StepOut]);
    script.add(at("first"));
    script.add(at("second"));
    sum(1);
    sum(5);
    let expected = [
        "Breakpoint: sum@first",
        "Breakpoint: sum@second",
        "Step: double(2)@entry",
        "Returned 4: ",
        "Breakpoint: sum(5)@first",
        "Breakpoint: sum(5)@second",
    ];
    assert_eq!(script.stops(), expected);
}

#[test]
fn a_break_anywhere_pauses_at_the_next_function() {
    let script = Script::bare(&[StepOut]);
    script.add(Break::anywhere().once());
    digit("4").unwrap();
    assert_eq!(script.stops(), [r#"Breakpoint: digit("4")@entry"#, "Returned Ok(4): "]);
}

#[test]
fn a_step_in_a_future_that_is_cancelled_ends_where_the_program_goes_on() {
    let steps = walk(&Script::with_stacks(&[StepOver]), "pause", || {
        let mut future = Box::pin(crate::program::fetch(1));
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        assert!(future.as_mut().poll(&mut context).is_pending());
        around(|| drop(future));
    });
    assert_eq!(steps, ["Step: around@after"]);
}

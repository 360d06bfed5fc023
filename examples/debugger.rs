//! Stops in the one call that goes wrong, shows how the program got there, and steps through it.

use probe_tools::debugger::{Break, Place, Reason, Resume};
use probe_tools::{Debugger, NodeKind, Tool, probe};
use std::sync::mpsc;

#[probe(values)]
fn is_leap(year: u32) -> bool {
    if year.is_multiple_of(100) {
        return false;
    }
    year.is_multiple_of(4)
}

#[probe(values)]
fn days(first: u32, last: u32) -> u32 {
    (first..=last).map(|year| 365 + u32::from(is_leap(year))).sum()
}

fn session() -> Vec<String> {
    let (log, lines) = mpsc::channel();
    let debugger = Debugger::new().with_stacks().with_handler(move |stop| {
        let say = |line| log.send(line).expect("the receiver outlives the debugger");
        let here = stop.frames()[0].current();
        match stop.reason() {
            Reason::Breakpoint => stop.frames().iter().for_each(|frame| say(frame.to_string())),
            Reason::Returned => {
                say(format!("returned {}", stop.value().unwrap_or_default()));
                return Resume::Continue;
            }
            _ => say(format!("{} on line {}", here.kind(), here.section().line())),
        }
        if here.kind() == NodeKind::Return { Resume::StepOut } else { Resume::StepOver }
    });
    debugger.install().expect("it is new");
    let in_2000 = Break::at(Place::function("is_leap")).when(|hit| hit.parse("year") == Some(2000));
    debugger.breakpoints().add(in_2000).expect("the function is probed");

    days(1970, 2030);
    lines.try_iter().collect()
}

fn main() {
    println!("{}", session().join("\n"));
}

#[test]
fn it_shows_that_2000_is_taken_for_a_common_year() {
    let expected = [
        "debugger::is_leap(year = 2000) at examples/debugger.rs:8",
        "debugger::days(first = 1970, last = 2030) at examples/debugger.rs:17",
        "If on line 9",
        "Return on line 10",
        "returned false",
    ];
    assert_eq!(session(), expected);
}

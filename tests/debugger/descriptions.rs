//! How breakpoints, stops and frames read.

use crate::program::{around, double, sum};
use crate::{at, line_of};
use probe_tools::Debugger;
use probe_tools::debugger::{Break, Resume};
use std::sync::mpsc;

#[test]
fn a_breakpoint_without_a_place_says_what_sets_it_off() {
    let debugger = Debugger::for_test();
    let requests = [
        (Break::anywhere().once(), "anywhere, once"),
        (Break::on_panic(), "a panic"),
        (Break::on_error().ignoring(3), "a returned Err, ignoring 3"),
        (Break::on_all_events(), "any panic, returned Err or event"),
    ];
    for (request, text) in requests {
        let added = debugger.breakpoints().add(request).unwrap();
        assert!(added.is_enabled());
        assert_eq!(added.to_string(), format!("{}: {text}", added.id().get()));
    }
}

#[test]
fn a_frame_reads_as_a_call_and_its_line() {
    let (log, stops) = mpsc::channel();
    let debugger = Debugger::for_test().with_stacks().with_handler(move |stop| {
        let frames: Vec<_> = stop.frames().iter().map(ToString::to_string).collect();
        log.send((stop.probe().unwrap().section().line(), frames)).unwrap();
        Resume::Continue
    });
    let is_six = Break::at(at("result")).when(|hit| hit.parse("n") == Some(6));
    debugger.breakpoints().add(is_six).unwrap();
    double(1);
    sum(3);

    let [(line, frames)] = stops.try_iter().collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(line, line_of("result"));
    let place = format!("tests/debugger/program.rs:{line}");
    assert_eq!(frames[0], format!("debugger::program::double(n = 6) at {place}"));
    assert_eq!(frames.len(), 2);
}

#[test]
fn a_frame_without_arguments_has_no_parentheses_and_hits_are_counted_in_words() {
    let (log, frames) = mpsc::channel();
    let debugger = Debugger::for_test().with_handler(move |stop| {
        log.send(stop.frames()[0].to_string()).unwrap();
        Resume::Continue
    });
    let added = debugger.breakpoints().add(at("after")).unwrap();
    for ending in [", 1 hit", ", 2 hits"] {
        around(|| ());
        assert!(added.to_string().ends_with(ending), "{added}");
    }
    let place = format!("tests/debugger/program.rs:{}", line_of("after"));
    assert_eq!(frames.recv().unwrap(), format!("debugger::program::around at {place}"));
}

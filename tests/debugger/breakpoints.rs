//! Conditions, counts, and changes to the list.

use crate::program::{around, double, sum};
use crate::{Script, at};
use probe_core::Tool;
use probe_tools::Debugger;
use probe_tools::debugger::{Break, Place, Resume};
use std::sync::mpsc;

fn hits(debugger: &Debugger) -> Vec<u64> {
    debugger.breakpoints().list().iter().map(|breakpoint| breakpoint.hits()).collect()
}

#[test]
fn only_hits_that_meet_the_condition_are_counted_and_ignored() {
    for script in [Script::bare(&[]), Script::with_stacks(&[])] {
        let is_odd = Break::at(Place::function("double"))
            .when(|hit| hit.parse::<u32>("n").unwrap() % 2 == 1);
        script.add(is_odd.ignoring(2));
        (0..8).for_each(|n| _ = double(n));
        assert_eq!(script.stops(), ["Breakpoint: double(5)@entry", "Breakpoint: double(7)@entry"]);
        assert_eq!(hits(&script.debugger), [4]);
        let listed = script.debugger.breakpoints().list()[0].to_string();
        assert!(listed.ends_with("double, conditional, ignoring 2, 4 hits"), "{listed}");
    }
}

#[test]
fn a_condition_on_a_statement_sees_the_arguments_if_stacks_are_recorded() {
    let script = Script::with_stacks(&[]);
    script.add(Break::at(at("result")).when(|hit| hit.argument("n").as_deref() == Some("6")));
    sum(3);
    assert_eq!(script.stops(), ["Breakpoint: double(6)@result < sum(3)@second"]);
}

#[test]
fn breakpoints_at_one_probe_make_one_stop() {
    let (log, stops) = mpsc::channel();
    let debugger = Debugger::for_test().with_handler(move |stop| {
        log.send(stop.breakpoint_ids().to_vec()).unwrap();
        Resume::Continue
    });
    let add = |request: Break| debugger.breakpoints().add(request).unwrap().id();
    let (once, always) = (add(Break::at(at("twice")).once()), add(at("blank").into()));
    double(double(1));
    assert_eq!(Vec::from_iter(stops.try_iter()), [vec![once, always], vec![always]]);
    assert_eq!(hits(&debugger), [2]);
}

#[test]
fn breakpoints_can_be_disabled_removed_and_cleared() {
    let script = Script::bare(&[]);
    let (twice, result) = (script.add(at("twice")), script.add(at("result")));
    let breakpoints = script.debugger.breakpoints();
    let run = || {
        double(1);
        let would_hit = ["twice", "result"].map(|label| breakpoints.would_hit(at(label)));
        assert_eq!(script.stops().len(), would_hit.iter().filter(|it| **it).count());
        would_hit
    };
    assert_eq!((run(), breakpoints.would_hit(at("blank"))), ([true, true], false));
    assert!(breakpoints.set_enabled(twice, false));
    assert_eq!(run(), [false, true]);
    assert!(breakpoints.set_enabled(twice, true) && breakpoints.remove(result));
    assert_eq!(run(), [true, false]);
    assert!(!breakpoints.remove(result) && !breakpoints.set_enabled(result, true));
    breakpoints.clear();
    assert_eq!((run(), breakpoints.list().len()), ([false, false], 0));
}

#[test]
fn a_breakpoint_added_during_a_call_takes_effect_in_it() {
    let script = Script::bare(&[]);
    around(|| _ = script.add(at("after")));
    assert_eq!(script.stops(), ["Breakpoint: around@after"]);
}

#[test]
fn the_handler_may_change_breakpoints_and_run_probed_code() {
    let debugger = Debugger::for_test().with_handler(|stop| {
        double(9);
        if stop.breakpoints().list().is_empty() {
            stop.breakpoints().add(at("twice")).unwrap();
        }
        Resume::Continue
    });
    debugger.breakpoints().add(Break::at(Place::function("double")).once()).unwrap();
    double(1);
    assert_eq!((hits(&debugger), debugger.panics()), (vec![1], 0));
}

#[test]
fn the_life_cycle_switches_breakpoints_and_keeps_them() {
    let debugger = Debugger::new().current_thread();
    debugger.breakpoints().add(at("twice")).unwrap();
    let steps: [fn(&Debugger) -> _; 6] =
        [|_| Ok(()), Tool::install, Tool::disable, Tool::enable, Tool::reset, Tool::dispose];
    let after_each = steps.map(|step| {
        step(&debugger).unwrap();
        double(1);
        hits(&debugger)[0]
    });
    assert_eq!(after_each, [0, 1, 1, 2, 1, 1]);
}

#[test]
fn panics_of_the_handler_and_of_conditions_are_counted_and_stop_nothing() {
    let debugger = Debugger::for_test().with_handler(|_| panic!("handler"));
    for request in [
        Break::at(at("twice")).when(|_| panic!("condition")),
        at("twice").into(),
        Break::on_panic(),
    ] {
        debugger.breakpoints().add(request).unwrap();
    }
    assert_eq!(double(double(1)), 4);
    assert_eq!((debugger.panics(), hits(&debugger)), (4, vec![0, 2, 0]));
}

#[test]
fn a_trap_without_a_native_debugger_goes_on() {
    let script = Script::bare(&[Resume::Trap]);
    script.add(at("twice"));
    assert_eq!((double(2), script.stops().len()), (4, 1));
}

#[test]
fn the_breakpoint_that_was_added_goes_on_counting_and_outlasts_its_removal() {
    let debugger = Debugger::for_test();
    let add = |request| debugger.breakpoints().add(request).unwrap();
    let (always, once) = (add(Break::at(at("twice"))), add(Break::at(at("twice")).once()));
    sum(1);
    assert_eq!([always, once].map(|it| (it.hits(), it.is_enabled())), [(3, true), (1, false)]);
}

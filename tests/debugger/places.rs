//! Naming places, and the errors for those that name nothing.

use crate::program::{Left, Right, double, sign};
use crate::{SOURCE, Script, at, label_of, line_of};
use probe_core::{NodeKind, Probe, probe};
use probe_tools::debugger::{Break, Place, PlaceError, function_probes};
use probe_tools::{Debugger, Filter};

fn find(text: &str) -> Result<Vec<Probe>, PlaceError> {
    Ok(Debugger::new().breakpoints().add(text.parse::<Place>()?)?.probes().to_vec())
}

fn error(text: &str) -> String {
    find(text).unwrap_err().to_string()
}

#[test]
fn four_spellings_name_one_statement() {
    let line = line_of("twice");
    let by_line = find(&format!("program.rs:{line}")).unwrap();
    assert_eq!((by_line.len(), by_line[0].kind()), (1, NodeKind::Let));
    assert_eq!(find(&format!("tests\\debugger/program.rs:{line}:5")).unwrap(), by_line);
    assert_eq!(find(" program::double#2 ").unwrap(), by_line);
    assert_eq!(function_probes(find("double").unwrap()[0])[1], by_line[0]);
}

#[test]
fn a_line_without_a_probe_moves_down_within_its_function_and_says_so() {
    let breakpoints = Debugger::new().breakpoints();
    let moved = breakpoints.add(at("blank")).unwrap();
    let (blank, twice) = (line_of("blank"), line_of("twice"));
    assert_eq!((moved.moved_from(), label_of(moved.probes()[0])), (Some(blank), "twice"));
    let place = format!("tests/debugger/program.rs:{twice}:5 in debugger::program::double");
    assert_eq!(moved.to_string(), format!("1: {place} (moved from line {blank})"));
    assert_eq!(breakpoints.add(at("twice")).unwrap().moved_from(), None);

    let Err(PlaceError::Unknown { near, .. }) = breakpoints.add(at("end")) else { panic!() };
    assert_eq!(near[0], format!("tests/debugger/program.rs:{}:5", line_of("result")));
}

#[test]
fn a_line_that_only_decides_stops_whichever_way_it_goes() {
    let line = SOURCE.lines().position(|line| line.contains("} else if")).unwrap() as u32 + 1;
    let script = Script::with_stacks(&[]);
    script.add(Place::line(("program.rs", line)));
    assert_eq!([-5, 0, 5].map(sign), [-1, 0, 1]);
    assert_eq!(script.stops(), ["Breakpoint: sign(0)@entry", "Breakpoint: sign(5)@entry"]);
}

#[test]
fn methods_are_named_by_their_type() {
    Left(1).turn();
    Right.turn();
    assert_eq!(find("Left::turn").unwrap()[0].function(), "debugger::program::Left::turn");
    assert!(find("Tidy::drop").unwrap()[0].function().ends_with("Drop>::drop"));
    let both = "debugger::program::Left::turn, debugger::program::Right::turn";
    assert_eq!(error("turn"), format!("`turn` could be any of {both}"));
}

#[test]
fn an_unknown_place_lists_near_matches() {
    let near = |text| error(text).split_once("near matches: ").unwrap().1.to_owned();
    assert_eq!(near("doulbe"), "debugger::program::double");
    assert_eq!(near("ouble"), "debugger::program::double");
    assert_eq!(near("progam.rs:3"), "tests/debugger/program.rs");
    assert_eq!([near("double#0"), near("double#4")], ["double#1 to #3"; 2]);
    let line = line_of("twice");
    assert!(
        near(&format!("program.rs:{line}:6"))
            .starts_with(&format!("tests/debugger/program.rs:{line}:5"))
    );
    assert_eq!(error("zzzzzz"), "there is no probe at `zzzzzz`");
    for malformed in ["", "12", ":12", "program.rs", "program.rs:x", "program.rs:99999999999"] {
        assert!(matches!(find(malformed), Err(PlaceError::Malformed { .. })), "{malformed}");
    }
    let event =
        |name| Debugger::new().breakpoints().add(Break::on_event(name)).unwrap_err().to_string();
    assert_eq!(event("miss"), "`miss` could be any of cache:miss, disk:miss");
    assert!(event("cache:fil").ends_with("near matches: cache:fill"));
}

#[test]
fn several_lines_of_this_file_are_added_together_or_not_at_all() {
    const FIRST: u32 = line!() + 3;
    #[probe]
    fn work() {
        double(1);
        double(2);
    }
    let breakpoints = Script::bare(&[]).debugger.breakpoints();
    assert!(breakpoints.add_lines(&[FIRST, 9999]).is_err() && breakpoints.list().is_empty());

    let debugger = Debugger::for_test();
    debugger.breakpoints().add_lines(&[FIRST, FIRST + 1]).unwrap();
    work();
    assert_eq!(Vec::from_iter(debugger.breakpoints().list().iter().map(|it| it.hits())), [1, 1]);
    assert!(debugger.breakpoints().would_hit(Place::line(FIRST)));
}

#[test]
fn a_filter_hides_places_and_frames() {
    let Script { debugger, stops } = Script::with_stacks(&[]);
    let debugger = debugger.with_filter(Filter::new().function(".*::double").unwrap());
    assert!(debugger.breakpoints().add(Place::function("sum")).is_err());
    debugger.breakpoints().add(Break::at(at("twice")).once()).unwrap();
    crate::program::sum(3);
    assert_eq!(Vec::from_iter(stops.try_iter()), ["Breakpoint: double(3)@twice"]);
}

#[test]
fn a_function_without_a_probe_of_its_own_stops_at_its_first_statement() {
    #[probe(only(statements))]
    fn only_statements() -> u32 {
        let first = 1;
        first + 1
    }
    assert_eq!(only_statements(), 2);
    let kinds = Vec::from_iter(find("only_statements").unwrap().iter().map(|it| it.kind()));
    assert_eq!(kinds, [NodeKind::Let]);
}

#[test]
fn the_nearest_match_comes_first() {
    #[probe]
    fn recalculated() {}
    #[probe]
    fn recalculates_it() {}
    recalculated();
    recalculates_it();
    let message = error("recalculates_t");
    let place_of = |name| message.find(name).expect(&message);
    assert!(place_of("::recalculates_it") < place_of("::recalculated"), "{message}");
}

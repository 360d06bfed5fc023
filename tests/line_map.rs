//! `LineToProbesMap`. The tests run in parallel, so each inserts probes into files of its own.

mod runtime_support;

use probe_core::{NodeKind, Outcome, Site, SourceSection, Tool, probe};
use probe_tools::{FileError, LineToProbesMap};
use runtime_support::{guest_probe, insert_at};
use std::thread;

const PICK: u32 = line!() + 3;
#[probe]
#[expect(dead_code, reason = "code that never runs has probes too")]
fn pick(a: bool, b: bool) -> u8 {
    if a && b { 1 } else { 2 }
}

fn installed() -> LineToProbesMap {
    let map = LineToProbesMap::new();
    map.install().unwrap();
    map
}

fn statement() -> Site {
    Site::new(NodeKind::Call, "guest")
}

#[test]
fn the_probes_of_a_line_come_from_left_to_right() {
    let probes = installed().find_probes(PICK + 1);
    let found: Vec<_> = probes.iter().map(|p| (p.section().column(), p.site().outcome())).collect();
    let expected = [
        (5, None),
        (5, Some(Outcome::Then)),
        (5, Some(Outcome::Else)),
        (8, Some(Outcome::True)),
        (8, Some(Outcome::False)),
        (13, Some(Outcome::True)),
        (13, Some(Outcome::False)),
        (17, None),
        (28, None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn at_one_column_a_function_precedes_a_statement_and_that_an_outcome() {
    let map = installed();
    let right = insert_at(Site::new(NodeKind::Function, "guest"), "order.guest", (1, 9));
    let outcome = insert_at(Site::for_outcome(Outcome::Then, "guest"), "order.guest", (1, 2));
    let call = insert_at(statement(), "order.guest", (1, 2));
    let function = insert_at(Site::new(NodeKind::Function, "guest"), "order.guest", (1, 2));
    assert_eq!(map.find_probes(("order.guest", 1)), [function, call, outcome, right]);
    assert_eq!(map.find_first_probe(("order.guest", 1)), Some(function));
}

#[test]
fn a_bare_line_is_in_the_calling_file() {
    let map = installed();
    insert_at(statement(), "bare.guest", (PICK, 1));
    assert_eq!(map.find_first_probe(PICK).unwrap().section().file(), file!());
    assert_eq!(map.find_probes(PICK).len(), 1);
}

#[test]
fn a_file_is_named_by_a_unique_suffix_with_either_slash() {
    let map = installed();
    let left = insert_at(statement(), "names/left/mod.guest", (1, 1));
    insert_at(statement(), "names/right/mod.guest", (1, 1));

    assert_eq!(map.resolve_file("left\\mod.guest"), Ok("names/left/mod.guest"));
    assert_eq!(map.find_probes(("left\\mod.guest", 1)), [left]);
    assert!(matches!(map.resolve_file("mod.guest"), Err(FileError::Ambiguous { .. })));
    assert!(matches!(map.resolve_file("absent.guest"), Err(FileError::Unknown { .. })));
    assert_eq!(map.find_first_probe(("mod.guest", 1)), None);
}

#[test]
fn a_probe_without_a_section_is_passed_over() {
    let (map, probe) = (installed(), guest_probe());
    assert!(map.snapshot().lines().all(|(_, _, probes)| !probes.contains(&probe)));
    assert_eq!(map.find_first_probe(SourceSection::NONE), None);
}

#[test]
fn a_map_is_empty_until_it_is_installed() {
    let map = LineToProbesMap::new();
    assert_eq!(map.find_first_probe(PICK), None);
    assert_eq!(map.to_string(), "no probes\n");
}

#[test]
fn a_reset_map_hears_of_new_probes_and_refills_on_enable() {
    let map = installed();
    map.reset().unwrap();
    let new = insert_at(statement(), "reset.guest", (1, 1));
    assert_eq!((map.find_probes(PICK).len(), map.find_probes(new.section())), (0, vec![new]));

    map.enable().unwrap();
    assert_eq!((map.find_probes(PICK).len(), map.find_probes(new.section())), (1, vec![new]));
}

#[test]
fn a_disabled_map_gathers_nothing_and_catches_up_without_duplicates() {
    let map = installed();
    let before = insert_at(statement(), "disabled.guest", (1, 1));
    map.disable().unwrap();
    let during = insert_at(statement(), "disabled.guest", (1, 1));
    assert_eq!(map.find_probes(("disabled.guest", 1)), [before]);

    map.enable().unwrap();
    assert_eq!(map.find_probes(("disabled.guest", 1)), [before, during]);
}

#[test]
fn a_disposed_map_keeps_what_it_had() {
    let map = installed();
    let before = insert_at(statement(), "disposed.guest", (1, 1));
    map.dispose().unwrap();
    insert_at(statement(), "disposed.guest", (1, 1));
    assert_eq!(map.find_probes(("disposed.guest", 1)), [before]);
}

#[test]
fn probes_inserted_while_the_map_is_switched_are_each_found_once() {
    let map = installed();
    thread::scope(|threads| {
        let inserter = threads.spawn(|| {
            for line in 1..=500 {
                insert_at(statement(), "race.guest", (line, 1));
                thread::yield_now();
            }
        });
        while !inserter.is_finished() {
            map.disable().unwrap();
            map.enable().unwrap();
        }
    });
    assert!((1..=500).all(|line| map.find_probes(("race.guest", line)).len() == 1));
}

#[test]
fn a_snapshot_displays_each_line_and_does_not_change() {
    let map = installed();
    insert_at(Site::new(NodeKind::Function, "guest"), "shown.guest", (9, 1));
    insert_at(Site::new(NodeKind::If, "guest"), "shown.guest", (10, 5));
    insert_at(Site::for_outcome(Outcome::Then, "guest"), "shown.guest", (10, 5));
    let snapshot = map.snapshot();
    map.reset().unwrap();

    assert!(snapshot.files().any(|file| file == "shown.guest"));
    let shown = snapshot.to_string();
    assert!(shown.contains("shown.guest\n   9 | 1 Function\n  10 | 5 If, 5 Then\n"), "{shown}");
}

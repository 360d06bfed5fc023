//! Coverage in a test. `cargo run --example coverage` prints the report of an incomplete one, and
//! `cargo test --example coverage` runs the tests at the end of this file.

use probe_tools::{CoverageTracker, probe};

#[probe]
fn shipping(grams: u32, is_member: bool) -> u32 {
    if is_member || grams == 0 {
        return 0;
    }
    match grams {
        ..=500 => 3,
        501..=5000 => 7,
        _ => 20,
    }
}

fn report() -> String {
    let coverage = CoverageTracker::for_test();
    shipping(200, true);
    shipping(200, false);
    shipping(900, false);

    let report = coverage.snapshot();
    let file = report.file("coverage.rs").expect("this file has probes");
    let function = file.functions[0].section;
    let source = file.annotated(include_str!("coverage.rs"));
    format!("{report}\n{}", source.lines(function.line()..=function.end_line()))
}

fn main() {
    print!("{}", report());
}

#[test]
fn five_parcels_cover_shipping() {
    let coverage = CoverageTracker::for_test();
    assert_eq!(shipping(200, true), 0);
    assert_eq!([0, 200, 900, 9000].map(|grams| shipping(grams, false)), [0, 3, 7, 20]);
    coverage.assert_fully_covered("shipping");
}

#[test]
fn the_report_shows_what_three_parcels_miss() {
    let report = report();
    for part in ["6/7 (85.7%)", "this operand was never true", "14 | 0 ! |         _ => 20,"] {
        assert!(report.contains(part), "no `{part}` in\n{report}");
    }
}

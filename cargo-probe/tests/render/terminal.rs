//! The table, its notes and the annotated text.

use crate::{emit, plain, reports};
use cargo_probe::report::Report;
use probe_core::{SourceSection, Unmeasured, UnmeasuredReason};
use probe_tools::CoverageReport;

#[test]
fn the_table_has_a_row_for_each_file_and_a_total() {
    let expected = "\
File              Lines  Functions  Branches  Conditions  MC/DC
src/lib.rs  2/3 (66.7%)          -         -           -      -
TOTAL       2/3 (66.7%)          -         -           -      -
";
    let emitted = emit(&reports::with_lines([1, 0, 7]), &[]);
    assert_eq!(plain(&emitted.stdout), expected);
    assert_eq!(emitted.stderr, "");
}

#[test]
fn a_figure_is_red_below_75_percent_and_green_from_90() {
    for (ran, colour) in [(74, 31), (75, 33), (89, 33), (90, 32)] {
        let report = reports::with_lines((0..100).map(|line| u64::from(line < ran)));
        let table = emit(&report, &[]).stdout;
        assert!(table.contains(&format!("\x1b[{colour}m{ran}/100")), "{table:?}");
    }
}

#[test]
fn missing_lines_are_listed_as_ranges() {
    let report = reports::with_lines([0, 1, 0, 0, 0, 1, 0]);
    let shown = plain(&emit(&report, &["--show-missing-lines"]).stdout);
    assert!(shown.ends_with("Uncovered Lines:\nsrc/lib.rs: 1, 3-5, 7\n"), "{shown}");
    let shown = plain(&emit(&reports::shop(), &["--show-missing-lines"]).stdout);
    assert!(shown.contains("shop.rs: 12-19\n"), "{shown}");
}

#[test]
fn notes_name_what_the_table_cannot_show() {
    let shown = plain(&emit(&reports::hostile(), &[]).stdout);
    assert!(shown.contains("no program linked them:\n  src/ten.rs\n"), "{shown}");
    assert!(shown.contains("in no total:\n  src/<i>.rs (<b>bad</b> \u{fffd}[2J)\n"), "{shown}");
    let shown = plain(&emit(&reports::shop(), &[]).stdout);
    assert!(shown.contains("limit at ") && shown.ends_with("(const fn)\n"), "{shown}");
}

#[test]
fn long_notes_are_summarised() {
    let constant = |line| {
        let section = SourceSection::new("src/lib.rs", (line, 1), (line, 9));
        Unmeasured::new(section, "f", UnmeasuredReason::ConstFn)
    };
    let report = Report {
        coverage: CoverageReport::from_sites([], (1..=40).map(constant)),
        unlinked: (10..30).map(|n| format!("{n}.rs")).collect(),
        ..Report::default()
    };
    let shown = plain(&emit(&report, &[]).stdout);
    assert!(shown.contains("  13.rs\n  and 16 more files; see `cargo probe list`\n"), "{shown}");
    assert!(shown.ends_with("  const fn: 40\n  `cargo probe list` names them all\n"), "{shown}");
}

#[test]
fn the_text_points_at_each_miss_and_ends_with_the_table() {
    let emitted = emit(&reports::shop(), &["--text"]);
    let expected = "
 7 | 3 ~ |     if member || weight == 0 {
   |     |                  ^^^^^^^^^^^ this operand was never true
";
    assert!(emitted.stdout.contains(expected), "{}", emitted.stdout);
    assert!(emitted.stdout.ends_with(&plain(&emit(&reports::shop(), &[]).stdout)));
}

#[test]
fn source_text_cannot_command_the_terminal() {
    let text = emit(&reports::hostile(), &["--text"]).stdout;
    assert!(text.contains(reports::HOSTILE_LINE), "{text}");
    assert!(!text.contains(['\x1b', '\0', '\r', '\u{feff}']), "{text:?}");
}

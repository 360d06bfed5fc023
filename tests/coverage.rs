//! The coverage tracker's report, renderings and assertions.

use probe_core::{NodeKind, Site, SourceSection, Tool, UnmeasuredReason, probe};
use probe_tools::{CoverageReport, CoverageTracker, FileError};
use std::panic::{AssertUnwindSafe, catch_unwind};

const SHIPPING: u32 = line!() + 2;
#[probe]
fn shipping(weight: u32, member: bool) -> u32 {
    if member || weight == 0 {
        return 0;
    }
    match weight {
        1..=9 => 5,
        _ => 12,
    }
}

struct Parcel;

#[probe]
impl Parcel {
    const fn limit() -> u32 {
        30
    }

    fn twin() {}
}

#[probe]
impl Default for Parcel {
    fn default() -> Self {
        Parcel
    }
}

#[probe]
fn twin() {}

fn failure(assertion: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(assertion)).unwrap_err().downcast().unwrap()
}

#[test]
fn an_uninstalled_tracker_reads_as_empty() {
    let tracker = CoverageTracker::new();
    shipping(1, true);
    assert_eq!(tracker.snapshot(), CoverageReport::default());
    assert_eq!(tracker.line_count(SHIPPING), None);
}

#[test]
fn the_table_has_every_measure_and_what_is_not_measured() {
    let coverage = CoverageTracker::for_test();
    shipping(3, false);
    let table = coverage.to_string();
    let total: Vec<&str> = table
        .lines()
        .nth(2)
        .unwrap()
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    assert_eq!(
        total,
        ["TOTAL", "4/10 (40.0%)", "1/4 (25.0%)", "2/4 (50.0%)", "2/4 (50.0%)", "0/2 (0.0%)"]
    );
    assert!(table.contains("not measured: coverage::Parcel::limit at"), "{table}");
    let reasons: Vec<_> = coverage.report().unmeasured().map(|code| code.reason).collect();
    assert_eq!(reasons, [UnmeasuredReason::ConstFn]);
}

#[test]
fn a_snapshot_stays_as_it_was_taken() {
    let coverage = CoverageTracker::for_test();
    shipping(3, false);
    let first = coverage.snapshot();
    assert_eq!(first, coverage.report());
    shipping(3, false);
    let counts = [first, coverage.snapshot()].map(|report| report.line_count(SHIPPING));
    assert_eq!(counts, [Some(1), Some(2)]);
}

#[test]
fn a_failed_assertion_shows_the_source_that_was_missed() {
    let coverage = CoverageTracker::for_test();
    shipping(3, false);
    shipping(3, true);
    assert_eq!(SHIPPING, 9, "the expected text has line numbers");
    let expected = format!(
        "`coverage::shipping` is not fully covered
{}:9
 9 | 2   | fn shipping(weight: u32, member: bool) -> u32 {{
10 | 2 ~ |     if member || weight == 0 {{
   |     |                  ^^^^^^^^^^^ this operand was never true
11 | 1   |         return 0;
12 |     |     }}
13 | 1 ~ |     match weight {{
14 | 1   |         1..=9 => 5,
15 | 0 ! |         _ => 12,
16 |     |     }}
17 |     | }}
",
        file!()
    );
    assert_eq!(failure(|| coverage.assert_fully_covered("shipping")), expected);

    shipping(0, false);
    shipping(10, false);
    coverage.assert_fully_covered("shipping");
}

#[test]
fn a_function_that_cannot_be_judged_fails_the_assertion() {
    let coverage = CoverageTracker::for_test();
    let (_, (), (), _) = (Parcel::limit(), Parcel::twin(), twin(), <Parcel as Default>::default());
    coverage.assert_fully_covered("Parcel::twin");
    coverage.assert_fully_covered("Parcel::default");
    let message = |name| failure(|| coverage.assert_fully_covered(name));
    assert_eq!(message("twin"), "`twin` could be any of coverage::Parcel::twin, coverage::twin");
    assert_eq!(message("hipping"), "no probed function is named `hipping`");
    assert!(message("limit").starts_with("`coverage::Parcel::limit` is not measured (const fn)"));
}

#[test]
fn line_assertions_tell_a_wrong_count_from_no_count() {
    let coverage = CoverageTracker::for_test();
    shipping(3, false);
    coverage.assert_line_ran(SHIPPING + 1, 1);
    coverage.assert_line_never_ran(("coverage.rs", SHIPPING + 2));

    let wrong = failure(|| coverage.assert_line_ran(SHIPPING + 2, 1));
    assert!(wrong.contains(":11 to run 1 time, but it ran 0 times"), "{wrong}");
    assert!(wrong.contains("11 | 0 ! |         return 0;"), "{wrong}");
    let brace = failure(|| coverage.assert_line_never_ran(SHIPPING + 3));
    assert!(brace.contains("nothing that is counted starts on it"), "{brace}");
    let unknown = failure(|| coverage.assert_line_never_ran(("other.rs", 1)));
    assert_eq!(unknown, "no probed file is named `other.rs`");
    assert!(matches!(coverage.report().file("other.rs"), Err(FileError::Unknown { .. })));
}

#[test]
fn lcov_has_a_record_for_each_function_branch_and_line() {
    let coverage = CoverageTracker::for_test();
    shipping(3, true);
    coverage.dispose().unwrap();
    let lcov = coverage.report().lcov().to_string();
    let records =
        |kind: &str| lcov.lines().filter(|line| line.starts_with(kind)).collect::<Vec<_>>();
    assert_eq!(records("SF:"), ["SF:tests/coverage.rs"]);
    assert_eq!(records("FNDA:")[0], "FNDA:1,coverage::shipping");
    assert_eq!(
        records("BR"),
        ["BRDA:10,0,0,1", "BRDA:10,0,1,0", "BRDA:13,0,0,-", "BRDA:13,0,1,-", "BRF:4", "BRH:1"]
    );
    assert_eq!(records("DA:")[..4], ["DA:9,1", "DA:10,1", "DA:11,1", "DA:13,0"]);
    assert_eq!(records("L"), ["LF:10", "LH:3"]);
}

#[test]
fn annotated_source_takes_a_byte_order_mark_crlf_and_tabs() {
    let at = |line, column| {
        let section = SourceSection::new("é.rs", (line, column), (line, column + 3));
        Site::new(NodeKind::Call, "f").with_section(section)
    };
    let sites = [(at(1, 1), 7), (at(2, 2), 12), (at(2, 7), 0)];
    let report = CoverageReport::from_sites(sites.iter().map(|(site, count)| (site, *count)), []);
    let text = report.files()[0].annotated("\u{feff}a();\r\n\té(); b();\r\n").to_string();
    assert_eq!(
        text,
        "1 |  7   | a();\n2 | 12 ~ | \té(); b();\n  |      | \t     ^^^ this never ran\n"
    );
}

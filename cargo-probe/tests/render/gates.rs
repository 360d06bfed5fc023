//! The flags that start with `--fail-`.

use crate::{emit, parse, reports};
use cargo_probe::report::Report;

fn words(flags: &str) -> Vec<&str> {
    flags.split_whitespace().collect()
}

#[test]
fn a_minimum_is_a_percentage() {
    let is_taken = |minimum| parse(&[&format!("--fail-under-branches={minimum}")]).is_ok();
    for minimum in ["0", "100", "100.0", "99.95", ".5", "80%"] {
        assert!(is_taken(minimum), "{minimum}");
    }
    for minimum in ["", ".", "-1", "100.01", "NaN", "inf", "1e2", "1.2.3", ".+5", &"9".repeat(50)] {
        assert!(!is_taken(minimum), "{minimum}");
    }
}

#[test]
fn each_missed_gate_is_named_with_both_figures_and_what_fails_it() {
    let flags = "--fail-under-lines 70 --fail-under-functions 50 --fail-under-branches 50.5";
    let emitted = emit(&reports::shop(), &words(flags));
    assert!(!emitted.passed);
    assert_eq!(
        emitted.stderr.replace("cargo-probe/tests/render/", ""),
        "error: line coverage is 66.7% (6/9), below --fail-under-lines 70
  shop.rs:12: this line never ran
  shop.rs:17: this line never ran
  shop.rs:19: this line never ran
error: branch coverage is 50.0% (4/8), below --fail-under-branches 50.5
  shop.rs:6:37: this `?` never returned early
  shop.rs:12:9: this arm was never chosen
  shop.rs:19:5: this branch was never decided
"
    );
    assert!(!emit(&reports::shop(), &words("--fail-under-functions 51")).passed);
}

#[test]
fn gates_compare_exactly() {
    let gate = |report: &Report, minimum| emit(report, &["--fail-under-lines", minimum]);
    let report = reports::with_lines((0..100).map(|line| u64::from(line < 29)));
    assert!(gate(&report, "29").passed);
    assert!(!gate(&report, "29.0000000000000001").passed);

    // The table rounds this up to 66.7%.
    let report = reports::with_lines([1, 1, 0]);
    assert!(gate(&report, "66.66").passed);
    let expected = "error: line coverage is 66.666% (2/3), below --fail-under-lines 66.7\n";
    assert!(gate(&report, "66.7").stderr.starts_with(expected));
}

#[test]
fn code_without_branches_passes_that_gate_but_an_empty_report_does_not() {
    let flags = words("--fail-under-branches 100");
    assert!(emit(&reports::with_lines([1]), &flags).passed);
    let emitted = emit(&Report::default(), &flags);
    assert!(!emitted.passed && emitted.stderr.contains("nothing was measured"));
}

#[test]
fn a_limit_on_misses_is_met_by_just_that_many() {
    let report = reports::shop();
    // The regions are one function, four statements and four outcomes.
    for (what, missed) in [("lines", 3), ("functions", 1), ("branches", 4), ("regions", 9)] {
        let gate = |most: usize| emit(&report, &[&format!("--fail-uncovered-{what}={most}")]);
        assert!(gate(missed).passed, "{what}");
        assert!(gate(missed - 1).stderr.contains(&format!("misses {missed} of")), "{what}");
    }
    assert!(!emit(&Report::default(), &["--fail-uncovered-lines=9"]).passed);
}

#[test]
fn a_file_below_its_minimum_is_named() {
    assert!(emit(&reports::with_lines([1, 0]), &["--fail-under-file-lines=50"]).passed);
    assert_eq!(
        emit(&reports::with_lines([1, 0]), &["--fail-under-file-lines=51"]).stderr,
        "error: a file's line coverage is below --fail-under-file-lines 51\n  src/lib.rs: 50.0% (1/2)\n"
    );
}

#[test]
fn many_misses_are_named_by_their_files() {
    let emitted = emit(&reports::with_lines([0; 11]), &["--fail-under-lines=1"]);
    assert!(emitted.stderr.contains("\n  src/lib.rs: 11 missed\n"), "{}", emitted.stderr);
    let emitted = emit(&reports::shop(), &words("--fail-under-mcdc 51 --fail-under-conditions 76"));
    for words in ["7:18: this operand was never true", "7:18: this condition was never shown"] {
        assert!(emitted.stderr.contains(words), "{}", emitted.stderr);
    }
}

//! Reports as plain data: the rule for lines, merging and serialising.

use probe_tools::probe_core::{Unmeasured, UnmeasuredReason};
use probe_tools::{CoverageReport, CoverageTracker, NodeKind, Site, SourceSection, probe};
use serde_json::{Value, json};

const PARSE: u32 = line!() + 3;
#[rustfmt::skip]
#[probe]
fn parse(text: &str, words: &[&str]) -> Result<bool, String> {
    let n = text
        .parse::<u32>()
        .map_err(|error| error.to_string())?;
    Ok(n > 0
        && words.iter().all(|word| word.len() < 9))
}

fn report_of(calls: &[(&str, &[&str])]) -> CoverageReport {
    let coverage = CoverageTracker::for_test();
    calls.iter().for_each(|(text, words)| _ = parse(text, words));
    coverage.snapshot()
}

/// The count of a line of `parse`, and whether it is partial.
fn line(report: &CoverageReport, offset: u32) -> (u64, bool) {
    let line = report.files()[0].line(PARSE + offset).unwrap();
    (line.count, line.is_partial)
}

#[test]
fn a_line_ran_if_a_branch_or_an_operand_on_it_did() {
    let coverage = CoverageTracker::for_test();
    parse("1", &[]).and(parse("2", &[])).unwrap();
    for offset in [3, 5] {
        assert_eq!(line(&coverage.snapshot(), offset), (2, true));
        assert_eq!(coverage.line_count(PARSE + offset), Some(2));
        coverage.assert_line_ran(PARSE + offset, 2);
    }
    assert_eq!(coverage.snapshot().lines().missed(), 0);
}

#[test]
fn a_line_has_the_count_of_the_leftmost_thing_that_ran_and_an_operand_comes_last() {
    let report = report_of(&[("x", &[]), ("1", &["a", "b", "c"]), ("0", &[])]);
    assert_eq!([line(&report, 3), line(&report, 5)], [(1, false), (3, true)]);
}

#[test]
fn a_line_on_which_nothing_ran_is_missed_and_not_partial() {
    assert_eq!(line(&report_of(&[("0", &[])]), 5), (0, false));
}

#[test]
fn merging_works_out_lines_and_mcdc_again() {
    let calls: [(&str, &[&str]); 3] = [("1", &[]), ("x", &[]), ("0", &[])];
    let [mut sum, failed, zero] = calls.map(|call| report_of(&[call]));
    assert_eq!([&sum, &zero].map(|report| report.mcdc().covered()), [0, 0]);
    sum.merge(&failed);
    sum.merge(&zero);
    assert_eq!((line(&sum, 3), sum.mcdc().covered()), ((1, false), 1));
    assert_eq!(sum, report_of(&calls));
}

fn on_lines(path: &'static str, kind: NodeKind, first: u32, last: u32) -> Site {
    Site::new(kind, "f").with_section(SourceSection::new(path, (first, 1), (last, 9)))
}

#[test]
fn merging_takes_in_new_files_and_never_wraps_a_count() {
    let [a, b] = ["a.rs", "b.rs"].map(|path| on_lines(path, NodeKind::Call, 1, 1));
    let mut sum = CoverageReport::from_sites([(&b, u64::MAX)], []);
    sum.merge(&CoverageReport::from_sites([(&a, 1), (&b, 1)], []));
    assert_eq!(["a.rs", "b.rs"].map(|path| sum.line_count((path, 1))), [Some(1), Some(u64::MAX)]);
}

#[test]
fn counts_that_one_report_lost_are_not_measured_in_the_sum() {
    let function = on_lines("a.rs", NodeKind::Function, 1, 3);
    let [inside, outside] = [2, 5].map(|line| on_lines("a.rs", NodeKind::Call, line, line));
    let lost = Unmeasured::new(function.section(), "f", UnmeasuredReason::CountsLost);
    let mut sum = CoverageReport::from_sites([(&function, 1), (&inside, 1), (&outside, 1)], []);
    sum.merge(&CoverageReport::from_sites([(&outside, 1)], [lost]));
    assert_eq!([1, 2, 5].map(|line| sum.line_count(("a.rs", line))), [None, None, Some(2)]);
    assert_eq!(Vec::from_iter(sum.unmeasured()), [&lost]);
}

#[test]
fn a_report_is_read_back_as_it_was_written() {
    let mut report = report_of(&[("1", &["a"]), ("0", &[])]);
    let section = SourceSection::new("\"é\"\n.rs", (1, 1), (1, 2));
    let constant = Unmeasured::new(section, "<a as b>::c", UnmeasuredReason::ConstFn);
    report.merge(&CoverageReport::from_sites([], [constant]));
    let text = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_reader::<_, CoverageReport>(text.as_bytes()).unwrap(), report);
    assert_eq!(json!(report.totals())["functions"], json!({"covered": 1, "total": 1}));
}

#[test]
fn reading_puts_the_lists_in_order_and_trusts_no_line() {
    let report = report_of(&[("1", &[])]);
    let mut data = json!(report);
    data["files"][0]["statements"].as_array_mut().unwrap().reverse();
    data["files"][0]["lines"] = json!([{"number": 1, "count": 9, "is_partial": false}]);
    assert_eq!(serde_json::from_value::<CoverageReport>(data).unwrap(), report);
}

#[test]
fn reading_refuses_a_decision_that_lacks_a_condition() {
    let mut data: Value = json!(report_of(&[]));
    data["files"][0]["decisions"][0]["conditions"].as_array_mut().unwrap().pop();
    let error = serde_json::from_value::<CoverageReport>(data).unwrap_err();
    assert!(error.to_string().contains("a condition that it lacks"), "{error}");
}

#[test]
fn lcov_tells_functions_of_one_name_apart_and_can_keep_to_the_totals() {
    let function = |line| {
        let section = SourceSection::new("a.rs", (line, 1), (line, 9));
        Site::new(NodeKind::Function, "f").with_section(section)
    };
    let report = CoverageReport::from_sites([(&function(1), 3), (&function(2), 0)], []);
    assert_eq!(
        report.lcov().to_string(),
        "TN:\nSF:a.rs\nFN:1,f\nFN:2,f@2\nFNDA:3,f\nFNDA:0,f@2\nFNF:2\nFNH:1\nBRF:0\nBRH:0\n\
         DA:1,3\nDA:2,0\nLF:2\nLH:1\nend_of_record\n"
    );
    assert_eq!(
        report.lcov().summary_only().to_string(),
        "TN:\nSF:a.rs\nFNF:2\nFNH:1\nBRF:0\nBRH:0\nLF:2\nLH:1\nend_of_record\n"
    );
}

#[test]
fn code_that_is_not_measured_is_marked_once_in_the_source() {
    let code = |line| {
        let section = SourceSection::new("a.rs", (line, 1), (line, 4));
        Unmeasured::new(section, "f", UnmeasuredReason::ConstFn)
    };
    let report = CoverageReport::from_sites([], [code(1), code(2), code(1)]);
    assert_eq!(report.unmeasured().count(), 2);
    assert_eq!(
        report.files()[0].annotated("one\ntwo\n").to_string(),
        "1 |   ? | one\n  |     | ^ not measured: const fn\n\
         2 |   ? | two\n  |     | ^ not measured: const fn\n"
    );
}

//! MC/DC of `member || weight == 0`, which was true by `member` once and false twice.

use crate::chromium::Tab;
use crate::{emit, reports};
use cargo_probe::report::Report;
use probe_core::{EvaluationPath, SourceSection};
use probe_tools::coverage::{DecisionCoverage, NeededTest};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::BTreeSet;

#[test]
fn the_json_has_each_decisions_paths_and_needs() {
    let document: Value =
        serde_json::from_str(&emit(&reports::shop(), &["--json"]).stdout).unwrap();
    assert_eq!(document["totals"]["mcdc"], json!({"covered": 1, "total": 2, "percent": 50.0}));
    let span = |from: u32, to: u32| json!({"start": [7, from], "end": [7, to]});
    let expected = json!([{
        "span": span(8, 29),
        "conditions": [
            {"span": span(8, 14), "shown": true, "needs": []},
            {"span": span(18, 29), "shown": false, "needs": [{"values": [false, true], "result": true}]},
        ],
        "taken": [
            {"values": [true, null], "result": true, "count": 1},
            {"values": [false, false], "result": false, "count": 2},
        ],
    }]);
    let mut decisions = document["files"][0]["decisions"].clone();
    decisions[0]["taken"].as_array_mut().unwrap().sort_by_key(|path| path["count"].as_u64());
    assert_eq!(decisions, expected);
}

#[test]
fn conditions_have_a_gate_of_their_own() {
    assert!(emit(&reports::shop(), &["--fail-under-conditions", "75"]).passed);
    let said = emit(&reports::shop(), &["--fail-under-conditions", "76"]).stderr;
    let expected = "error: condition coverage is 75.0% (3/4), below --fail-under-conditions 76";
    assert_eq!(said.lines().next(), Some(expected));
}

#[test]
fn the_gate_counts_shown_conditions() {
    assert!(emit(&reports::shop(), &["--fail-under-mcdc", "50"]).passed);
    let emitted = emit(&reports::shop(), &["--fail-under-mcdc", "60"]);
    assert!(!emitted.passed);
    assert_eq!(
        emitted.stderr.lines().next(),
        Some("error: MC/DC coverage is 50.0% (1/2), below --fail-under-mcdc 60")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_shows_each_condition_and_the_test_that_it_needs() {
    let report = reports::shop();
    let mut tab = Tab::open(&report, report.coverage.files()[0].path);
    let expected = json!([
        "MC/DC: 1 of 2 conditions shown to decide the result alone",
        "A member ✓ shown",
        "B weight == 0 not shown",
        "Add 1 test:",
        "A false, B true → true, for B",
        "Values may be impossible if the conditions depend on each other. What is MC/DC?",
    ]);
    assert_eq!(tab.get("shown('#L7 .decision :is(summary, tr, p, li)')"), expected);
    assert_eq!(tab.click("#L7 .caveat a").get("isSeen($('#mcdc + dd'))"), true);
}

/// Evaluates a decision, given a function for the value of each condition.
type Decide = fn(&dyn Fn(usize) -> bool) -> bool;

const ALL_FIVE: (u32, Decide) = (5, |is| is(0) && is(1) && is(2) && is(3) && is(4));
const BOTH_PAIRS: (u32, Decide) = (4, |is| (is(0) || is(1)) && (is(2) || is(3)));
const MIXED: (u32, Decide) = (5, |is| is(0) && (is(1) || !is(2)) || is(3) && is(4));

/// One decision that has run with each of `inputs`, which have a letter for each condition.
fn report_of((conditions, decide): (u32, Decide), inputs: &[&str]) -> Report {
    let path_for = |value_of: &dyn Fn(usize) -> bool| {
        let values = RefCell::new(Vec::new());
        let result = decide(&|at| {
            values.borrow_mut().push((at, value_of(at)));
            value_of(at)
        });
        EvaluationPath::new(values.take(), result)
    };
    let paths = (0..1 << conditions).map(|bits: u32| path_for(&|at| bits >> at & 1 == 1));
    let taken = inputs.iter().map(|input| path_for(&|at| input.as_bytes()[at] == b'T'));
    let taken: Vec<_> = taken.collect();

    let mut sites = reports::Sites::in_file("a.rs");
    (1..=conditions).for_each(|column| sites.condition((1, column, column + 1), 1, 1));
    let mut report = sites.report();
    // Only probed code can make a site, so this reshapes the shop's.
    let mut site = probe_core::decisions()[0].site().clone();
    site.section = SourceSection::new("a.rs", (1, 1), (1, conditions + 1));
    site.conditions = report.coverage.files()[0].conditions.iter().map(|it| it.section).collect();
    site.paths = BTreeSet::from_iter(paths).into_iter().collect();
    let counts = site.paths.iter().map(|path| u64::from(taken.contains(path))).collect();
    report.coverage = report.coverage.with_decisions([(&site, counts)]);
    report.sources.insert("a.rs".into(), "abcde".into());
    report
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_gives_each_distinct_test_once_with_its_alternatives() {
    let needs = |report: &Report| {
        Tab::open(report, report.coverage.files()[0].path).get("shown('.needs li')")
    };
    let report = report_of(ALL_FIVE, &["FTTTT", "TFTTT", "TTFTT", "TTTFT", "TTTTF"]);
    assert_eq!(
        needs(&report),
        json!(["A true, B true, C true, D true, E true → true, for A, B, C, D, E"])
    );

    let report = report_of(BOTH_PAIRS, &["TFTF", "FFFF", "TFFF", "TFFT"]);
    let either = "A false, B true, C true → true, for B or A false, B true, C false, D true → true";
    assert_eq!(needs(&report), json!([either]));
}

#[test]
fn a_plan_shows_everything_has_no_spare_test_and_has_every_alternative() {
    for decide in [ALL_FIVE, BOTH_PAIRS, MIXED] {
        let mut decision = report_of(decide, &[]).coverage.files()[0].decisions[0].clone();
        for taken in 0..1u64 << decision.paths.len() {
            (0..).zip(&mut decision.paths).for_each(|(at, (_, count))| *count = taken >> at & 1);
            check_plan(&decision);
        }
    }
}

fn check_plan(decision: &DecisionCoverage) {
    let path_of = |test: &NeededTest| {
        let values = test.values.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?)));
        EvaluationPath::new(values, test.result)
    };
    let unshown_after = |added: &[EvaluationPath]| -> Vec<usize> {
        let mut after = decision.clone();
        after.paths.iter_mut().for_each(|(path, count)| *count += u64::from(added.contains(path)));
        after
            .shown()
            .iter()
            .enumerate()
            .filter(|(_, is_shown)| !**is_shown)
            .map(|(at, _)| at)
            .collect()
    };
    let plan = decision.test_plan();
    let paths: Vec<_> = plan.iter().map(|planned| path_of(&planned.test)).collect();
    assert!(unshown_after(&paths).is_empty(), "{decision:?}");
    for (at, planned) in plan.iter().enumerate() {
        let rest = [&paths[..at], &paths[at + 1..]].concat();
        assert!(!planned.needed_for.is_empty(), "{decision:?}");
        assert_eq!(planned.needed_for, unshown_after(&rest), "{decision:?}");
        let others = decision.paths.iter().map(|(path, _)| *path).filter(|path| *path != paths[at]);
        let will_do =
            others.filter(|path| unshown_after(&[&rest[..], &[*path]].concat()).is_empty());
        assert!(will_do.eq(planned.alternatives.iter().map(path_of)), "{decision:?}");
    }
}

//! MC/DC of `member || weight == 0`, which was true by `member` once and false twice.

use crate::browser::run;
use crate::{emit, reports};
use serde_json::{Value, json};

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
    assert_eq!(
        emit(&reports::shop(), &["--fail-under-conditions", "76"]).stderr,
        "error: condition coverage is 75.0% (3/4), below --fail-under-conditions 76\n"
    );
}

#[test]
fn the_gate_counts_shown_conditions() {
    assert!(emit(&reports::shop(), &["--fail-under-mcdc", "50"]).passed);
    let emitted = emit(&reports::shop(), &["--fail-under-mcdc", "60"]);
    assert!(!emitted.passed);
    assert_eq!(
        emitted.stderr,
        "error: MC/DC coverage is 50.0% (1/2), below --fail-under-mcdc 60\n"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_shows_each_condition_and_the_test_that_it_needs() {
    let report = reports::shop();
    let script = r##"
        const cells = texts("#L7 .decision[open] :is(summary, th, td)");
        return [texts(".cards dt").pop(), ...cells];
    "##;
    let expected = json!([
        "MC/DC",
        "MC/DC: 1 of 2 conditions shown",
        "A",
        "member",
        "✓ shown",
        "B",
        "weight == 0",
        "needs a test with A false, B true → true",
    ]);
    assert_eq!(run(&report, report.coverage.files()[0].path, script), expected);
}

//! The report schema of mutation-testing-elements.

use super::samples::{HOSTILE_TEST, LIMIT, PRICE, hostile, mutation, shop, with_verdicts};
use super::{emit, list};
use crate::reports::HOSTILE_PATH;
use cargo_probe::report::mutants::Verdict;
use cargo_probe::report::{Report, Runner};
use serde_json::{Value, json};

fn document(report: &Report) -> Value {
    serde_json::from_str(&emit(report, &["--json"]).stdout).unwrap()
}

fn statuses(file: &Value) -> Vec<&str> {
    file["mutants"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()).collect()
}

#[test]
fn the_document_has_the_run_and_its_tests() {
    let mut report = shop();
    mutation(&mut report).tests.push(Runner::DocTests);
    mutation(&mut report).shard = Some((2, 3));
    let document = document(&report);
    assert_eq!(document["schemaVersion"], "2");
    assert_eq!(document["framework"]["name"], "cargo-probe");
    assert_eq!(document["projectRoot"], "/nowhere/sample");
    assert_eq!(document["thresholds"], json!({"high": 90, "low": 75}));
    let config = json!({"docTests": false, "shard": "2/3", "changedSince": null, "unchanged": []});
    assert_eq!(document["config"], config);
    assert_eq!(document["testFiles"]["shop"]["tests"][1], json!({"id": "1", "name": "heavy"}));
    assert_eq!(document["testFiles"]["doc tests"]["tests"][0]["id"], "6");
}

#[test]
fn each_verdict_has_its_status() {
    let files = &document(&shop())["files"];
    let others = ["Killed", "Timeout", "CompileError", "NoCoverage", "NoCoverage"];
    assert_eq!(statuses(&files[PRICE]), [&["Survived"; 4][..], &others].concat());
    assert_eq!(statuses(&files[LIMIT]), ["Ignored"]);
    assert!(
        files[LIMIT]["mutants"][0]["statusReason"].as_str().unwrap().contains("during the build")
    );
    let killed = json!({
        "id": "m5",
        "mutatorName": "ComparisonOperator",
        "description": "replace `<` with `>` in shop::shipping",
        "location": {"start": {"line": 3, "column": 15}, "end": {"line": 3, "column": 16}},
        "replacement": ">",
        "status": "Killed",
        "coveredBy": ["0", "1"],
        "killedBy": ["1"],
    });
    assert_eq!(files[PRICE]["mutants"][4], killed);

    let (listed, _) =
        list(&with_verdicts([Verdict::Pending, Verdict::Unbuilt]), &["--json"]).unwrap();
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(statuses(&listed["files"][PRICE]), ["Pending", "CompileError"]);
}

#[test]
fn the_replacement_over_the_location_gives_the_exact_mutant() {
    for report in [shop(), hostile()] {
        let document = document(&report);
        for mutant in &report.mutation.as_ref().unwrap().mutants {
            let file = &document["files"][mutant.section.file()];
            let source = file["source"].as_str().unwrap();
            assert_eq!(source, report.sources[mutant.section.file()]);
            let entries = file["mutants"].as_array().unwrap();
            let entry = entries.iter().find(|entry| entry["id"] == mutant.id).unwrap();
            let index = |end: &str| {
                let number =
                    |name: &str| entry["location"][end][name].as_u64().unwrap() as usize - 1;
                let above = source.split_inclusive('\n').take(number("line"));
                above.map(|line| line.chars().count()).sum::<usize>() + number("column")
            };
            let mut text = Vec::from_iter(source.chars());
            text.splice(
                index("start")..index("end"),
                entry["replacement"].as_str().unwrap().chars(),
            );
            assert_eq!(String::from_iter(text), mutant.exact.apply(source), "{}", mutant.id);
        }
    }
}

#[test]
fn a_byte_order_mark_is_a_column_and_names_stay_whole() {
    let document = document(&hostile());
    let start = |at: usize| &document["files"][HOSTILE_PATH]["mutants"][at]["location"]["start"];
    assert_eq!(start(0), &json!({"line": 1, "column": 9}));
    assert_eq!(start(1), &json!({"line": 2, "column": 28}));
    assert_eq!(document["testFiles"]["b"]["tests"][0]["name"], HOSTILE_TEST);
}

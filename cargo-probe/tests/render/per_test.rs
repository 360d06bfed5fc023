//! The tests of each line, in the JSON and the HTML.

use crate::chromium::{Tab, run};
use crate::{emit, emit_in, reports};
use cargo_probe::report::{Report, Runner};
use serde_json::{Value, json};
use std::fs;

const ODD: &str = "app </script><img src=x onerror=alert(1)> a&b=c#d+é";
/// `ODD` as a query.
const ONLY_ODD: &str =
    "?test=app+%3C/script%3E%3Cimg+src%3Dx+onerror%3Dalert%281%29%3E+a%26b%3Dc%23d%2B%C3%A9";

/// `a.rs` has lines 1 to 4, of which the last never ran, and `b.rs` has one.
fn report() -> Report {
    let mut sites = reports::Sites::in_file("a.rs");
    sites.function("first", (1, 1), 2, 3);
    sites.statement((2, 1, 4), 2);
    sites.function("second", (3, 1), 4, 1);
    sites.statement((4, 1, 4), 0);
    sites.path = "b.rs";
    sites.statement((1, 1, 4), 1);
    let mut report = sites.report();
    report.sources = [("a.rs".into(), "f();\n".repeat(4)), ("b.rs".into(), "f();".into())].into();
    let test = |name: &str| Runner::Test { binary: "app".into(), name: name.into() };
    let threads = Runner::Unattributed { binary: Some("app".into()) };
    report.tests.runners = vec![test(&ODD[4..]), test("tests::plain"), Runner::DocTests, threads];
    report.tests.lines = [
        ("a.rs", [(1, vec![0, 1, 3]), (2, vec![0, 1]), (3, vec![2])].into()),
        ("b.rs", [(1, vec![1])].into()),
    ]
    .into();
    report.tests.functions = [("first", vec![0, 1, 3]), ("second", vec![2])].into();
    report
}

#[test]
fn the_json_has_each_name_once_and_indices_on_lines() {
    let document: Value = serde_json::from_str(&emit(&report(), &["--json"]).stdout).unwrap();
    let expected = json!([
        {"kind": "test", "binary": "app", "name": &ODD[4..]},
        {"kind": "test", "binary": "app", "name": "tests::plain"},
        {"kind": "doc_tests", "binary": null, "name": null},
        {"kind": "unattributed", "binary": "app", "name": null},
    ]);
    assert_eq!(document["tests"], expected);
    let tests = [0, 1, 2, 3].map(|at| &document["files"][0]["lines"][at]["tests"]);
    assert_eq!(json!(tests), json!([[0, 1, 3], [0, 1], [2], []]));
    assert!(!emit(&report(), &["--json", "--summary-only"]).stdout.contains("tests::plain"));
}

#[test]
fn the_html_has_each_name_once_and_never_as_markup() {
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), &report(), &["--html"]).unwrap();
    let files = fs::read_dir(dir.path().join("html")).unwrap();
    let all: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(all.matches("tests::plain").count(), 1);
    assert!(!all.contains("<img"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_count_opens_and_closes_the_tests_of_its_line() {
    let script = r##"
        const toggle = () => ($("#L1 .count").click(), texts(".runners li"));
        const opened = toggle();
        const link = $(".runners a");
        return [opened, texts(".unattributed"), link.search + link.hash, toggle()];
    "##;
    let threads = "unattributed threads of app";
    let expected =
        json!([[ODD, "app tests::plain", threads], [threads], format!("{ONLY_ODD}#L1"), []]);
    assert_eq!(run(&report(), "a.rs", script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_narrowed_page_shows_one_tests_lines_and_its_links_keep_the_choice() {
    let script = r##"
        const ids = (selector) => $$(selector).map((row) => row.id);
        const searches = [".workspace", "[rel=next]", "#narrowed a"].map((it) => $(it).search);
        return [ids(".own"), ids(".row.other"), texts("#narrowed :not(a)"), searches];
    "##;
    let expected = json!([
        ["L1", "L2"],
        ["L3", "L4"],
        ["2 of 4 lines were run by", ODD],
        [ONLY_ODD, ONLY_ODD, ""]
    ]);
    assert_eq!(run(&report(), &format!("a.rs{ONLY_ODD}"), script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_narrowed_index_has_only_what_the_test_ran() {
    let script = r#"
        const cells = $$("tbody td").filter((cell) => cell.getClientRects().length);
        return [cells.map((cell) => cell.textContent), $("tbody a").search];
    "#;
    let shown = |page: &str| run(&report(), page, script);
    assert_eq!(shown(&format!("index.html{ONLY_ODD}")), json!([["a.rs", "2 of 4"], ONLY_ODD]));
    let docs = "?test=doc+tests";
    assert_eq!(shown(&format!("functions.html{docs}")), json!([["second a.rs:3", "1 of 2"], docs]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_picker_offers_every_name_as_text() {
    let report = report();
    let mut tab = Tab::open(&report, "index.html");
    let names = json!([ODD, "app tests::plain", "doc tests", "unattributed threads of app"]);
    assert_eq!(tab.types("o").get("texts('.matches a')"), names);
    assert_eq!(tab.press("Enter").get("location.search"), ONLY_ODD);
}

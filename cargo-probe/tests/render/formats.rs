//! The machine formats, read back with real parsers.

use crate::{emit, plain, reports};
use cargo_probe::report::Report;
use roxmltree::{Document, Node};
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn read_json(report: &Report, flags: &[&str]) -> Value {
    serde_json::from_str(&emit(report, flags).stdout).unwrap()
}

fn elements<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}

fn number(node: Node, attribute: &str) -> u64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

#[test]
fn json_has_the_documented_shape() {
    let document = read_json(&reports::shop(), &["--json"]);
    assert_eq!((&document["format"], &document["version"]), (&json!("cargo-probe"), &json!(1)));
    assert_eq!(
        document["totals"]["conditions"],
        json!({"covered": 3, "total": 4, "percent": 75.0})
    );

    let file = &document["files"][0];
    let span = |line: u32, from: u32, to: u32| json!({"start": [line, from], "end": [line, to]});
    assert_eq!(file["lines"][1], json!({"line": 6, "count": 3, "partial": true, "tests": []}));
    assert_eq!(file["statements"][0], json!({"span": span(6, 5, 39), "count": 3}));
    let outcomes =
        json!([{"outcome": "unwrapped", "count": 3}, {"outcome": "propagated", "count": 0}]);
    assert_eq!(file["branches"][0], json!({"span": span(6, 37, 38), "outcomes": outcomes}));
    assert_eq!(file["branches"][2]["outcomes"][1]["pattern"], span(12, 9, 10));
    let operand = span(7, 18, 29);
    assert_eq!(file["conditions"][1], json!({"span": operand, "when_true": 0, "when_false": 2}));
    let message = "this operand was never true";
    assert_eq!(file["misses"][1], json!({"span": operand, "outcome": "true", "message": message}));
    assert_eq!(file["functions"][0]["totals"]["lines"]["total"], 7);
    assert_eq!(file["unmeasured"][0]["reason"], "const fn");
}

#[test]
fn json_names_unlinked_and_unchanged_files() {
    let document = read_json(&reports::hostile(), &["--json"]);
    assert_eq!(document["files"][0]["path"], reports::HOSTILE_PATH);
    assert_eq!([0, 1, 2].map(|at| document["files"][at]["linked"] == true), [true, true, false]);
    assert_eq!(document["unchanged"][0]["path"], "src/<i>.rs");
}

#[test]
fn every_format_has_the_same_totals() {
    for report in [reports::shop(), reports::hostile(), reports::awkward()] {
        let totals = report.coverage.totals();
        for extra in [&[][..], &["--summary-only"]] {
            let render = |flag| emit(&report, &[&[flag], extra].concat());
            let (lcov, xml) = (render("--lcov"), render("--cobertura").stdout);
            let xml = Document::parse(&xml).unwrap();
            let json: Value = serde_json::from_str(&render("--json").stdout).unwrap();
            let total_row = plain(&lcov.stderr);
            let total_row = total_row.lines().find(|row| row.starts_with("TOTAL")).unwrap();
            let sum = |key: String| -> u64 {
                let values = lcov.stdout.lines().filter_map(|line| line.strip_prefix(&key));
                values.map(|value| value.parse::<u64>().unwrap()).sum()
            };
            for (name, key, ratio) in [
                ("lines", "L", totals.lines),
                ("functions", "FN", totals.functions),
                ("branches", "BR", totals.branches),
            ] {
                let expected = [ratio.covered() as u64, ratio.total() as u64];
                assert!(total_row.contains(&ratio.to_string()));
                assert_eq!(["H", "F"].map(|end| sum(format!("{key}{end}:"))), expected);
                let in_json = |field| json["totals"][name][field].as_u64().unwrap();
                assert_eq!(["covered", "total"].map(in_json), expected);
                if name != "functions" {
                    let in_xml = |end| number(xml.root_element(), &format!("{name}-{end}"));
                    assert_eq!(["covered", "valid"].map(in_xml), expected);
                }
            }
            let has_lines = [
                lcov.stdout.contains("\nDA:"),
                elements(xml.root(), "line").next().is_some(),
                json["files"][0].get("lines").is_some(),
            ];
            assert_eq!(has_lines, [extra.is_empty(); 3]);
        }
    }
}

#[test]
fn every_format_has_the_same_line_counts() {
    let report = reports::shop();
    let expected: BTreeMap<u64, u64> =
        [(5, 3), (6, 3), (7, 3), (8, 1), (10, 2), (11, 2), (12, 0), (17, 0), (19, 0)].into();

    let lcov = emit(&report, &["--lcov"]).stdout;
    let records = lcov.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
    let pair = |(line, count): (&str, &str)| (line.parse().unwrap(), count.parse().unwrap());
    assert_eq!(records.map(pair).collect::<BTreeMap<_, _>>(), expected);

    let xml = emit(&report, &["--cobertura"]).stdout;
    let xml = Document::parse(&xml).unwrap();
    let lines = elements(xml.root(), "class").next().unwrap().last_element_child().unwrap();
    let pair = |line| (number(line, "number"), number(line, "hits"));
    assert_eq!(elements(lines, "line").map(pair).collect::<BTreeMap<_, _>>(), expected);

    let json = read_json(&report, &["--json"]);
    let lines = json["files"][0]["lines"].as_array().unwrap().iter();
    let pair = |line: &Value| (line["line"].as_u64().unwrap(), line["count"].as_u64().unwrap());
    assert_eq!(lines.map(pair).collect::<BTreeMap<_, _>>(), expected);

    let codecov = read_json(&report, &["--codecov"]);
    let expected = json!({
        "5": 3, "6": "1/2", "7": "2/2", "8": 1, "10": "1/2", "11": 2, "12": 0, "17": 0, "19": 0,
    });
    assert_eq!(codecov["coverage"][report.coverage.files()[0].path], expected);
}

#[test]
fn lcov_keeps_each_branch_on_its_own_line() {
    let branches = |report: Report| {
        let lcov = report.coverage.lcov().to_string();
        lcov.lines().filter_map(|line| line.strip_prefix("BRDA:")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(branches(reports::awkward()), "2,0,0,- 2,0,1,- 3,0,0,1 3,0,1,2 5,0,0,- 5,0,1,-");

    let mut sites = reports::Sites::in_file("a.rs");
    sites.statement((1, 1, 40), 3);
    sites.branch((1, 20, 30), 0, 0);
    assert_eq!(branches(sites.report()), "1,0,0,- 1,0,1,-");
}

#[test]
fn codecov_sees_a_line_as_missed_only_if_nothing_on_it_ran() {
    let lines = &read_json(&reports::awkward(), &["--codecov"])["coverage"]["awkward.rs"];
    assert_eq!(json!([lines["2"], lines["3"], lines["5"]]), json!(["1/3", "2/2", 0]));
}

#[test]
fn cobertura_gives_a_branch_line_in_the_shape_that_codecov_needs() {
    let xml = emit(&reports::shop(), &["--cobertura"]).stdout;
    let xml = Document::parse(&xml).unwrap();
    let method = elements(xml.root(), "method").next().unwrap();
    let shapes = elements(method, "line").filter_map(|line| line.attribute("condition-coverage"));
    assert_eq!(shapes.collect::<Vec<_>>(), ["50% (1/2)", "100% (2/2)", "50% (1/2)"]);
    assert_eq!(xml.root_element().attribute("branch-rate"), Some("0.5"));
}

#[test]
fn cobertura_paths_are_relative_to_the_repository() {
    let repository = tempfile::tempdir().unwrap();
    std::fs::write(repository.path().join(".git"), "gitdir: elsewhere").unwrap();
    let report = Report { root: repository.path().join("rust/app"), ..reports::hostile() };
    let xml = emit(&report, &["--cobertura"]).stdout;
    let xml = Document::parse(&xml).unwrap();

    let paths = elements(xml.root(), "class").map(|class| class.attribute("filename").unwrap());
    let outside = reports::HOSTILE_PATH.replace("..", "rust");
    assert_eq!(
        paths.collect::<Vec<_>>(),
        [&outside, "rust/app/src/nine.rs", "rust/app/src/ten.rs"]
    );
    assert_eq!(elements(xml.root(), "source").next().unwrap().text(), repository.path().to_str());
    let method = elements(xml.root(), "method").next().unwrap();
    assert_eq!(method.attribute("name"), Some(reports::HOSTILE_NAME));
}

#[test]
fn cobertura_is_well_formed_with_characters_that_xml_forbids() {
    let mut sites = reports::Sites::in_file("a\u{1}\u{ffff}.rs");
    sites.statement((1, 1, 2), 1);
    let xml = emit(&sites.report(), &["--cobertura"]).stdout;
    let xml = Document::parse(&xml).unwrap();
    let class = elements(xml.root(), "class").next().unwrap();
    assert_eq!(class.attribute("filename"), Some("a\u{fffd}\u{fffd}.rs"));
}

#[test]
fn an_empty_report_has_no_rate_that_is_not_a_number() {
    let xml = emit(&Report::default(), &["--cobertura"]).stdout;
    assert_eq!(Document::parse(&xml).unwrap().root_element().attribute("line-rate"), Some("1"));
    let json = read_json(&Report::default(), &["--json"]);
    assert_eq!(json["totals"]["lines"], json!({"covered": 0, "total": 0, "percent": null}));
}

#[test]
fn the_json_has_its_totals_also_where_llvm_has_them() {
    let text = emit(&reports::with_lines([1, 0, 0, 2]), &["--json", "--summary-only"]).stdout;
    let data = &serde_json::from_str::<serde_json::Value>(&text).unwrap()["data"][0];
    let lines = serde_json::json!({"count": 4, "covered": 2, "notcovered": 2, "percent": 50.0});
    assert_eq!([&data["totals"]["lines"], &data["files"][0]["summary"]["lines"]], [&lines; 2]);
    assert_eq!(data["files"][0]["filename"], "src/lib.rs");
}

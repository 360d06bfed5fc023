//! MC/DC against brute force, on seeded random expressions.

use crate::bank::{json, list};
use crate::common::Project;
use crate::expressions::{Expression, Random, Trace, is_shown};
use serde_json::Value;
use std::collections::BTreeMap;

const CASES: usize = 320;
const MAX_CONDITIONS: usize = 8;
const POSITIONS: [&str; 4] = [
    "if $ { true } else { false }",
    "while $ { return true; } false",
    "match c.len() { 1.. if $ => true, _ => false }",
    "let value = $; value",
];

struct Case {
    position: &'static str,
    expression: Expression,
    /// The trace of every input.
    table: Vec<Trace>,
    inputs: Vec<usize>,
}

fn case(random: &mut Random, position: &'static str) -> Case {
    let size = 2 + random.below(MAX_CONDITIONS - 1);
    let expression = match Expression::random(random, 0, size) {
        // A `!` around a whole value is outside the decision.
        Expression::Not(inner) if position.starts_with("let") => *inner,
        whole => whole,
    };
    let table: Vec<Trace> = (0..1 << size).map(|input| expression.trace(size, input)).collect();
    let inputs = (0..random.below(4 * size)).map(|_| random.below(table.len())).collect();
    Case { position, expression, table, inputs }
}

/// A crate with a function a line, and a test that gives each its inputs and checks its results.
fn project(cases: &[Case]) -> Project {
    let manifest = "//- Cargo.toml\n[package]\nname = \"logic\"\nedition = \"2024\"";
    let (project, mut library, mut calls) =
        (Project::new("", manifest), String::new(), String::new());
    for (at, case) in cases.iter().enumerate() {
        let body = case.position.replace('$', &case.expression.to_string());
        library += &format!("pub fn f{at}(c: &[bool]) -> bool {{ {body} }}\n");
        let rows: Vec<_> = case.inputs.iter().map(|&input| (input, case.table[input].1)).collect();
        calls += &format!("check(logic::f{at}, &{rows:?});\n");
    }
    project.write("src/lib.rs", library);
    let test = format!(
        "fn check(f: fn(&[bool]) -> bool, rows: &[(usize, bool)]) {{
            for &(input, result) in rows {{
                let c: [bool; {MAX_CONDITIONS}] = std::array::from_fn(|at| input >> at & 1 == 1);
                assert_eq!(f(&c), result);
            }}
        }}
        #[test] fn all() {{ {calls} }}"
    );
    project.write("tests/all.rs", test);
    project
}

fn trace(evaluation: &Value) -> Trace {
    let values = list(&evaluation["values"]).iter().map(Value::as_bool).collect();
    (values, evaluation["result"].as_bool().unwrap())
}

/// Checks one decision, and returns how many tests each of its conditions needs.
fn check(case: &Case, decision: &Value) -> Vec<usize> {
    let Case { expression, table, inputs, .. } = case;
    let tests: Vec<Trace> = inputs.iter().map(|&input| table[input].clone()).collect();
    let mut counts = BTreeMap::new();
    tests.iter().for_each(|test| *counts.entry(test.clone()).or_default() += 1);
    let taken =
        list(&decision["taken"]).iter().map(|it| (trace(it), it["count"].as_u64().unwrap()));
    assert_eq!(taken.collect::<BTreeMap<_, _>>(), counts, "{expression}");

    let conditions = list(&decision["conditions"]);
    assert_eq!(1 << conditions.len(), table.len(), "{expression}");
    let mut paths = table.clone();
    paths.sort();
    paths.dedup();
    let one = |(at, condition): (usize, &Value)| {
        let context = format!("condition {at} of {expression}, after {inputs:?}");
        let shows = |more: &[Trace]| is_shown(table, &[&tests, more].concat(), at);
        assert_eq!(condition["shown"], shows(&[]), "{context}");
        let needs: Vec<Trace> = list(&condition["needs"]).iter().map(trace).collect();
        assert!(needs.iter().all(|need| table.contains(need)) && shows(&needs), "{context}");
        let fewest = match shows(&[]) {
            true => 0,
            false if paths.chunks(1).any(shows) => 1,
            false => 2,
        };
        assert_eq!(needs.len(), fewest, "{context}");
        fewest
    };
    conditions.iter().enumerate().map(one).collect()
}

#[test]
fn shown_conditions_and_needed_tests_agree_with_the_truth_table() {
    let mut random = Random(0x5eed);
    let cases: Vec<Case> =
        POSITIONS.iter().cycle().take(CASES).map(|position| case(&mut random, position)).collect();
    let project = project(&cases);
    project.probe("test --no-report --test all").succeeds();
    let report = json(&project, "");
    let decisions = list(&report["files"][0]["decisions"]);
    assert_eq!(decisions.len(), CASES);

    let needs: Vec<usize> = cases.iter().zip(decisions).flat_map(|(a, b)| check(a, b)).collect();
    let needing = [0, 1, 2].map(|tests| needs.iter().filter(|&&own| own == tests).count());
    assert!(needing.iter().all(|&conditions| conditions > 100), "a one-sided sample: {needing:?}");
    assert_eq!(report["totals"]["mcdc"]["covered"], needing[0]);
    assert_eq!(report["totals"]["mcdc"]["total"], needs.len());
}

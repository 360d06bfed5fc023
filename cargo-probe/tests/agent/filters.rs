use crate::CALC;
use crate::common::{Lcov, Project};

#[test]
fn a_bad_flag_is_refused_before_anything_is_built() {
    let project = Project::new(".", CALC);
    for (words, code, complaint) in [
        ("trace --function (", 2, "is not a regular expression"),
        ("test --exclude-function [", 2, "is not a regular expression"),
        ("nextest --file a{", 2, "is not a glob"),
        ("run --lines 9-3", 2, "is reversed"),
        ("report --lines x", 2, "FIRST-LAST"),
        ("list --tag statements", 2, "possible values"),
        ("profile --ids 3..3", 2, "is empty"),
        ("list --ids 1..3", 2, "unexpected argument"),
        ("trace --memory-limit 3T", 2, "such as 500K"),
        ("profile --chrome --folded", 2, "cannot be used with"),
        ("profile --tag branch", 1, "only functions and events"),
        ("profile --debug --release", 1, "only one of"),
        ("trace --doc", 1, "doc tests cannot"),
    ] {
        project.probe(words).exits(code).says(complaint);
    }
    assert!(!project.root.join("target").exists());
}

#[test]
fn a_filter_narrows_a_report_and_not_the_stored_counts() {
    let project = Project::new(".", CALC);
    let lines = |words: &str| {
        let lcov = Lcov::parse(&project.probe(words).succeeds().stdout);
        let lines = lcov.0.iter().flat_map(|(file, lines)| {
            lines.iter().map(move |(line, (count, _))| format!("{file}:{line}={count}"))
        });
        lines.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(lines("run --lcov --function calc::fib 2"), "src/lib.rs:7=3 src/lib.rs:8=3");
    assert_eq!(
        lines("report --lcov --file main.rs --lines 2-3"),
        "src/main.rs:2=1 src/main.rs:3=1"
    );
    assert_eq!(
        lines("report --lcov --tag function --exclude-file main.rs --exclude-function <.*"),
        "src/lib.rs:7=3 src/lib.rs:11=1 src/lib.rs:19=1"
    );
    project.probe("report --function fib --fail-under-lines 90").exits(1).says("no probe passes");
    assert_eq!(
        project.probe("list --tag function --function .*::parse").succeeds().stdout,
        "src/lib.rs:11:1: Function in calc::parse\n"
    );
}

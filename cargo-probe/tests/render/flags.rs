//! The flags: which go together, where output goes, and the gates.

use crate::{emit, emit_in, parse, plain, reports};
use std::{fs, io};

fn words(flags: &str) -> Vec<&str> {
    flags.split_whitespace().collect()
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for flags in [
        "--lcov --json",
        "--text --cobertura",
        "--html --lcov",
        "--open --text",
        "--html --output-path x",
        "--html --summary-only",
        "--codecov --summary-only",
        "--lcov --output-dir x",
        "--output-dir x",
        "--markdown --lcov",
        "--markdown --html",
        "--markdown --output-dir x",
        "--baseline x",
        "--lcov --baseline x",
        "--reader codecov",
        "--json --reader sonarqube",
        "--codecov --reader sonarqube",
        "--html --no-branches",
        "--html --reader codecov",
        "--markdown --no-branches",
        "--paths absolute --remap-path-prefix",
        "--text --output-dir x --output-path y",
    ] {
        assert!(parse(&words(flags)).is_err(), "{flags}");
    }
}

#[test]
fn only_a_document_without_a_path_takes_stdout() {
    let takes = |flags| parse(&words(flags)).unwrap().takes_stdout();
    for flags in
        ["--lcov", "--cobertura", "--codecov", "--json --summary-only", "--text", "--markdown"]
    {
        assert!(takes(flags), "{flags}");
    }
    for flags in
        ["", "--summary-only", "--html --open", "--lcov --output-path x", "--text --output-dir x"]
    {
        assert!(!takes(flags), "{flags}");
    }
}

#[test]
fn a_document_is_alone_on_stdout() {
    let report = reports::shop();
    let emitted = emit(&report, &words("--lcov --show-missing-lines --fail-under-lines 100"));
    assert_eq!(emitted.stdout, report.coverage.lcov().to_string());
    for expected in ["TOTAL", "Uncovered Lines", "not measured", "error: line coverage"] {
        assert!(emitted.stderr.contains(expected), "{}", emitted.stderr);
    }
}

#[test]
fn a_document_goes_to_its_path_and_the_table_to_stdout() {
    let (dir, report) = (tempfile::tempdir().unwrap(), reports::shop());
    let path = dir.path().join("new folder/lcov.info");
    let emitted = emit(&report, &["--lcov", "--output-path", path.to_str().unwrap()]);
    assert_eq!(fs::read_to_string(&path).unwrap(), report.coverage.lcov().to_string());
    assert!(plain(&emitted.stdout).starts_with("File"));
    assert!(emitted.stderr.contains(path.to_str().unwrap()));

    emit(&report, &["--text", "--output-dir", dir.path().to_str().unwrap()]);
    let text = fs::read_to_string(dir.path().join("text/index.txt")).unwrap();
    assert_eq!(text, emit(&report, &["--text"]).stdout);
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().to_str().unwrap();
    let error = emit_in(dir.path(), &reports::shop(), &["--json", "--output-path", path]).err();
    assert_eq!(error.unwrap().to_string(), format!("cannot write {path}"));
}

#[test]
fn a_closed_pipe_leaves_the_verdict_to_the_gates() {
    for (flags, passes) in [("--lcov", true), ("--fail-under-lines 99", false)] {
        let (_, mut closed) = io::pipe().unwrap();
        let output = parse(&words(flags)).unwrap();
        let result = output.emit_to(&reports::shop(), "".as_ref(), &mut closed, &mut io::sink());
        assert_eq!(result.unwrap(), passes);
    }
}

//! Generated code puts thousands of things on one line. Reports must grow in proportion.

use crate::{emit, emit_in, html, reports};
use cargo_probe::report::{Report, Runner};
use probe_core::{SourceSection, Unmeasured, UnmeasuredReason};
use std::fs;

const FUNCTION: &str = "fn f() { if a && b { g() } } ";

/// One line of functions with the same name. Each has misses, and a test of its own.
fn one_line(functions: u32) -> Report {
    let mut sites = reports::Sites::in_file("a.rs");
    let width = FUNCTION.len() as u32;
    let name = |index| probe_tools::stored::intern(&format!("f{index}"));
    for (index, start) in (0..functions).map(|index| (index, index * width)) {
        sites.function_at(name(index), (1, start + 1, start + 29), 1);
        sites.function_at("twin", (1, start + 8, start + 9), 0);
        sites.statement((1, start + 10, start + 27), 1);
        sites.branch((1, start + 10, start + 19), 0, 1);
        sites.condition((1, start + 13, start + 14), 0, 1);
        sites.condition((1, start + 18, start + 19), 0, 0);
        sites.statement((1, start + 22, start + 25), 0);
    }
    let mut report = sites.report();
    report.sources.insert("a.rs".into(), FUNCTION.repeat(functions as usize));
    let test = |index| Runner::Test { binary: "app".into(), name: name(index).into() };
    report.tests.runners = (0..functions).map(test).collect();
    report.tests.lines = [("a.rs", [(1, (0..functions).collect())].into())].into();
    report.tests.functions = (0..functions).map(|index| (name(index), vec![index])).collect();
    report
}

/// The bytes of each format of one file, and of each page.
fn sizes(report: &Report) -> Vec<(String, usize)> {
    let flags = ["--text", "--lcov", "--cobertura", "--codecov", "--json"];
    let mut sizes = Vec::from(flags.map(|flag| (flag.into(), emit(report, &[flag]).stdout.len())));
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), report, &["--html"]).unwrap();
    for page in fs::read_dir(dir.path().join("html")).unwrap().map(Result::unwrap) {
        sizes.push((page.file_name().into_string().unwrap(), fs::read(page.path()).unwrap().len()));
    }
    sizes.sort();
    sizes
}

#[test]
fn a_line_four_times_as_long_makes_no_format_five_times_as_large() {
    for ((format, small), (_, large)) in sizes(&one_line(200)).iter().zip(sizes(&one_line(800))) {
        assert!(large < small * 5, "{format} grew from {small} to {large} bytes");
    }
}

#[test]
fn a_miss_far_along_a_line_names_its_column() {
    let report = one_line(10);
    let text = emit(&report, &["--text"]).stdout;
    assert!(text.contains(&format!("| {}^^^ this never ran\n", " ".repeat(21))), "{text}");
    assert!(text.contains("| column 283: this never ran\n"), "{text}");
    assert!(
        html::page(&report)
            .contains(r#"data-indent=""><span data-quote="g()">column 283: this never ran"#)
    );
}

#[test]
fn functions_of_one_name_on_one_line_stay_apart_in_lcov() {
    let lcov = emit(&one_line(3), &["--lcov"]).stdout;
    let names = lcov.lines().filter_map(|line| line.strip_prefix("FNDA:0,"));
    assert_eq!(names.collect::<Vec<_>>(), ["twin", "twin@1", "twin@1:66"]);
}

#[test]
fn the_text_names_everything_on_a_line_that_is_not_measured() {
    let code = |column, reason| {
        Unmeasured::new(SourceSection::new("a.rs", (1, column), (1, column + 1)), "f", reason)
    };
    let both = [code(1, UnmeasuredReason::ConstFn), code(3, UnmeasuredReason::Naked)];
    let coverage = probe_tools::CoverageReport::from_sites([], both);
    let text = coverage.files()[0].annotated("a b").to_string();
    let notes = text.lines().skip(1).map(|line| line.rsplit_once("| ").unwrap().1);
    assert_eq!(
        notes.collect::<Vec<_>>(),
        ["^ not measured: const fn", "  ^ not measured: naked function"]
    );
}

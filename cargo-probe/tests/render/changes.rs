//! Reports that `--diff` has narrowed.

use crate::html::page;
use crate::{emit, emit_in, plain, reports};
use cargo_probe::report::Report;
use serde_json::{Value, json};
use std::fs;

/// Thirty lines, of which only 10, 11 and 14 never ran, narrowed to `changed`.
pub fn narrowed(changed: &[u32]) -> Report {
    let mut report = reports::with_lines((1..=30).map(|n| u64::from(![10, 11, 14].contains(&n))));
    report.sources.insert("src/lib.rs".into(), (1..=30).map(|n| format!("f{n}();\n")).collect());
    report.coverage.retain_lines(|_, line| changed.contains(&line));
    report.changed_lines.insert("src/lib.rs", changed.iter().copied().collect());
    report.changed_since = Some("<main>".into());
    report
}

#[test]
fn the_table_names_the_revision_and_no_missing_range_spans_unchanged_lines() {
    let shown = plain(&emit(&narrowed(&[9, 10, 11, 14]), &["--show-missing-lines"]).stdout);
    assert!(shown.contains("src/lib.rs: 10-11, 14\n"), "{shown}");
    assert!(shown.contains("note: only the lines changed since <main> count\n"), "{shown}");
}

#[test]
fn the_text_has_only_the_changed_lines() {
    let text = emit(&narrowed(&[11, 12, 20]), &["--text"]).stdout;
    let expected = "\
src/lib.rs (changed lines only):
11 | 0 ! | f11();
12 | 1   | f12();
...
20 | 1   | f20();

File";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn the_html_marks_unchanged_lines_and_folds_those_far_from_a_change() {
    let page = page(&narrowed(&[10, 14]));
    assert!(page.contains("changed since <code>&lt;main&gt;</code>"));
    assert_eq!(page.matches("class=\"row unchanged\"").count(), 28);
    assert_eq!(page.matches("class=\"row missed stop\"").count(), 2);
    for fold in [
        "<summary>6 unchanged lines</summary>\n<div id=\"L1\"",
        "</details>\n<div id=\"L7\"",
        "<summary>13 unchanged lines</summary>\n<div id=\"L18\"",
    ] {
        assert!(page.contains(fold), "{fold}");
    }
    assert_eq!(page.matches("<details class=\"fold\"").count(), 2);
    assert_eq!(page.matches("<details").count(), page.matches("</details>").count());
}

#[test]
fn an_empty_diff_passes_and_is_valid_in_every_format() {
    let (report, dir) = (narrowed(&[]), tempfile::tempdir().unwrap());
    let render = |flag| {
        let emitted = emit_in(dir.path(), &report, &[flag, "--fail-under-lines=100"]).unwrap();
        assert!(emitted.passed, "{flag}");
        emitted.stdout
    };
    let parsed = |flag| serde_json::from_str::<Value>(&render(flag)).unwrap();
    assert_eq!(render("--lcov"), "");
    let xml = render("--cobertura");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(xml.root_element().attribute("lines-valid"), Some("0"));
    assert_eq!(parsed("--codecov")["coverage"], json!({}));
    assert_eq!(parsed("--json")["changed_since"], "<main>");
    assert!(render("--text").contains("no measured line changed since <main>"));
    render("--html");
    let index = fs::read_to_string(dir.path().join("html/index.html")).unwrap();
    assert!(index.contains("No measured line has changed."));
}

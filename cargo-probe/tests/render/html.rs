//! The files of the HTML report. `browser` tests how they behave.

use crate::{emit_in, page_of, reports};
use cargo_probe::report::Report;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// The markup of the first file's page.
pub fn page(report: &Report) -> String {
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), report, &["--html"]).unwrap();
    let html = dir.path().join("html");
    let page = html.join(page_of(&html, report, report.coverage.files()[0].path));
    fs::read_to_string(page).unwrap()
}

fn rows(report: &Report) -> Vec<String> {
    page(report).lines().filter(|line| line.starts_with("<div id=\"L")).map(str::to_owned).collect()
}

#[test]
fn each_row_is_classed_by_what_ran() {
    let rows = rows(&reports::shop());
    let class = |line: usize| rows[line - 1].split('"').nth(3).unwrap();
    assert_eq!(
        [5, 6, 9, 12].map(class),
        ["row hit", "row partial stop", "row plain", "row missed stop"]
    );
    // A function that was never called is one block, and one stop.
    assert_eq!(
        [17, 18, 19, 21].map(class),
        ["row missed stop", "row missed", "row missed", "row plain"]
    );
    assert_eq!([23, 24].map(class), ["row unmeasured"; 2]);
    assert!(rows[22].contains("not measured: const fn"));
}

#[test]
fn the_untaken_branch_is_marked_and_explained() {
    let row = &rows(&reports::shop())[5];
    assert!(row.contains("()<mark>?</mark>;"), "{row}");
    assert!(row.contains("this <samp>?</samp> never returned early <small>in 3 evaluations"));
}

#[test]
fn on_a_line_that_never_ran_only_code_that_starts_midway_is_marked() {
    let mut sites = reports::Sites::in_file("a.rs");
    sites.statement((1, 12, 13), 0);
    sites.statement((2, 3, 4), 0);
    let mut report = sites.report();
    report.sources.insert("a.rs".into(), "  .map(|_| x)\n  y".into());
    let rows = rows(&report);
    assert!(rows[0].contains("<mark>x</mark>") && rows[0].contains("never ran"), "{}", rows[0]);
    assert!(!rows[1].contains("<mark") && !rows[1].contains("never ran"), "{}", rows[1]);
}

#[test]
fn a_line_with_an_operand_that_ran_is_not_part_of_the_miss_that_ends_on_it() {
    let mut sites = reports::Sites::in_file("a.rs");
    sites.function("uncalled", (1, 1), 3, 0);
    sites.condition((3, 6, 7), 1, 1);
    let mut report = sites.report();
    report.sources.insert("a.rs".into(), "fn f() {\n\n} && b".into());
    let rows = rows(&report);
    let class = |row: usize| rows[row].split('"').nth(3).unwrap();
    assert_eq!([1, 2].map(class), ["row missed", "row plain"]);
}

#[test]
fn source_is_highlighted_across_lines() {
    let mut report = reports::with_lines([123_456_789]);
    let source = "/// doc\nfn f<'a>() { m!(r\"x\n// y\", 4 / 2) } /* a\nb */";
    report.sources.insert("src/lib.rs".into(), source.into());
    let rows = rows(&report);
    for (line, class, text) in [
        (0, "c", "/// doc<"),
        (1, "k", "fn "),
        (1, "f", "f<"),
        (1, "m", "m<"),
        (2, "s", "// y"),
        (2, "n", "4 </span>/ "),
        (3, "c", "b */<"),
    ] {
        assert!(rows[line].contains(&format!("<span class=\"{class}\">{text}")), "{}", rows[line]);
    }
    assert!(rows[0].contains("Count: 123456789\">123M<"), "{}", rows[0]);
}

#[test]
fn no_page_has_users_markup_or_leaves_the_folder() {
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), &reports::hostile(), &["--html"]).unwrap();
    assert_eq!(names(dir.path()), ["html"]);
    let html = dir.path().join("html");
    assert_eq!(names(&html).len(), 17);
    for name in names(&html) {
        let text = fs::read_to_string(html.join(&name)).unwrap();
        for banned in ["<img", "<script>", "<i>", "<b>bad", "://", "\0", "\r", "\u{feff}"] {
            assert!(!text.contains(banned), "{banned:?} in {name}");
        }
    }
}

#[test]
fn a_source_that_is_absent_or_too_short_is_no_error() {
    let mut report = reports::shop();
    report.sources.values_mut().for_each(|text| *text = "é\n".repeat(6));
    assert_eq!(rows(&report).len(), 6);
    report.sources.clear();
    assert_eq!(rows(&report).len(), 0);
}

#[test]
fn a_new_report_removes_our_old_pages_and_nothing_else() {
    let dir = tempfile::tempdir().unwrap();
    let flags = ["--html", "--output-dir", dir.path().to_str().unwrap()];
    let html = dir.path().join("html");
    emit_in("unused".as_ref(), &reports::hostile(), &flags).unwrap();
    fs::write(html.join("mine.html"), "mine").unwrap();
    emit_in("unused".as_ref(), &Report::default(), &flags).unwrap();
    let mut left = names(&html);
    left.sort();
    let expected = "catalog.js functions.html index.css index.html index.js mine.html names.js \
                    report.css report.js search.js shares.js source.css source.js tests.css tests.js";
    assert_eq!(left.join(" "), expected);
}

#[test]
fn an_index_that_is_not_ours_is_kept() {
    let dir = tempfile::tempdir().unwrap();
    let index = dir.path().join("html/index.html");
    fs::create_dir(dir.path().join("html")).unwrap();
    fs::write(&index, "mine").unwrap();
    let error = emit_in(dir.path(), &reports::shop(), &["--html"]).err().unwrap().to_string();
    assert!(error.contains("index.html") && error.contains("--output-dir"), "{error}");
    assert_eq!(fs::read_to_string(index).unwrap(), "mine");
}

#[test]
fn a_file_that_a_failed_write_cut_short_is_replaced_wherever_it_ends() {
    let (dir, report) = (tempfile::tempdir().unwrap(), reports::shop());
    let html = dir.path().join("html");
    emit_in(dir.path(), &report, &["--html"]).unwrap();
    fs::write(html.join(".nojekyll"), "").unwrap();
    let contents =
        || names(&html).into_iter().map(|name| (fs::read(html.join(&name)).unwrap(), name));
    let whole: BTreeSet<_> = contents().collect();
    for length in [0, 1, 20, 62, 63, 64, 65, 66, 100] {
        for (bytes, name) in &whole {
            fs::write(html.join(name), &bytes[..length.min(bytes.len())]).unwrap();
        }
        emit_in(dir.path(), &report, &["--html"]).unwrap();
        assert!(contents().collect::<BTreeSet<_>>() == whole, "after a cut at {length}");
    }
}

#[test]
fn a_users_file_that_only_starts_like_ours_is_kept_and_so_is_the_last_report() {
    let dir = tempfile::tempdir().unwrap();
    let html = dir.path().join("html");
    emit_in(dir.path(), &reports::shop(), &["--html"]).unwrap();
    fs::write(html.join("report.css"), "/* Written by me */").unwrap();
    assert!(emit_in(dir.path(), &reports::shop(), &["--html"]).is_err());
    assert_eq!(fs::read_to_string(html.join("report.css")).unwrap(), "/* Written by me */");
    assert!(html.join("index.html").exists());
}

#[test]
fn each_folder_comes_before_what_it_holds_and_one_with_a_single_entry_has_no_row() {
    let mut sites = reports::Sites::default();
    for path in ["a.rs", "a/b.rs", "a/b/c/d.rs", "a/b/c/e.rs", "a/bb/f.rs", "ab/g.rs"] {
        sites.path = path;
        sites.statement((1, 1, 2), 1);
    }
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), &sites.report(), &["--html"]).unwrap();
    let index = fs::read_to_string(dir.path().join("html/index.html")).unwrap();
    let rows = index.lines().filter_map(|line| line.strip_prefix("<tr data-path=\""));
    let rows = rows.map(|row| row.split('"').step_by(2).take(2).collect::<Vec<_>>().join(" "));
    assert_eq!(
        rows.collect::<Vec<_>>().join(", "),
        "a.rs 0, a/ 0, a/b.rs 1, a/b/c/ 1, a/b/c/d.rs 2, a/b/c/e.rs 2, a/bb/f.rs 1, ab/g.rs 0"
    );
}

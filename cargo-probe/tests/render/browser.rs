//! The HTML report in a real browser, opened from `file://`.

use crate::{emit_in, page_of, reports};
use cargo_probe::report::Report;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --window-size=1200,500 --dump-dom";

/// Loads a page, or the page of the file with that path, and returns what `script` returns.
/// A query may follow either.
pub fn run(report: &Report, page: &str, script: &str) -> Value {
    let (page, query) = page.split_at(page.find("?test=").unwrap_or(page.len()));
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), report, &["--html"]).unwrap();
    let html = dir.path().join("html");
    let page =
        html.join(if page.ends_with(".rs") { page_of(&html, report, page) } else { page.into() });
    let harness = include_str!("harness.js").replace("/* test */", script);
    fs::write(html.join("harness.js"), harness).unwrap();
    let text = fs::read_to_string(&page).unwrap();
    fs::write(&page, text.replacen("<link", "<script src=harness.js></script><link", 1)).unwrap();

    let launch = |browser: &&str| {
        Command::new(browser)
            .args(FLAGS.split_whitespace())
            // Chromium will not start as root with its sandbox.
            .args(is_root(&page).then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", dir.path().join("profile").display()))
            .arg(format!("file://{}{query}", page.display()))
            .output()
            .ok()
    };
    let output = BROWSERS.iter().find_map(launch).expect("Chromium is on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let Some((_, rest)) = dom.split_once("data-result=\"") else {
        panic!("the script did not finish:\n{}", String::from_utf8_lossy(&output.stderr));
    };
    let bytes = rest.split('"').next().unwrap().split(',').map(|byte| byte.parse().unwrap());
    let mut result: Value = serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap();
    assert_eq!(result["errors"], json!([]));
    result["value"].take()
}

#[cfg(unix)]
fn is_root(own_file: &std::path::Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&fs::metadata(own_file).unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &std::path::Path) -> bool {
    false
}

#[test]
#[ignore = "needs Chromium"]
fn the_file_index_sorts_by_value_and_filters() {
    let script = r#"
        const names = () => texts(".index tbody tr:not([hidden]) a");
        const sortBy = (column) => ($$("th button")[column].click(), names());
        const orders = [sortBy(1), sortBy(1), sortBy(2), sortBy(4), sortBy(4), sortBy(0)];
        press("/");
        document.activeElement.value = "SRC nine";
        document.activeElement.dispatchEvent(new Event("input"));
        return [...orders, names()];
    "#;
    let (hostile, nine, ten) = (reports::HOSTILE_PATH, "src/nine.rs", "src/ten.rs");
    let expected = json!([
        [ten, nine, hostile],
        [hostile, nine, ten],
        [ten, nine, hostile],
        // Files without branches come last in both directions.
        [hostile, nine, ten],
        [hostile, nine, ten],
        [hostile, nine, ten],
        [nine],
    ]);
    assert_eq!(run(&reports::hostile(), "index.html", script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn the_function_index_sorts_and_links_to_lines() {
    let script = r#"
        $$("th button")[1].click();
        return [texts("tbody td:nth-child(2)"), $$("tbody a").map((link) => link.hash)];
    "#;
    let expected = json!([["never", "3"], ["#L17", "#L5"]]);
    assert_eq!(run(&reports::shop(), "functions.html", script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn keys_visit_every_miss_in_turn_and_bring_it_into_view() {
    let script = r##"
        const visit = (key) => {
            press(key);
            const box = $(".current").getBoundingClientRect();
            const isInView = box.top >= $("header").offsetHeight && box.bottom <= innerHeight;
            return isInView ? location.hash : "out of view";
        };
        return [[..."nnnnjnpk"].map(visit).join(" "), $("#position").textContent];
    "##;
    let report = reports::shop();
    let expected = json!(["#L6 #L7 #L12 #L17 #L6 #L7 #L6 #L17", "4 of 4 misses"]);
    assert_eq!(run(&report, report.coverage.files()[0].path, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn the_theme_key_switches_between_light_and_dark() {
    let script = r#"
        const background = () => (press("t"), getComputedStyle(document.body).backgroundColor);
        return [background(), background()].sort();
    "#;
    let expected = json!(["rgb(15, 18, 23)", "rgb(246, 247, 249)"]);
    assert_eq!(run(&reports::shop(), "index.html", script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_stays_text_and_marks_fall_on_the_right_characters() {
    let script = r##"
        const left = (element) => Math.round(element.getBoundingClientRect().left);
        return {
            path: $("h1").textContent,
            lines: texts(".row code"),
            inner: texts("mark.inner"),
            last: texts("mark").pop(),
            noteOffset: left($$(".note > span")[1]) - left($("mark.inner")),
        };
    "##;
    let report = reports::hostile();
    let expected = json!({
        "path": reports::HOSTILE_PATH,
        "lines": ["fn f() {", reports::HOSTILE_LINE, "} // \u{fffd}[31m\u{fffd}"],
        "inner": ["ñ"],
        "last": "g()",
        "noteOffset": 0,
    });
    assert_eq!(run(&report, reports::HOSTILE_PATH, script), expected);
    let names = run(&report, "functions.html", r#"return texts("tbody a");"#);
    assert_eq!(names, json!([reports::HOSTILE_NAME]));
}

//! The HTML report in a real browser, opened from `file://`.

use crate::chromium::{Tab, run};
use crate::reports;
use serde_json::json;

#[test]
#[ignore = "needs Chromium"]
fn the_file_index_sorts_by_value_and_filters() {
    let script = r#"
        const names = () => texts(".index tbody tr:not([hidden]) a");
        const sortBy = (column) => ($$("th button")[column].click(), names());
        const orders = [sortBy(1), sortBy(1), sortBy(2), sortBy(4), sortBy(4), sortBy(0)];
        $('input[type=search]').focus();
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
    let report = reports::shop();
    let mut tab = Tab::open(&report, report.coverage.files()[0].path);
    let place = "isSeen($('.current')) ? location.hash : 'out of view'";
    let visits = ["n", "n", "n", "n", "j", "n", "p", "k"].map(|key| tab.types(key).get(place));
    assert_eq!(visits, ["#L6", "#L7", "#L12", "#L17", "#L6", "#L7", "#L6", "#L17"]);
    assert_eq!(tab.get("$('#position').textContent"), "4 of 4 misses");
}

#[test]
#[ignore = "needs Chromium"]
fn the_theme_key_switches_between_light_and_dark() {
    let report = reports::shop();
    let mut tab = Tab::open(&report, "index.html");
    let background = "getComputedStyle(document.body).backgroundColor";
    let mut colours = [(); 2].map(|()| tab.types("t").get(background).as_str().unwrap().to_owned());
    colours.sort();
    assert_eq!(colours, ["rgb(15, 18, 23)", "rgb(246, 247, 249)"]);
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

    let mut tab = Tab::open(&report, "index.html");
    assert_eq!(tab.types("/img").get("texts('.matches small')[0]"), reports::HOSTILE_PATH);
    let focused = tab.press("Enter").types("u").get("document.activeElement.textContent");
    assert_eq!(focused, reports::HOSTILE_PATH);
}

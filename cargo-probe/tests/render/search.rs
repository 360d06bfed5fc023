//! The search, the filter and the test picker, used by keyboard in Chromium.

use crate::chromium::Tab;
use crate::workspace::{LONG, PRINT, ROUND_TRIP, sample};
use serde_json::json;

const PLACE: &str = r#"[$("h1").textContent, location.hash]"#;

#[test]
#[ignore = "needs Chromium"]
fn the_search_is_on_every_page_and_puts_exact_names_first() {
    let report = sample();
    let mut tab = Tab::open(&report, "index.html");
    for page in ["index.html", "functions.html", LONG, PRINT] {
        let found = tab.go(page).types("/print").get("texts('.matches b')");
        assert_eq!(found, json!(["print", "print.rs", "print_all", "reprint", "default"]));
        assert_eq!(tab.press("Enter").get(PLACE), json!([PRINT, "#L4"]), "from {page}");
        assert_eq!(tab.get("document.activeElement.id"), "L4", "from {page}");
    }
    assert_eq!(
        tab.types("/print").press("ArrowDown").press("Enter").get(PLACE),
        json!([PRINT, ""])
    );
    assert_eq!(tab.types("/classes.rs:120:5").press("Enter").get(PLACE), json!([LONG, "#L120"]));
    assert_eq!(tab.types("/Printer::def").click(".matches a").get(PLACE), json!([PRINT, "#L1"]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_search_finds_what_is_in_no_total_and_says_when_it_finds_nothing() {
    let report = sample();
    let mut tab = Tab::open(&report, PRINT);
    assert_eq!(tab.types("/on_windows").get("texts('.matches span')"), json!(["left out by cfg"]));
    assert_eq!(tab.press("Enter").get(PLACE), json!([LONG, "#L15"]));
    tab.types("/zzz").press("Enter");
    assert_eq!(tab.get("shown('.matches')"), json!(["No file or function matches."]));
    let state = "[shown('.matches'), $('#search').value, document.activeElement.id]";
    assert_eq!(tab.press("Escape").get(state), json!([[], "", "L15"]));
    assert_eq!(tab.types("/wasm").press("Enter").get("isSeen($('#left-out li'))"), true);
}

#[test]
#[ignore = "needs Chromium"]
fn enter_in_the_filter_opens_the_exact_name_and_escape_shows_every_row_again() {
    let report = sample();
    let mut tab = Tab::open(&report, "functions.html");
    let state = "[visible('tbody tr').length, $('#filter').value, location.search]";
    assert_eq!(tab.types("fprint").get(state), json!([4, "print", "?filter=print"]));
    assert_eq!(tab.press("Enter").get(PLACE), json!([PRINT, "#L4"]));
    assert_eq!(tab.back().get(state), json!([4, "print", "?filter=print"]));
    assert_eq!(tab.types("fzzz").get("shown('#nothing')"), json!(["No functions to show."]));
    assert_eq!(tab.press("Escape").get(state), json!([6, "", ""]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_picker_takes_a_short_name_and_never_half_a_name() {
    let report = sample();
    let mut tab = Tab::open(&report, &format!("{LONG}#L150"));
    assert_eq!(tab.types("o").get("visible('.matches a').length"), 4);
    let state = "[location.search, shown('.matches, #narrowed')]";
    assert_eq!(tab.types("ever").press("Escape").get(state), json!(["", []]));
    assert_eq!(tab.types("oever").press("Tab").get(state), json!(["", []]));
    assert_eq!(tab.types("ozzz").press("Enter").get("location.search"), "");

    tab.press("Escape").types("oevery_class_survives_a_round_trip").press("Enter");
    let expected = json!([["20 of 180 lines were run by", ROUND_TRIP], "#L150"]);
    assert_eq!(tab.get("[texts('#narrowed :not(a)'), location.hash]"), expected);
    assert_eq!(
        tab.types("otrip").press("Enter").get("$('#narrowed b').textContent"),
        "syntax print::tests::trip"
    );
    assert_eq!(tab.click("#narrowed a").get("location.search + location.hash"), "#L150");
}

#[test]
#[ignore = "needs Chromium"]
fn a_short_name_in_the_address_narrows_only_if_one_test_has_it() {
    let report = sample();
    let mut tab = Tab::open(&report, "index.html");
    for (name, rows, words) in [
        ("trip", 1, "Showing only what was run by syntax print::tests::trip"),
        ("empty", 3, "Showing all tests, because 2 are named empty"),
        ("gone", 3, "Showing all tests, because none in this report is named gone"),
    ] {
        let state = "[visible('tbody tr').length, texts('#narrowed :not(a)').join(' ')]";
        assert_eq!(tab.go(&format!("index.html?test={name}")).get(state), json!([rows, words]));
    }
}

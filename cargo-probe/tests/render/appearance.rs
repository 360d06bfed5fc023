//! What Chromium draws: narrow windows, contrast, focus, and code that has no counts.

use crate::chromium::Tab;
use crate::workspace::{LONG, UNLINKED, large, sample};
use crate::{changes, reports};
use serde_json::json;

const NARROWED: &str = "?test=every_class_survives_a_round_trip";

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_cut_or_overlaps_at_any_width() {
    let report = sample();
    let mut tab = Tab::open(&report, "index.html");
    let narrowed = [format!("{LONG}{NARROWED}"), format!("index.html{NARROWED}")];
    for page in ["index.html?view=tree", "functions.html", LONG, &narrowed[0], &narrowed[1]] {
        tab.go(page);
        for width in [400, 768, 1280] {
            assert_eq!(tab.resize(width).get("layoutFaults()"), json!([]), "{page} at {width}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_next_miss_has_the_focus_and_its_number_mark_and_words_are_in_view() {
    let report = sample();
    let mut tab = Tab::open(&report, LONG);
    let state =
        "[document.activeElement.id, $$('.current :is(a, mark, .note > span)').map(isSeen)]";
    for width in [400, 768, 1280] {
        tab.resize(width).go(LONG);
        for id in ["L60", "L120"] {
            assert_eq!(tab.types("n").get(state), json!([id, vec![true; 5]]), "at {width}");
        }
        assert_eq!(tab.click("#next-miss").get(state), json!(["L180", [true]]), "at {width}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn focus_in_the_header_scrolls_nothing_and_going_back_keeps_the_place() {
    let report = sample();
    let mut tab = Tab::open(&report, LONG);
    let top = tab.types("nn").get("scrollY");
    assert!(top.as_f64().unwrap() > 1000.0);
    assert_eq!(tab.types("/").get("[scrollY, document.activeElement.id]"), json!([top, "search"]));
    assert_eq!(
        tab.press("Tab").press("Tab").get("[scrollY, document.activeElement.id]"),
        json!([top, "theme"])
    );
    assert_eq!(tab.types("]").back().get("[scrollY, $('.current').id]"), json!([top, "L120"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_narrowed_link_shows_its_line_and_the_tests_name() {
    let report = sample();
    let mut tab = Tab::open(&report, "index.html");
    for width in [400, 1280] {
        tab.resize(width).go(&format!("{LONG}{NARROWED}#L150"));
        let state = "[isSeen($('#narrowed b')), isSeen($('#L150')), $('#position').textContent]";
        assert_eq!(tab.get(state), json!([true, true, "2 of 2 stretches"]), "at {width}");
        assert_eq!(tab.types("n").get("location.hash"), "#L20");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn all_text_has_a_contrast_of_four_and_a_half_in_both_themes() {
    let (shop, narrowed) = (reports::shop(), format!("{LONG}{NARROWED}"));
    let shop_page = shop.coverage.files()[0].path;
    for (report, pages) in [
        (&sample(), &["index.html?view=tree", "functions.html", LONG, &narrowed][..]),
        (&shop, &[shop_page]),
        (&reports::hostile(), &[reports::HOSTILE_PATH]),
        (&changes::narrowed(&[10, 14]), &["src/lib.rs"]),
        (&large(), &["index.html"]),
    ] {
        let mut tab = Tab::open(report, "index.html");
        for page in pages {
            tab.go(page).run(
                "$$('details').forEach((it) => (it.open = true)); $('button.count')?.click();",
            );
            for _theme in 0..2 {
                assert_eq!(tab.types("t/r").get("faintTexts()"), json!([]), "{page}");
                tab.press("Escape");
            }
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn folds_open_by_a_click_and_for_a_link_into_them() {
    let report = changes::narrowed(&[10, 14]);
    let mut tab = Tab::open(&report, "src/lib.rs");
    assert_eq!(
        tab.get("shown('.fold summary')"),
        json!(["6 unchanged lines", "13 unchanged lines"])
    );
    assert_eq!(tab.get("visible('.row').length"), 11);
    assert_eq!(tab.types("nn").get("location.hash"), "#L14");
    assert_eq!(tab.click(".fold summary").get("visible('.row').length"), 17);
    assert_eq!(
        tab.go("src/lib.rs#L25").get("[visible('.row').length, isSeen($('#L25'))]"),
        json!([24, true])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_index_names_everything_that_is_in_no_total() {
    let report = sample();
    let mut tab = Tab::open(&report, "functions.html");
    let notice = ["1 file without counts", "12 places not measured", "2 places left out by cfg"];
    assert_eq!(tab.get("shown('#uncounted a')"), json!(notice));
    tab.click("#uncounted a:nth-child(2)");
    assert_eq!(tab.get("isSeen($('#unmeasured summary'))"), true);
    assert_eq!(
        tab.get("shown('tbody .badge')"),
        json!(["12 not measured", "1 left out by cfg", "never linked"])
    );
    assert_eq!(
        tab.get("shown('#unmeasured details summary')"),
        json!(["naked function 1", "inside a macro 11"])
    );
    // The long list starts closed, and a file that was never built has no page to link to.
    assert_eq!(
        tab.get("shown('#unmeasured a, #left-out a')"),
        json!(["syntax::bare", "syntax::on_windows"])
    );
    assert_eq!(tab.get("shown('#left-out li')[1]"), "syntax::wasm crates/syntax/src/wasm.rs:1");
    assert_eq!(tab.get("shown('#unchanged li')"), json!(["build.rs a build script"]));
    tab.click("#unmeasured details:last-child summary").click("#unmeasured details:last-child a");
    assert_eq!(tab.get("shown('.current .note')"), json!(["not measured: inside a macro"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_files_page_names_what_is_not_measured_left_out_or_never_linked() {
    let report = sample();
    let mut tab = Tab::open(&report, LONG);
    assert_eq!(
        tab.get("shown('#uncounted a')"),
        json!(["12 places not measured", "1 place left out by cfg"])
    );
    assert_eq!(
        tab.get("shown('.legend li').slice(3, 5)"),
        json!(["not measured", "left out by cfg"])
    );
    tab.click("#uncounted a:last-child").click("#left-out a");
    let words = json!([["not measured: left out of this build by cfg"], true]);
    assert_eq!(tab.get("[shown('.current.unbuilt .note'), isSeen($('.current'))]"), words);

    let notices = tab.go(UNLINKED).get("shown('.notice')");
    assert!(notices[0].as_str().unwrap().starts_with("No program linked this file"), "{notices}");
    assert_eq!(
        tab.get("[shown('.notice').length, $('#L1').className]"),
        json!([1, "row missed stop"])
    );
}

//! The indexes of a large workspace in Chromium: folders, long lists, and the view in the address.

use crate::chromium::Tab;
use crate::workspace::{large, sample};
use serde_json::json;

const NAMES: &str = "shown('td.name > :first-child')";

#[test]
#[ignore = "needs Chromium"]
fn folders_have_totals_and_open_by_mouse_and_keyboard() {
    let report = large();
    let mut tab = Tab::open(&report, "index.html");
    assert_eq!(tab.get("visible('tbody tr').length"), 30);
    let row = "[data-path='crates/p03/src/']";
    let cells = tab.get(&format!(r#"shown("{row} td").slice(0, 4)"#));
    assert_eq!(cells, json!(["crates/p03/src/ 10 files", "3", "85.0% 17/20", "85.0% 17/20"]));

    let around = format!("[{NAMES}.slice(3, 6), location.search]");
    let open = json!([["crates/p03/src/", "f0.rs", "f1.rs"], "?open=crates/p03/src/"]);
    assert_eq!(tab.click(&format!("{row} button")).get(&around), open);
    assert_eq!(
        tab.press("Enter").get("[visible('tbody tr').length, location.search]"),
        json!([30, ""])
    );
    assert_eq!(tab.press("Enter").reload().get(&around), open);
    tab.click("th:nth-child(2)");
    assert_eq!(
        tab.get(&format!("{NAMES}.slice(0, 2)")),
        json!(["crates/p09/src/", "crates/p19/src/"])
    );

    let cells = tab.go("index.html?test=works&view=tree").get("shown('tbody td')");
    assert_eq!(
        cells,
        json!(["crates/p07/src/ 10 files", "2 of 20", "f3.rs", "1 of 2", "f4.rs", "1 of 2"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_small_workspace_is_a_list_that_can_be_shown_as_folders() {
    let report = sample();
    let mut tab = Tab::open(&report, "index.html");
    assert_eq!(tab.get("visible('tbody tr').length"), 3);
    let tree = [
        "crates/syntax/src/",
        "hir/translate_character_classes.rs",
        "print.rs",
        "crates/tool/src/main.rs",
    ];
    assert_eq!(tab.click("[value=tree]").get(NAMES), json!(tree));
    assert_eq!(tab.types("fprint").get(NAMES), json!(["crates/syntax/src/print.rs"]));
}

#[test]
#[ignore = "needs Chromium"]
fn order_and_place_are_in_the_address_and_survive_going_back() {
    let report = large();
    let mut tab = Tab::open(&report, "functions.html");
    assert_eq!(tab.click("th:nth-child(3)").get("$$('tbody tr').length"), 200);
    assert_eq!(tab.click("#more").get("$$('tbody tr').length"), 400);
    let link = "tbody tr:nth-child(300) a";
    let state = format!("[scrollY, $('{link}').textContent, texts('[aria-sort=descending]')]");
    let before = tab.run(&format!("pointOf($('{link}')); scrollBy(0, 77); return {state};"));
    assert_eq!(tab.click(link).back().get(&state), before);
    let is_focused = format!("document.activeElement === $('{link}') && isSeen($('{link}'))");
    assert_eq!(tab.get(&is_focused), true);

    let address = tab.get("location.search + location.hash");
    let address = address.as_str().unwrap();
    assert!(
        address.starts_with("?sort=missed-lines&order=descending&rows=400#crates/"),
        "{address}"
    );
    let without_rows = address.replace("&rows=400", "");
    assert_eq!(tab.go(&format!("functions.html{without_rows}")).get(&is_focused), true);
}

#[test]
#[ignore = "needs Chromium"]
fn a_file_leads_back_to_its_row_and_its_folder_in_the_order_that_was_chosen() {
    let report = large();
    let mut tab = Tab::open(&report, "index.html");
    tab.click("th:nth-child(2)").types("/p20/src/f7.rs").press("Enter").types("u");
    let state =
        "[document.activeElement.innerText, isSeen(document.activeElement), texts('[aria-sort]')]";
    assert_eq!(tab.get(state), json!(["f7.rs", true, ["Missed lines"]]));
    tab.press("ArrowDown").press("Enter");
    assert_eq!(tab.get("$('h1').textContent"), "crates/p20/src/f8.rs");
    tab.click("h1 a:nth-child(2)");
    assert_eq!(tab.get(state), json!(["crates/p20/src/", true, ["Missed lines"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_that_makes_no_sense_shows_the_plain_index() {
    let report = large();
    let mut tab = Tab::open(&report, "index.html?sort=x&order=y&view=z&rows=-1&open=gone/#%E0%");
    assert_eq!(tab.get("[visible('tbody tr').length, texts('[aria-sort]')]"), json!([30, []]));
}

#[test]
#[ignore = "needs Chromium"]
fn without_scripts_both_indexes_list_everything() {
    let report = large();
    for (page, links) in [("index.html", 300), ("functions.html", 600)] {
        let count =
            "[...document.querySelectorAll('.panel a')].filter((a) => a.offsetHeight).length";
        assert_eq!(Tab::open(&report, page).without_scripts().get(count), links, "{page}");
    }
}

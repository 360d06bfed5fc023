//! The HTML report of mutants.

use super::emit_in;
use super::samples::{PRICE, add, hostile, shop, with_verdicts};
use crate::chromium::Tab;
use crate::reports::{self, HOSTILE_LINE, HOSTILE_PATH};
use crate::{page_of, workspace};
use cargo_probe::report::Report;
use cargo_probe::report::mutants::{Mutation, Verdict};
use serde_json::json;

/// The index of files, that of functions, and the page of `path`.
fn pages(report: &Report, path: &str) -> [String; 3] {
    let dir = tempfile::tempdir().unwrap();
    emit_in(dir.path(), report, &["--html"]);
    let html = dir.path().join("html");
    let names = ["index.html", "functions.html", &page_of(&html, report, path)];
    names.map(|name| std::fs::read_to_string(html.join(name)).unwrap())
}

#[test]
fn pages_have_the_score_in_place_of_conditions_and_mcdc() {
    let [index, functions, file] = pages(&shop(), PRICE);
    for (page, score) in
        [(index, "22.2%</b> <small>2 of 9"), (functions, "2 of 9"), (file, "2 of 8")]
    {
        let card = page.split("<dt>Mutants</dt>").nth(1).unwrap().split("</dd>").next().unwrap();
        assert!(card.contains(score), "{card}");
        assert!(!page.contains("Conditions") && !page.contains("MC/DC"));
        assert_eq!(page.contains("Doc tests were not run"), score != "2 of 8");
    }

    let mut report = reports::shop();
    assert!(!report.coverage.files()[0].decisions.is_empty());
    report.mutation = Some(Mutation::default());
    let [.., page] = pages(&report, report.coverage.files()[0].path);
    assert!(!page.contains("MC/DC"));
}

#[test]
fn a_folder_has_the_score_of_its_files() {
    let mut report = workspace::large();
    let (first, second) = ("crates/p00/src/f0.rs", "crates/p00/src/f1.rs");
    for (path, verdict) in [(first, Verdict::Caught(0)), (second, Verdict::Unreached)] {
        add(&mut report, (path, "f"), ["{}", "{}", "{ () }"], verdict);
    }
    let [index, ..] = pages(&report, first);
    let score = |folder: &str| {
        let row = index.split(&format!(r#"data-path="{folder}""#)).nth(1).unwrap();
        row.split("</tr>").next().unwrap().rsplit("<td").next().unwrap()
    };
    assert!(score("crates/p00/src/").contains("<b>50.0%</b> <small>1/2</small>"));
    assert!(score("crates/p01/src/").contains("ratio empty"));
}

#[test]
fn only_mutants_that_were_not_caught_have_cards() {
    let [.., page] = pages(&shop(), PRICE);
    let ids = page.split(r#"id="mutant-"#).skip(1).map(|rest| &rest[..2]);
    assert_eq!(Vec::from_iter(ids), ["m1", "m2", "m3", "m4", "m8", "m9"]);
    assert!(page.contains(r#"<div class="added">if weight <ins>&lt;=</ins> 10 {</div>"#));
    assert!(page.contains("<samp>shop free</samp> and 3 more"));
}

#[test]
fn a_mutant_on_an_unchanged_line_is_not_folded_away() {
    let mut report = with_verdicts([Verdict::Survived]);
    report.changed_since = Some("main".into());
    report.changed_lines.insert(PRICE, [12].into());
    let [.., page] = pages(&report, PRICE);
    assert!(page.contains(r#"id="mutant-m0""#) && !page.contains(r#"class="fold""#));
}

#[test]
#[ignore = "needs Chromium"]
fn mutants_are_marked_in_their_lines_and_the_keys_stop_at_them() {
    let report = shop();
    let mut tab = Tab::open(&report, PRICE);
    let marks =
        "$$('.row mark').map((it) => [it.closest('.row').id, it.className, it.textContent])";
    let expected = json!([
        ["L1", "mutated", "{"],
        ["L2", "mutated", "log.push(weight);"],
        ["L3", "mutated", "weight "],
        ["L3", "mutated inner", "<"],
        ["L3", "mutated", " 10"],
        ["L11", "mutated unreached", "-"],
        ["L11", "mutated unreached", "/"],
    ]);
    assert_eq!(tab.get(marks), expected);
    let visits = ["n", "n", "n", "n", "n", "p"].map(|key| tab.types(key).get("location.hash"));
    assert_eq!(visits, ["#L1", "#L2", "#L3", "#L10", "#L11", "#L10"]);
    assert_eq!(tab.go(&format!("{PRICE}#mutant-m9")).get("isSeen($('#mutant-m9'))"), true);

    let rows =
        "$$('tbody tr').map((row) => [...row.cells].map((it) => it.innerText.split(/\\s/)[0]))";
    let files = json!([
        [PRICE, "6", "75.0%", "50.0%", "100.0%", "25.0%"],
        ["src/shop/limit.rs", "1", "100.0%", "100.0%", "–", "0.0%"],
    ]);
    assert_eq!(tab.go("index.html?sort=mutants&order=descending").get(rows), files);
    let functions = json!([
        ["shop::shipping", "6", "4", "100.0%", "100.0%", "33.3%"],
        ["shop::refund", "never", "2", "0.0%", "–", "0.0%"],
        ["shop::limit", "1", "1", "100.0%", "–", "0.0%"],
    ]);
    assert_eq!(tab.go("functions.html?sort=missed-mutants").get(rows), functions);
}

#[test]
#[ignore = "needs Chromium"]
fn the_pages_fit_and_can_be_read_in_both_themes() {
    let report = shop();
    let mut tab = Tab::open(&report, "index.html");
    for page in ["index.html?view=tree", "functions.html", &format!("{PRICE}#mutant-m9")] {
        tab.go(page);
        for width in [400, 1280] {
            let faults = tab.resize(width).types("t").get("[layoutFaults(), faintTexts()]");
            assert_eq!(faults, json!([[], []]), "{page} at {width}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn many_mutants_on_a_line_are_folded() {
    let report = with_verdicts([[Verdict::Survived; 50], [Verdict::Unreached; 50]].concat());
    let seen = Tab::open(&report, PRICE).get("[shown('.mutant .id'), shown('.mutants summary')]");
    let folds = ["47 more not caught on this line", "50 mutants that no test reaches"];
    assert_eq!(seen, json!([["m0", "m1", "m2"], folds]));
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_stays_text_and_marks_fall_on_the_right_characters() {
    let report = hostile();
    let seen = Tab::open(&report, HOSTILE_PATH).get(
        "[texts('.row .mutated'), texts('#mutant-m1 .removed'), texts('#mutant-m1 .passed samp')]",
    );
    let test = "b ``` @me </details><script>alert(1)</script>\u{fffd}::error::\u{fffd}[2J";
    assert_eq!(seen, json!([["{", "==", "g()"], [HOSTILE_LINE.trim()], [test]]));
}

//! Every version must read this file, so neither it nor the figures below may change.

use crate::common::{Lcov, Project};
use probe_core::{NodeKind, UnmeasuredReason};
use serde_json::{Value, json};

pub const SOURCES: &str = include_str!("../fixtures/format-1/sources.txt");
pub const COUNTS: &[u8] = include_bytes!("../fixtures/format-1/counts.probe");

pub fn checkout() -> Project {
    let project = Project::new("app", SOURCES);
    project.write("counts.probe", COUNTS);
    project
}

const FILES: [&str; 5] = [
    "../outside/src/lib.rs",
    "src/conditional.rs",
    "src/lib.rs",
    "src/main.rs",
    "unlinked/src/lib.rs",
];

fn report(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.probe(&format!("report --json {file}")).succeeds().stdout)
        .unwrap()
}

#[test]
fn every_line_and_branch_has_its_count_with_either_line_ending() {
    let project = checkout();
    for ending in ["\n", "\r\n"] {
        FILES.iter().for_each(|file| project.replace(file, "\n", ending));
        let report = project.probe("report --lcov counts.probe").succeeds();
        project.assert_counts(&Lcov::parse(&report.stdout), &FILES);
    }
    project.replace("src/lib.rs", "sum = 0", "sum = 1");
    project.probe("report counts.probe").exits(1).says("another version of src/lib.rs");
}

#[test]
fn each_kind_of_runner_is_named() {
    let project = checkout();
    let who = |place: &str| project.probe(&format!("who {place} --data counts.probe")).succeeds();
    assert_eq!(who("src/lib.rs:5").says("run by doc tests").stdout, "app tests::decides\n");
    assert_eq!(who("../outside/src/lib.rs:1").stdout, "app::api loops\noutside helps\n");
    who("src/conditional.rs:1").says("unattributed threads of app::api");
    who("src/conditional.rs:3").says("unattributed processes");
}

#[test]
fn decisions_columns_and_unmeasured_code_are_read() {
    let project = checkout();
    let report = report(&project, "counts.probe");
    let kinds = ["lines", "functions", "branches", "conditions", "mcdc"];
    let totals = kinds.map(|kind| ["covered", "total"].map(|part| &report["totals"][kind][part]));
    assert_eq!(json!(totals), json!([[27, 30], [9, 12], [14, 15], [6, 40], [3, 3]]));

    let library = &report["files"][2];
    let skips_c = json!({"values": [true, true, null], "result": true, "count": 1});
    assert!(library["decisions"][0]["taken"].as_array().unwrap().contains(&skips_c));
    assert_eq!(library["functions"][5]["name"], "app::shifted");
    assert_eq!(library["functions"][5]["span"], json!({"start": [45, 19], "end": [45, 38]}));

    let summary = project.probe("report counts.probe").succeeds().omits("generated.rs");
    summary
        .prints("no program linked them:\n  unlinked/src/lib.rs")
        .prints("src/stray.rs (no `mod` item names it)")
        .prints("exports at src/conditional.rs:5:1 (holds a file module")
        .prints("large at src/conditional.rs:13:5 (MC/DC")
        .prints("app::constant at src/lib.rs:47:1 (const fn)")
        .prints("app::CLOSURE at src/lib.rs:49:28 (closure")
        .prints("app::define! at src/lib.rs:51:1 (inside a macro)");
    let narrowed = project.probe("report counts.probe --exclude-from-report outside").succeeds();
    narrowed.prints("src/main.rs").omits("outside");
}

#[test]
fn the_words_of_a_site_table_that_the_file_lacks_are_read_too() {
    let text = "hides-suspensions\nlabel hot\nfile a.rs\nFunction 0 1 1 9 2\nExpression 0 2 1 2 2\n\
                event tick\nEvent 1 3 1 3 9\nNaked 4 1 4 2\nUnknownSyntax 5 1 5 2\n\
                LongChain 6 1 6 2\n";
    let table = probe_core::__private::model::table::Table::decode(text)
        .unwrap()
        .sites("app::f", |_| None)
        .unwrap();
    let kinds: Vec<_> = table.sites.iter().map(|(site, slot)| (site.kind(), *slot)).collect();
    assert_eq!(kinds, [(NodeKind::Function, 0), (NodeKind::Expression, 0), (NodeKind::Event, 1)]);
    let reasons: Vec<_> = table.unmeasured.iter().map(|code| code.reason).collect();
    assert_eq!(
        reasons,
        [UnmeasuredReason::Naked, UnmeasuredReason::UnknownSyntax, UnmeasuredReason::LongChain]
    );
}

#[test]
fn saving_it_again_changes_no_report() {
    let project = checkout();
    project.probe("save again.probe --data counts.probe").succeeds();
    assert_eq!(report(&project, "again.probe"), report(&project, "counts.probe"));
}

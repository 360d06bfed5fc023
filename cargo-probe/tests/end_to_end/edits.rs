//! A build after an edit reuses what it can of the last one, and gives what a first build would.

use crate::common::Project;

const EDITED: &str = r#"
//- Cargo.toml
package = { name = "edited", edition = "2024" }
features.extra = []
//- src/lib.rs
macro_rules! doubled {
    ($n:expr) => { if $n > 9 { 0 } else { $n * 2 } };
}

pub fn checked(n: usize) -> usize {
    assert!(n > 1 || n == 0, "{}", stringify!(n>1));
    assert!(n < 5 && n != 4);
    doubled!(n) + doubled!(1)
}

pub fn last() -> usize {
    7
}
//- tests/always.rs
#[test]
fn calls() {
    assert_eq!(edited::checked(2) + edited::last(), 13);
}
//- tests/extra.rs
#![cfg(feature = "extra")]

#[test]
fn on_a_helper() {
    std::thread::spawn(edited::last).join().unwrap();
}
"#;

#[test]
fn edits_lead_to_the_report_of_a_first_build() {
    let project = Project::new(".", EDITED);
    let report = || {
        // Then the rewriter reports each expansion of the rule, and must do so every time.
        project
            .probe("test --test always --stable-only")
            .succeeds()
            .prints("src/lib.rs:2:1 (inside a macro)");
        project.probe("report --json").succeeds().stdout
    };
    let mut last = report();
    for (old, new) in
        [("    7\n", "    if true { 7 } else { 0 }\n"), ("pub fn last", "\npub fn last")]
    {
        project.replace("src/lib.rs", old, new);
        let after_edit = report();
        assert_ne!(after_edit, last);
        project.cargo("clean").succeeds();
        last = report();
        assert_eq!(after_edit, last);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_test_program_that_was_empty_follows_its_threads_once_a_feature_fills_it() {
    let project = Project::new(".", EDITED);
    project.probe("test --test extra").succeeds();
    project.probe("test --test extra --features extra").succeeds();
    project.probe("who src/lib.rs:12").succeeds().prints("on_a_helper");
    project.write("tests/extra.rs", project.read("tests/extra.rs") + "\n");
    project.probe("test --test extra").succeeds();
}

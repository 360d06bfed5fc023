//! Which tests ran a line.

use crate::bank::{self, json, line_of, list};
use crate::common::{Outcome, Project};
use serde_json::Value;

#[track_caller]
fn who(bank: &Project, text: &str) -> Outcome {
    bank.probe(&format!("who src/lib.rs:{}", line_of(bank, "src/lib.rs", text))).succeeds()
}

#[test]
fn a_line_has_exactly_the_tests_that_ran_it() {
    let bank = bank::measured();
    let both = who(&bank, "if amount >").omits("note:");
    assert_eq!(both.stdout, "bank tests::withdraws\nbank::api overdraws\n");
    assert_eq!(who(&bank, "return balance").stdout, "bank::api overdraws\n");
    assert_eq!(who(&bank, "balance - amount").stdout, "bank tests::withdraws\n");
}

#[test]
fn doc_tests_are_noted_beside_the_named_tests() {
    let found = who(&bank::measured(), "balance + amount").says("was run by doc tests");
    assert_eq!(found.stdout, "bank tests::deposits\nbank::api charges\n");
}

/// Who ran the lines that tests reach through other threads and processes.
const INDIRECT: [(&str, &str); 6] = [
    ("twice!(21)", "bank::spawning threads\nbank::spawning worker\n"),
    ("43", "bank::spawning threads\n"),
    // Its thread has the name of another test.
    ("44", "bank::spawning threads\n"),
    ("45", "bank::spawning bare_child\nbank::spawning child\n"),
    // It ran as the test `helper`, but for `restarts`.
    ("46", "bank::spawning restarts\n"),
    ("calls + 47", "bank::forking forks\n"),
];

#[test]
#[cfg(target_os = "linux")]
fn spawned_threads_and_children_go_to_their_test() {
    let bank = bank::measured();
    for (text, tests) in INDIRECT {
        assert_eq!(who(&bank, text).omits("note:").stdout, tests);
    }
    let count = |text| bank.coverage().count("src/lib.rs", line_of(&bank, "src/lib.rs", text));
    assert_eq!(["43", "44", "45", "46"].map(count), [1, 1, 2, 1]);
}

#[test]
fn a_forked_child_adds_its_own_counts_and_not_its_parents() {
    let bank = bank::measured();
    let line = line_of(&bank, "src/lib.rs", "calls + 47");
    assert_eq!(bank.coverage().count("src/lib.rs", line), 10_101);
    assert_eq!(who(&bank, "calls + 47").omits("note:").stdout, "bank::forking forks\n");
}

#[test]
fn one_test_thread_gives_the_same_report_as_many() {
    let bank = bank::unmeasured();
    bank.probe("test --no-report -- --test-threads=1").succeeds();
    assert_eq!(json(&bank, ""), json(&bank::measured(), ""));
}

#[test]
fn the_json_names_the_same_tests() {
    let bank = bank::measured();
    let report = json(&bank, "");
    let file = list(&report["files"]).iter().find(|file| file["path"] == "src/lib.rs").unwrap();
    let number = line_of(&bank, "src/lib.rs", "return balance");
    let line = list(&file["lines"]).iter().find(|line| line["line"] == number).unwrap();
    let test = |index: &Value| &report["tests"][index.as_u64().unwrap() as usize];
    let expected = serde_json::json!({"kind": "test", "binary": "bank::api", "name": "overdraws"});
    assert_eq!(list(&line["tests"]).iter().map(test).collect::<Vec<_>>(), [&expected]);
}

#[test]
fn a_place_without_an_answer_says_why() {
    let bank = bank::measured();
    assert_eq!(bank.probe("who fees.rs:8").succeeds().says("never ran").stdout, "");
    bank.probe("who src/fees.rs:9").exits(1).says("the nearest above is line 8");
    bank.probe("who src/fees.rs").exits(1).says("FILE:LINE");
    bank.probe("who src/absent.rs:1").exits(1).says("absent.rs");
    bank.replace("src/fees.rs", "100", "50");
    bank.probe("who src/fees.rs:2").exits(1).says("another version of src/fees.rs");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn under_nextest_every_line_has_its_test_and_the_filter_selects_just_those() {
    let bank = bank::unmeasured();
    bank.probe("nextest --no-report").succeeds();
    for (text, tests) in INDIRECT {
        assert_eq!(who(&bank, text).omits("note:").stdout, tests);
    }
    assert!(list(&json(&bank, "")["tests"]).iter().all(|test| test["kind"] == "test"));

    let selected = || {
        let filter = bank.probe("affected HEAD --nextest-filter").succeeds().stdout;
        let mut nextest = bank.start(env!("CARGO"));
        nextest.args(["nextest", "list", "--message-format=oneline", "-E", filter.trim()]);
        Outcome::of(&mut nextest).succeeds().stdout
    };
    assert_eq!(selected(), "");
    bank.replace("src/lib.rs", "balance - amount", "balance.saturating_sub(amount)");
    bank.replace("src/lib.rs", "45", "54");
    let callers = "bank tests::withdraws\nbank::api overdraws\n";
    let parents = "bank::spawning bare_child\nbank::spawning child\n";
    assert_eq!(selected(), format!("{callers}{parents}"));
    bank.replace("tests/forking.rs", "fn call(", "#[test]\nfn new() {}\n\nfn call(");
    assert_eq!(selected(), format!("{callers}bank::forking new\n{parents}"));
}

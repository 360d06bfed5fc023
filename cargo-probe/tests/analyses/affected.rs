//! Which tests a change selects.

use crate::bank;
use crate::common::{Outcome, Project};
use std::fs;

const FILTER: &str = "affected HEAD --nextest-filter";

/// Runs `command` twice: with counts from before `edit`, and from after its reverse.
fn both_ways(command: &str, edit: impl Fn(&Project)) -> [Outcome; 2] {
    let bank = bank::measured();
    edit(&bank);
    let before = bank.probe(command).succeeds();
    bank.commit();
    bank.git("revert --no-commit HEAD");
    [before, bank.probe(command).succeeds()]
}

fn replacing(path: &str, old: &str, new: &str) -> impl Fn(&Project) {
    move |bank| bank.replace(path, old, new)
}

#[track_caller]
fn assert_selects_all(why: &str, edit: impl Fn(&Project)) {
    for found in both_ways(FILTER, edit) {
        assert_eq!(found.says("every test is selected").says(why).stdout, "all()\n");
    }
}

#[test]
fn an_edit_to_a_body_selects_the_tests_of_that_function() {
    // The new lines move the function, so each version has it in another place.
    let edit = |bank: &Project| {
        bank.replace("src/lib.rs", "balance - amount", "balance.saturating_sub(amount)");
        bank.replace("src/lib.rs", "pub mod fees;", &format!("pub mod fees;{}", "\n".repeat(9)));
    };
    for found in both_ways("affected HEAD", edit) {
        assert_eq!(found.omits("note:").stdout, "bank tests::withdraws\nbank::api overdraws\n");
    }
}

#[test]
fn comments_and_layout_select_nothing() {
    let edit = |bank: &Project| {
        bank.replace("src/lib.rs", "// No limit applies.", "/* None\n does. */");
        bank.replace("src/lib.rs", "balance - amount", "balance\n        - amount");
        bank.replace("tests/api.rs", "// The namesake", "// A namesake");
    };
    for found in both_ways(FILTER, edit) {
        assert_eq!(found.omits("note:").stdout, "none()\n");
    }
}

#[test]
fn doc_tests_are_noted_when_they_or_what_they_ran_change() {
    for found in both_ways(FILTER, replacing("src/lib.rs", "(1, 2), 3", "(2, 2), 4")) {
        assert_eq!(found.says("cargo test --doc").stdout, "none()\n");
    }
    let edit = replacing("src/lib.rs", "balance + amount", "amount + balance");
    for found in both_ways("affected HEAD", edit) {
        let tests = found.says("cargo test --doc").stdout;
        assert_eq!(tests, "bank tests::deposits\nbank::api charges\n");
    }
}

#[test]
fn a_type_or_an_impl_in_a_body_selects_the_whole_package() {
    let wider = replacing("src/lib.rs", "Account(pub u32)", "Account(pub u64)");
    assert_selects_all("`Account` in src/lib.rs changed, and it is a type", wider);
    let inner = "impl Account {}\n    share.max(1)";
    assert_selects_all("holds `impl`", replacing("src/fees.rs", "share.max(1)", inner));
}

#[test]
fn a_manifest_or_a_deleted_or_moved_file_selects_everything() {
    assert_selects_all("Cargo.toml changed", replacing("Cargo.toml", "0.1.0", "0.2.0"));
    assert_selects_all("rates.csv", |bank| bank.write("../rates.csv", "1,2"));
    assert_selects_all("src/fees.rs", |bank| {
        fs::remove_file(bank.root.join("src/fees.rs")).unwrap()
    });
    assert_selects_all("src/fees.rs", |bank| bank.git("mv src/fees.rs src/costs.rs"));
}

#[test]
fn a_new_test_is_selected_by_its_name() {
    for (path, before, test) in [
        ("tests/api.rs", "fn charges", "bank::api new\n"),
        ("src/lib.rs", "fn deposits", "bank tests::new\n"),
    ] {
        let added = format!("fn new() {{}}\n#[test]\n{before}");
        let [new, gone] = both_ways("affected HEAD", replacing(path, before, &added));
        assert_eq!([new.omits("note:").stdout, gone.stdout], [test, ""]);
    }
}

#[test]
fn an_edited_test_selects_itself_and_those_that_start_their_own_program() {
    for found in both_ways("affected HEAD", replacing("tests/api.rs", "(1, 2)", "(1, 3)")) {
        assert_eq!(found.stdout, "bank::api overdraws\n");
    }
    let edit = replacing("tests/spawning.rs", "bank::in_own_program();", "panic!();");
    for found in both_ways("affected HEAD", edit) {
        assert_eq!(found.stdout, "bank::spawning helper\nbank::spawning restarts\n");
    }
}

#[test]
fn a_widened_list_has_the_tests_that_ran_no_probe() {
    let edit =
        replacing("tests/api.rs", "#[test]\nfn charges", "use bank::*;\n#[test]\nfn charges");
    for found in both_ways("affected HEAD", edit) {
        assert_eq!(found.stdout, "bank::api charges\nbank::api overdraws\nbank::api withdraws\n");
    }
}

#[test]
fn unattributed_code_selects_whatever_may_have_run_it() {
    for found in both_ways(FILTER, replacing("src/lib.rs", "51", "0")) {
        assert_eq!(found.says("ran unattributed").stdout, "binary_id(=bank::spawning)\n");
    }
    assert_selects_all("ran unattributed", replacing("src/lib.rs", "52", "0"));
}

#[test]
fn counts_from_neither_version_select_everything() {
    let bank = bank::measured();
    bank.replace("src/fees.rs", "/ 100", "/ 50");
    bank.commit();
    let why = "the counts are from another version of src/fees.rs";
    assert_eq!(bank.probe(FILTER).succeeds().says(why).stdout, "all()\n");
    bank.replace("src/fees.rs", "/ 50", "/ 25");
    assert_eq!(bank.probe(FILTER).succeeds().says(why).stdout, "all()\n");
}

#[test]
fn counts_that_lack_a_test_program_select_it() {
    let bank = bank::measured();
    bank.write("tests/new.rs", "#[test]\nfn new() { bank::fees::unused(1); }");
    bank.commit();
    bank.replace("src/fees.rs", "7,", "8,");
    assert_eq!(
        bank.probe(FILTER).succeeds().says("older than tests/new.rs").stdout,
        "binary_id(=bank::new)\n"
    );
}

#[test]
fn the_file_of_counts_is_not_itself_a_change() {
    let bank = bank::unmeasured();
    bank.write("../main.probe", &*bank::COUNTS);
    bank.replace("src/fees.rs", "/ 100", "/ 50");
    let found = bank.probe(&format!("{FILTER} --data ../main.probe")).succeeds();
    assert_eq!(found.stdout, "(binary_id(=bank::api) & (test(=charges)))\n");
}

#[test]
fn counts_from_a_filtered_run_select_the_tests_that_it_left_out() {
    let bank = bank::unmeasured();
    bank.probe("test --no-report --lib withdraws").succeeds();
    bank.replace("src/lib.rs", "balance + amount", "amount + balance");
    let found = bank.probe(FILTER).succeeds().says("from a filtered").says("cargo test --doc");
    let filter = "(binary_id(=bank) & (test(=tests::deposits))) | not (binary_id(=bank))\n";
    assert_eq!(found.stdout, filter);

    bank.write("target/probe/data/runs/whole.probe", &*bank::COUNTS);
    let found = bank.probe("affected HEAD").succeeds().omits("filtered");
    assert_eq!(found.stdout, "bank tests::deposits\nbank::api charges\n");
}

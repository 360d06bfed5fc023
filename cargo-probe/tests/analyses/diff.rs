//! `--diff`. The measured source is the new side, so each test commits an older one.

use crate::bank::{self, json, line_of, list};
use crate::common::{Lcov, Project};
use std::fs;

/// A checkout whose `HEAD` has `old` where the measured source has `new`.
fn edited(path: &str, old: &str, new: &str) -> Project {
    let bank = bank::measured();
    bank.replace(path, new, old);
    bank.commit();
    bank.git("revert --no-commit HEAD");
    bank.git("reset --quiet");
    bank
}

/// The lines that have a count, as `PATH:LINE`.
#[track_caller]
fn lines(bank: &Project, revision: &str) -> Vec<String> {
    let lcov =
        Lcov::parse(&bank.probe(&format!("report --lcov --diff {revision}")).succeeds().stdout);
    let files = lcov.0.iter();
    files.flat_map(|(path, lines)| lines.keys().map(move |line| format!("{path}:{line}"))).collect()
}

#[test]
fn a_change_counts_whether_it_is_unstaged_staged_or_committed() {
    let bank = edited("src/fees.rs", "/ 50", "/ 100");
    assert_eq!(lines(&bank, "HEAD"), ["src/fees.rs:2"]);
    bank.git("add --all");
    assert_eq!(lines(&bank, "HEAD"), ["src/fees.rs:2"]);
    bank.commit();
    assert_eq!(lines(&bank, "HEAD~"), ["src/fees.rs:2"]);
    assert_eq!(lines(&bank, "HEAD"), [""; 0]);
}

#[test]
fn an_untracked_file_counts_whole() {
    let bank = bank::measured();
    bank.git("rm --cached src/fees.rs");
    bank.git("commit --message=step");
    assert_eq!(lines(&bank, "HEAD"), [1, 2, 3, 6, 8].map(|line| format!("src/fees.rs:{line}")));
}

#[test]
fn a_renamed_file_counts_only_where_it_was_edited() {
    let bank = bank::measured();
    bank.git("mv src/fees.rs src/coûts.rs");
    bank.replace("src/coûts.rs", "max(1)", "max(2)");
    bank.commit();
    bank.git("revert --no-commit HEAD");
    assert_eq!(lines(&bank, "HEAD"), ["src/fees.rs:3"]);
}

#[test]
fn what_the_other_branch_has_gained_since_does_not_count() {
    let bank = bank::measured();
    bank.git("switch --create ahead");
    bank.replace("src/fees.rs", "/ 100", "/ 50");
    bank.commit();
    bank.git("switch main");
    assert_eq!(lines(&bank, "ahead"), [""; 0]);
}

#[test]
fn an_edit_inside_a_statement_counts_as_its_first_line_but_a_comment_does_not() {
    assert_eq!(lines(&edited("src/fees.rs", "8,", "7,"), "HEAD"), ["src/fees.rs:8"]);
    assert_eq!(lines(&edited("src/fees.rs", "Nobody", "Nothing"), "HEAD"), [""; 0]);
}

#[test]
fn gates_judge_only_the_changed_lines() {
    let gate = "report --diff HEAD --fail-under-lines 100";
    let covered = edited("src/fees.rs", "/ 50", "/ 100");
    covered.probe(gate).succeeds().prints("only the lines changed since HEAD");
    covered.probe("report --fail-under-lines 100").exits(1);
    edited("src/fees.rs", "max(\n", "min(\n").probe(gate).exits(1).says("0.0% (0/1)");

    let decision = edited("src/lib.rs", ">= LIMIT", "> LIMIT");
    decision.probe(gate).succeeds();
    decision.probe("report --diff HEAD --fail-under-mcdc 51").exits(1).says("50.0% (1/2)");
    let report = json(&decision, "--diff HEAD");
    let line = line_of(&decision, "src/lib.rs", "> LIMIT");
    assert_eq!(report["changed_since"], "HEAD");
    assert_eq!(list(&report["files"][0]["lines"]).len(), 1);
    assert_eq!(report["files"][0]["lines"][0]["line"], line);
    assert_eq!(list(&report["tests"]).len(), 2);
}

#[test]
fn an_empty_diff_passes_every_gate() {
    let gates =
        ["lines", "functions", "branches", "mcdc"].map(|it| format!("--fail-under-{it}=100"));
    let command = format!("report --diff HEAD {}", gates.join(" "));
    bank::measured().probe(&command).succeeds().prints("no measured line changed since HEAD");
}

#[test]
fn a_bad_revision_is_refused_before_anything_is_built() {
    let bank = bank::measured();
    for command in ["test --diff nowhere", "report --diff nowhere", "affected nowhere"] {
        bank.probe(command).exits(1).says("no revision `nowhere`").omits("Compiling");
    }
    fs::remove_dir_all(bank.top.join(".git")).unwrap();
    bank.probe("report --diff HEAD").exits(1).says("not in a git repository");
}

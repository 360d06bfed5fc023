//! Exit codes and the gate.

use super::emit;
use super::samples::{mutation, with_verdicts};
use cargo_probe::report::mutants::Doubt;
use cargo_probe::report::mutants::Verdict::{self, *};
use cargo_probe::report::{LOST, Report, Unchanged};

/// The exit code and the error, with `--fail-under-mutants least`.
fn gated(report: &Report, least: &str) -> (i32, String) {
    let emitted = emit(report, &["--fail-under-mutants", least]);
    (emitted.code, emitted.stderr)
}

fn failure(words: &str) -> (i32, String) {
    (2, format!("error: {words}\n"))
}

#[test]
fn the_codes_are_those_of_cargo_mutants() {
    let cases: [(&[Verdict], i32); 9] = [
        (&[], 0),
        (&[Caught(0), Unbuilt], 0),
        (&[Caught(0), Survived], 2),
        (&[Caught(0), Unreached], 2),
        (&[Caught(0), Undecided(Doubt::InBuild)], 2),
        (&[Caught(0), Pending], 2),
        (&[Caught(0), TimedOut(0)], 3),
        (&[Survived, TimedOut(0)], 3),
        (&[Pending, TimedOut(0)], 2),
    ];
    for (verdicts, code) in cases {
        assert_eq!(emit(&with_verdicts(verdicts.to_vec()), &[]).code, code, "{verdicts:?}");
    }
}

#[test]
fn with_a_gate_only_the_score_decides() {
    let report = with_verdicts([Caught(0), TimedOut(0), Survived, Unbuilt]);
    assert_eq!(gated(&report, "66.6"), (0, String::new()));
    let words = "the mutation score is 66.666% (2/3), below --fail-under-mutants 66.7";
    assert_eq!(gated(&report, "66.7"), failure(words));
}

#[test]
fn no_gate_passes_by_accident() {
    let unmet = |why: &str| failure(&format!("{why}, so --fail-under-mutants 0 is not met"));
    assert_eq!(gated(&with_verdicts([Caught(0), Pending]), "0"), unmet("1 mutant did not run"));
    assert_eq!(gated(&with_verdicts([]), "0"), unmet("no mutant was built"));
    let mut report = with_verdicts([Caught(0)]);
    report.unchanged.push(Unchanged { path: "a.rs".into(), reason: LOST.into() });
    assert_eq!(gated(&report, "0"), unmet("the counts of a.rs were lost"));
}

#[test]
fn a_change_or_a_shard_may_have_no_mutants_but_not_only_unbuilt_ones() {
    for (verdicts, code) in [(vec![], 0), (vec![Unbuilt], 2)] {
        let mut changed = with_verdicts(verdicts);
        let mut shard = changed.clone();
        changed.changed_since = Some("main".into());
        mutation(&mut shard).shard = Some((1, 2));
        assert_eq!([gated(&changed, "100").0, gated(&shard, "100").0], [code; 2]);
    }
}

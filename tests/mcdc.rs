//! MC/DC with known answers.

use probe_core::{UnmeasuredReason, probe};
use probe_tools::CoverageTracker;
use probe_tools::coverage::DecisionCoverage;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// The decisions of the function with this name.
fn decisions(coverage: &CoverageTracker, function: &str) -> Vec<DecisionCoverage> {
    let report = coverage.report();
    let file = report.file(file!()).unwrap();
    let function = file.functions.iter().find(|own| own.name.ends_with(function)).unwrap();
    file.within(function.section).decisions
}

/// The paths that were taken, as `TF-=F×2`, sorted.
fn taken(decision: &DecisionCoverage) -> Vec<String> {
    let letter = |value: Option<bool>| value.map_or('-', |value| if value { 'T' } else { 'F' });
    let paths = decision.paths.iter().filter(|(_, count)| *count > 0).map(|(path, count)| {
        let values: String =
            (0..decision.conditions.len()).map(|at| letter(path.value(at))).collect();
        format!("{values}={}×{count}", letter(Some(path.result())))
    });
    let mut paths: Vec<String> = paths.collect();
    paths.sort();
    paths
}

#[probe]
fn may_enter(member: bool, guest: bool, banned: bool) -> bool {
    (member || guest) && !banned
}

#[test]
fn each_unshown_condition_names_the_tests_that_it_needs() {
    let coverage = CoverageTracker::for_test();
    let needed = || {
        let tests = decisions(&coverage, "may_enter")[0].needed_tests().into_iter();
        tests.map(|tests| tests.iter().map(ToString::to_string).collect()).collect::<Vec<Vec<_>>>()
    };
    may_enter(true, false, false);
    assert_eq!(needed(), [vec!["F F -"], vec!["F T T", "F F -"], vec!["T - F"]]);
    may_enter(false, false, false);
    assert_eq!(needed(), [vec![], vec!["F T T"], vec!["T - F"]]);
    assert!(coverage.report().annotated_source().contains("^^^^^ MC/DC needs (F T T)\n"));

    may_enter(false, true, true);
    assert_eq!(decisions(&coverage, "may_enter")[0].shown(), [true, false, false]);
    may_enter(false, true, false);
    assert_eq!(decisions(&coverage, "may_enter")[0].shown(), [true; 3]);
}

#[probe]
fn recursive(n: u32) -> bool {
    (n == 0 || recursive(n - 1)) && Some(n).is_some_and(|n| (n == 9 || n < 2) && n != 7)
}

#[test]
fn recursion_and_nested_decisions_keep_their_own_paths() {
    let coverage = CoverageTracker::for_test();
    recursive(3);
    let found = decisions(&coverage, "recursive");
    assert_eq!(taken(&found[0]), ["FF-=F×1", "FTF=F×1", "FTT=T×1", "T-T=T×1"]);
    assert_eq!(taken(&found[1]), ["FF-=F×1", "FTT=T×2"]);
}

#[probe]
fn chained(value: Option<u8>, lenient: bool) -> u8 {
    if let Some(n) = value
        && (lenient || n > 1)
        && let Some(less) = n.checked_sub(1)
    {
        return less;
    }
    match (value.unwrap_or(0), 5) {
        (n, _) | (_, n) if (n == 1 || n == 5) && n > 1 => n,
        _ => 0,
    }
}

#[test]
fn let_chains_and_guards_that_run_twice_have_exact_paths() {
    let coverage = CoverageTracker::for_test();
    for (value, lenient) in [(None, true), (Some(0), true), (Some(1), false), (Some(2), false)] {
        chained(value, lenient);
    }
    let found = decisions(&coverage, "chained");
    assert_eq!(taken(&found[0]), ["F---=F×1", "TFF-=F×1", "TFTT=T×1", "TT-F=F×1"]);
    assert_eq!(taken(&found[1]), ["FF-=F×2", "FTT=T×3", "T-F=F×1"]);
}

async fn later(value: bool) -> bool {
    let mut has_waited = false;
    let wait = |_: &mut Context| {
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(value) } else { Poll::Pending }
    };
    std::future::poll_fn(wait).await
}

#[probe]
async fn awaiting(a: bool, b: bool, c: bool) -> bool {
    (a || later(b).await) && later(c).await
}

#[test]
fn interleaved_futures_keep_their_paths_and_a_cancelled_one_has_none() {
    let coverage = CoverageTracker::for_test();
    let mut context = Context::from_waker(Waker::noop());
    let (mut first, mut second) =
        (pin!(awaiting(true, false, false)), pin!(awaiting(false, true, true)));
    assert!(pin!(awaiting(true, true, true)).poll(&mut context).is_pending());
    assert!(first.as_mut().poll(&mut context).is_pending());
    assert!(second.as_mut().poll(&mut context).is_pending());
    assert!(second.as_mut().poll(&mut context).is_pending());
    assert_eq!(first.poll(&mut context), Poll::Ready(false));
    assert_eq!(second.poll(&mut context), Poll::Ready(true));
    assert_eq!(taken(&decisions(&coverage, "awaiting")[0]), ["FTT=T×1", "T-F=F×1"]);
}

#[rustfmt::skip]
#[probe]
fn large(c: [bool; 17]) -> [bool; 2] {
    let sixteen = (c[0] || c[1]) && (c[2] || c[3]) && (c[4] || c[5]) && (c[6] || c[7])
        && (c[8] || c[9]) && (c[10] || c[11]) && (c[12] || c[13]) && (c[14] || c[15]);
    let seventeen = c[0] && c[1] && c[2] && c[3] && c[4] && c[5] && c[6] && c[7] && c[8]
        && c[9] && c[10] && c[11] && c[12] && c[13] && c[14] && c[15] && c[16];
    [sixteen, seventeen]
}

#[test]
fn sixteen_conditions_are_measured_and_seventeen_are_listed() {
    let coverage = CoverageTracker::for_test();
    large([true; 17]);
    let [sixteen] = &decisions(&coverage, "large")[..] else { panic!("one decision is measured") };
    assert_eq!(taken(sixteen), ["T-T-T-T-T-T-T-T-=T×1"]);
    let listed: Vec<_> =
        coverage.report().unmeasured().map(|code| (code.function, code.reason)).collect();
    assert_eq!(listed, [("mcdc::large", UnmeasuredReason::LargeDecision)]);
}

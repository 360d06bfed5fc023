//! Counts and coverage add up to the same, in any order and any grouping.

use fastrand::Rng;
use probe_core::{Counts, Decision, Scope, probe};
use probe_tools::{CoverageReport, CoverageTracker};

#[probe]
fn classify(n: u32) -> Option<u32> {
    if n > 90 || n % 2 == 1 && n < 20 {
        return None;
    }
    match n % 4 {
        0 if n > 40 => halve(n),
        1 => classify(n + 1)?.checked_sub(30),
        _ => Some(n),
    }
}

#[probe]
fn halve(mut n: u32) -> Option<u32> {
    while n > 9 {
        n /= 2;
    }
    Some(n)
}

fn counts_of(inputs: &[u32]) -> Counts {
    let scope = Scope::current_thread();
    inputs.iter().for_each(|&n| _ = classify(n));
    scope.counts()
}

/// The counts of one run, and those of its parts in a random order. Some parts are empty.
fn whole_and_parts(random: &mut Rng) -> (Counts, Vec<Counts>) {
    let part = |_| Vec::from_iter((0..random.usize(..4)).map(|_| random.u32(..100)));
    let mut inputs: Vec<_> = (0..8).map(part).collect();
    inputs[0].push(0);
    let whole = counts_of(&inputs.concat());
    random.shuffle(&mut inputs);
    (whole, inputs.iter().map(|part| counts_of(part)).collect())
}

fn numbers(counts: &Counts) -> Vec<u64> {
    let paths = probe_core::decisions().into_iter().flat_map(|decision| counts.paths(decision));
    counts.iter().map(|(_, count)| count).chain(paths).collect()
}

#[test]
fn counts_merge_in_any_grouping_and_since_undoes_it() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let (whole, mut parts) = whole_and_parts(&mut random);
        assert!(numbers(&whole).iter().any(|&count| count > 0));
        let rest = parts[1..].iter().fold(whole.clone(), Counts::since);
        assert_eq!(numbers(&rest), numbers(&parts[0]), "seed {seed}");
        while parts.len() > 1 {
            let part = parts.swap_remove(random.usize(..parts.len()));
            random.choice(&mut parts).unwrap().merge(&part);
        }
        assert_eq!(numbers(&parts[0]), numbers(&whole), "seed {seed}");
    }
}

#[test]
fn a_report_of_shuffled_parts_is_that_of_the_whole() {
    let report = |parts: &[Counts], random: &mut Rng| {
        let (mut sites, mut paths) = (Vec::new(), Vec::new());
        for counts in parts {
            sites.extend(counts.iter().map(|(probe, count)| (probe.site(), count)));
            let taken = |decision: Decision| (decision.site(), counts.paths(decision));
            paths.extend(probe_core::decisions().into_iter().map(taken));
        }
        random.shuffle(&mut sites);
        random.shuffle(&mut paths);
        CoverageReport::from_sites(sites, []).with_decisions(paths)
    };
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let (whole, parts) = whole_and_parts(&mut random);
        let expected = report(&[whole], &mut random);
        assert!(expected.lines().covered() > 0 && expected.mcdc().total() > 0);
        assert_eq!(report(&parts, &mut random), expected, "seed {seed}");
    }
}

#[test]
fn reports_merge_in_any_grouping() {
    let report_of = |inputs: &[u32]| {
        let coverage = CoverageTracker::for_test();
        inputs.iter().for_each(|&n| _ = classify(n));
        // Other tests insert probes meanwhile.
        let mut report = coverage.snapshot();
        report.retain_lines(|path, _| path == file!());
        report
    };
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let inputs = Vec::from_iter((0..12).map(|_| random.u32(..100)));
        let mut parts = Vec::from_iter(inputs.chunks(2).map(report_of));
        parts.push(CoverageReport::default());
        while parts.len() > 1 {
            let part = parts.swap_remove(random.usize(..parts.len()));
            random.choice(&mut parts).unwrap().merge(&part);
        }
        assert!(parts[0].lines().covered() > 0 && parts[0].mcdc().total() > 0);
        assert_eq!(parts[0], report_of(&inputs), "seed {seed}");
    }
}

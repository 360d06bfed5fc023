//! Gives each chosen mutant its verdict.

use super::journal::Journal;
use super::judge::{Allowance, Judge};
use super::progress::Progress;
use super::suite::Suite;
use super::{announce, signals};
use crate::cli::Mutants;
use crate::data::mutants::{Candidates, Facts};
use crate::report::Runner;
use crate::report::mutants::{Doubt, Mutant, Verdict};
use crate::status;
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};

/// Judges `mutants`, which are pending.
pub fn hold(
    mut mutants: Vec<&mut Mutant>,
    candidates: &Candidates,
    suite: &mut Suite,
    journal: Journal,
    options: &Mutants,
) -> Result<()> {
    let Candidates { report, facts, steps } = candidates;
    let indices =
        HashMap::<_, _>::from_iter(suite.tests.iter().map(|test| test.runner.clone()).zip(0..));
    let unclaimed = steps
        .iter()
        .filter(|(runner, _)| !indices.contains_key(runner))
        .map(|it| it.1)
        .sum::<u64>();
    let steps = suite.tests.iter().map(|test| unclaimed + steps.get(&test.runner).unwrap_or(&0));
    let allowance = Allowance::new(&options.limits, suite.jobs, steps.collect());

    status::note(
        "mutated code runs with your rights, and can change or delete whatever the tests can",
    );
    for mutant in &mut mutants {
        mutant.tests = tests_of(&facts[&mutant.id], &indices, suite.tests.len());
    }
    let known = mutants.iter().filter(|mutant| journal.known.contains_key(&mutant.id)).count();
    if known > 0 {
        status::step(
            "Resuming",
            format_args!("after {}; --restart would forget that", status::counted(known, "mutant")),
        );
    }
    let waiting = mutants.iter().filter(|mutant| !journal.known.contains_key(&mutant.id));
    let needed =
        BTreeSet::from_iter(waiting.flat_map(|mutant| &mutant.tests).map(|&test| test as usize));
    suite.rehearse(&Vec::from_iter(needed), |suite, test| allowance.terms(suite, &[test], None))?;

    status::step(
        "Testing",
        format_args!("{}, {} at a time", status::counted(mutants.len(), "mutant"), suite.jobs),
    );
    let (judge, progress) =
        (Judge::new(suite, &allowance), Progress::new("Testing", mutants.len()));
    let verdicts = suite.share(&mutants, |mutant, job| {
        let (verdict, output) = match journal.known.get(&mutant.id) {
            Some(&verdict) => (verdict, String::new()),
            None => {
                let judged = verdict_of(mutant, &facts[&mutant.id], &judge, job)?;
                // Ctrl-C may have reached a test that was just starting.
                signals::check()?;
                journal.note(&mutant.id, judged.0)?;
                judged
            }
        };
        announce(report, &Mutant { verdict, ..Mutant::clone(mutant) }, &output, options, &progress);
        progress.advance();
        Ok(verdict)
    })?;
    drop(progress);

    let catchers = BTreeSet::from_iter(verdicts.iter().filter_map(|verdict| match verdict {
        Verdict::Caught(test) | Verdict::TimedOut(test) => Some(*test as usize),
        _ => None,
    }));
    let confirmed =
        suite.confirm(&Vec::from_iter(catchers), |test| allowance.terms(suite, &[test], None));
    signals::check()?;
    journal.close()?;
    confirmed?;
    mutants.into_iter().zip(verdicts).for_each(|(mutant, verdict)| mutant.verdict = verdict);
    Ok(())
}

/// What no known test has reached, any test may have.
fn tests_of(facts: &Facts, indices: &HashMap<Runner, u32>, count: usize) -> Vec<u32> {
    let known: Option<BTreeSet<u32>> =
        facts.reached_by.iter().map(|it| indices.get(it).copied()).collect();
    known.map_or_else(|| (0..count as u32).collect(), Vec::from_iter)
}

/// Also returns what the test that caught it has printed.
fn verdict_of(
    mutant: &Mutant,
    facts: &Facts,
    judge: &Judge,
    job: usize,
) -> Result<(Verdict, String)> {
    for &key in &facts.keys {
        if let Some(caught) = judge.try_key(key, &mutant.tests, job)? {
            return Ok(caught);
        }
    }
    let verdict = match mutant.tests[..] {
        _ if facts.is_in_build => Verdict::Undecided(Doubt::InBuild),
        [] => Verdict::Unreached,
        _ => Verdict::Survived,
    };
    Ok((verdict, String::new()))
}

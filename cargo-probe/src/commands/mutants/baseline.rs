//! Makes sure that the tests pass without a mutant. One that can fail by itself would seem to catch some.

use super::cage::{Ending, Outcome, Terms};
use super::progress::Progress;
use super::suite::Suite;
use crate::status;
use anyhow::{Result, bail};
use std::fmt;

/// How often a test that has failed must pass alone, and may be tried in company, to be cleared.
const TRIES: usize = 5;

/// The tests cannot judge mutants.
#[derive(Debug)]
pub struct Unsound(String);

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsound {}

impl Suite {
    /// Runs each test once, while it records what it reaches.
    pub fn record(&mut self, terms: Terms) -> Result<()> {
        let all = Vec::from_iter(0..self.tests.len());
        let outcomes = self.run_each("Baseline", &all, |_| terms)?;
        for (test, outcome) in outcomes.iter().enumerate() {
            self.tests[test].duration = outcome.duration;
            if outcome.ending != Ending::Passed {
                self.investigate(test, outcome, terms, "fails without any mutant")?;
            }
        }
        Ok(())
    }

    /// Runs `tests` as they will run with mutants: under their limits, and beside themselves.
    pub fn rehearse(
        &mut self,
        tests: &[usize],
        terms: impl Fn(&Self, usize) -> Terms + Sync,
    ) -> Result<()> {
        let copies = self.jobs.min(2);
        let runs = Vec::from_iter(tests.iter().flat_map(|&test| vec![test; copies]));
        let outcomes = self.run_each("Rehearsing", &runs, |test| terms(self, test))?;
        for (&test, outcomes) in tests.iter().zip(outcomes.chunks(copies)) {
            let own = &mut self.tests[test].duration;
            *own = outcomes.iter().map(|outcome| outcome.duration).fold(*own, Ord::min);
            if let Some(failed) = outcomes.iter().find(|outcome| outcome.ending != Ending::Passed) {
                let fault = "passed once without any mutant and then failed, so it is flaky, or needs a higher --memory-limit";
                self.investigate(test, failed, terms(self, test), fault)?;
            }
        }
        Ok(())
    }

    /// Runs the `tests` that have caught mutants once more, because a mutant may have damaged their files.
    pub fn confirm(&self, tests: &[usize], terms: impl Fn(usize) -> Terms + Sync) -> Result<()> {
        for (&test, outcome) in tests.iter().zip(self.run_each("Confirming", tests, terms)?) {
            if outcome.ending != Ending::Passed {
                let fault = "now fails without any mutant, so it is flaky, or a mutant has damaged what it needs";
                bail!(self.unsound(test, &outcome, fault));
            }
        }
        Ok(())
    }

    fn run_each(
        &self,
        verb: &str,
        tests: &[usize],
        terms: impl Fn(usize) -> Terms + Sync,
    ) -> Result<Vec<Outcome>> {
        let progress = Progress::new(verb, tests.len());
        self.share(tests, |&test, job| {
            let mut outcome = self.run(&[test], terms(test), job)?;
            if outcome.ending == Ending::Passed {
                outcome.output = String::new();
            }
            progress.advance();
            Ok(outcome)
        })
    }

    /// Fails, unless `test` has `failed` only because other processes ran beside it.
    fn investigate(
        &mut self,
        test: usize,
        failed: &Outcome,
        terms: Terms,
        fault: &str,
    ) -> Result<()> {
        let flaky = "fails only at times without any mutant, so it is flaky; if it cannot run beside other tests, give --jobs 1";
        for passes in 0..TRIES {
            let alone = self.run(&[test], terms, 0)?;
            if alone.ending != Ending::Passed {
                bail!(self.unsound(test, &alone, if passes == 0 { fault } else { flaky }));
            }
        }
        for _ in (0..TRIES).filter(|_| self.jobs > 1) {
            let endings =
                self.share(&[test; 2], |&test, job| Ok(self.run(&[test], terms, job)?.ending))?;
            if endings != [Ending::Passed; 2] {
                let own = &mut self.tests[test];
                status::note(format_args!(
                    "the test `{}` fails beside others, so it runs alone",
                    own.runner
                ));
                own.must_be_alone = true;
                return Ok(());
            }
        }
        bail!(self.unsound(test, failed, flaky))
    }

    fn unsound(&self, test: usize, outcome: &Outcome, fault: &str) -> Unsound {
        let ending = match outcome.ending {
            Ending::Failed(code) => format!("It ended with status {code}"),
            _ => "It ran out of time or of steps, which --timeout replaces".to_owned(),
        };
        let (name, output) = (&self.tests[test].runner, outcome.output.trim());
        Unsound(format!(
            "the test `{name}` {fault}. {ending}:\n\n{output}\n\nEach test runs in a process of its own here. `-- --skip NAME` leaves one out."
        ))
    }
}

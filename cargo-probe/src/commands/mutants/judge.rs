//! Judges a mutant by the tests that reach it.

use super::cage::{Ending, Pick, Terms, physical_memory};
use super::suite::Suite;
use crate::cli::Limits;
use crate::report::mutants::Verdict;
use anyhow::Result;
use std::time::Duration;

/// A test may take this many times as long as it did without a mutant, and this much more.
const TIME: (u32, Duration) = (10, Duration::from_secs(3));
/// The same for the steps of each of its threads.
const STEPS: (u64, u64) = (100, 20_000_000);
/// The least and the most memory that a process gets, by its share of the machine's.
const MEMORY: (u64, u64) = (1 << 30, 4 << 30);

/// What a test is taken to cost at least, in a process that is running already.
const LEAST_COST: Duration = Duration::from_micros(100);
/// A command line's length is limited.
const MOST_IN_A_PROCESS: usize = 200;

/// What each test may use.
pub struct Allowance {
    /// By test, those of the baseline.
    steps: Vec<u64>,
    time: Option<Duration>,
    memory: u64,
}

impl Allowance {
    pub fn new(limits: &Limits, jobs: usize, steps: Vec<u64>) -> Self {
        let share = (physical_memory() / jobs as u64).clamp(MEMORY.0, MEMORY.1);
        Self {
            steps,
            time: limits.timeout,
            memory: limits.memory_limit.map_or(share, |it| it as u64),
        }
    }

    /// For one process that runs `tests` with the mutant of `key`, or without any.
    pub fn terms(&self, suite: &Suite, tests: &[usize], key: Option<u64>) -> Terms {
        let usual: Duration = tests.iter().map(|&test| suite.tests[test].duration).sum();
        let steps = tests.iter().map(|&test| self.steps[test]).max().unwrap_or(0);
        let (time, steps) = match self.time {
            Some(time) => (time.saturating_mul(tests.len() as u32), u64::MAX),
            None => {
                (usual * TIME.0 + TIME.1, steps.saturating_mul(STEPS.0).saturating_add(STEPS.1))
            }
        };
        Terms {
            pick: Some(Pick { key, steps }),
            time: Some(time),
            memory: Some(self.memory),
            ..Terms::default()
        }
    }
}

pub struct Judge<'a> {
    suite: &'a Suite,
    allowance: &'a Allowance,
    /// By program, the least that a process of it has taken.
    starts: Vec<Duration>,
}

impl<'a> Judge<'a> {
    pub fn new(suite: &'a Suite, allowance: &'a Allowance) -> Self {
        let mut starts = vec![Duration::MAX; suite.tests.last().map_or(0, |last| last.program + 1)];
        suite
            .tests
            .iter()
            .for_each(|test| starts[test.program] = starts[test.program].min(test.duration));
        Self { suite, allowance, starts }
    }

    /// Runs `tests`, fastest first, until one fails. Also returns what that one printed.
    ///
    /// Quick tests share a process, which saves most of a survivor's time. A failure counts only if
    /// the test fails again by itself, because it may be due to its neighbours or to another job.
    pub fn try_key(
        &self,
        key: u64,
        tests: &[u32],
        job: usize,
    ) -> Result<Option<(Verdict, String)>> {
        let mut rest = Vec::from_iter(tests.iter().map(|&test| test as usize));
        rest.sort_by_key(|&test| self.suite.tests[test].duration);
        let run = |tests: &[usize], is_exclusive| {
            let terms = self.allowance.terms(self.suite, tests, Some(key));
            self.suite.run(tests, Terms { is_exclusive, ..terms }, job)
        };
        let (mut spent, mut may_share) = (Duration::ZERO, true);
        while !rest.is_empty() {
            let batch = if may_share { self.next_batch(&rest, spent) } else { vec![rest[0]] };
            let mut outcome = run(&batch, false)?;
            spent += outcome.duration;
            if outcome.ending == Ending::Passed {
                rest.retain(|test| !batch.contains(test));
                continue;
            }
            may_share = false;
            let Some(suspect) = self.suite.last_begun(&batch, &outcome.output) else { continue };
            if outcome.ending != Ending::OutOfSteps {
                outcome = run(&[suspect], true)?;
            }
            match outcome.ending {
                Ending::Passed => rest.retain(|&test| test != suspect),
                Ending::Failed(_) => {
                    return Ok(Some((Verdict::Caught(suspect as u32), outcome.output)));
                }
                _ => return Ok(Some((Verdict::TimedOut(suspect as u32), outcome.output))),
            }
        }
        Ok(None)
    }

    /// The first of `tests`, and as many of its program as take no longer than was `spent` so far, or
    /// than it takes to start them.
    fn next_batch(&self, tests: &[usize], spent: Duration) -> Vec<usize> {
        let program = self.suite.tests[tests[0]].program;
        let (start, mut cost) = (self.starts[program], Duration::ZERO);
        let own = tests.iter().copied().filter(|&test| self.suite.tests[test].program == program);
        let fits = |&test: &usize| {
            cost += (self.suite.tests[test].duration - start).max(LEAST_COST);
            test == tests[0] || cost <= spent.max(start)
        };
        own.take_while(fits).take(MOST_IN_A_PROCESS).collect()
    }
}

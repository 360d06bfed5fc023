//! Who ran what, for `tests.js`. The names are in one script; pages have only indices into it.

use crate::render::printable;
use crate::report::{Attribution, Runner};
use probe_tools::coverage::FileCoverage;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// Each runner's name, and whether it is no known test.
pub fn names(tests: &Attribution) -> Vec<(String, bool)> {
    let entry = |runner: &Runner| {
        (printable(&runner.to_string()), matches!(runner, Runner::Unattributed { .. }))
    };
    tests.runners.iter().map(entry).collect()
}

/// The distinct sets of runners of one file's lines. Neighbouring lines mostly share one.
#[derive(Default)]
pub struct Sets<'a>(HashMap<&'a [u32], usize>);

impl<'a> Sets<'a> {
    pub fn index_of(&mut self, runners: &'a [u32]) -> Option<usize> {
        let next = self.0.len();
        (!runners.is_empty()).then(|| *self.0.entry(runners).or_insert(next))
    }

    /// As `0,1 2`, in the order of their indices.
    pub fn encode(&self) -> String {
        let mut sets = vec![String::new(); self.0.len()];
        for (runners, &index) in &self.0 {
            sets[index] = runners.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        }
        sets.join(" ")
    }
}

/// How many of the lines of a file or function each runner ran, as `RUNNER:LINES RUNNER:LINES`.
#[derive(Serialize)]
pub struct Shares(String);

impl Shares {
    pub fn of_file(tests: &Attribution, file: &FileCoverage) -> Self {
        Self::among(tests, file, |_| true)
    }

    /// Whoever ran only a neighbour on the same line has no share.
    pub fn of_function(tests: &Attribution, name: &str, code: &FileCoverage) -> Self {
        let own = tests.of_function(name);
        Self::among(tests, code, |runner| own.binary_search(runner).is_ok())
    }

    fn among(tests: &Attribution, code: &FileCoverage, is_wanted: impl Fn(&u32) -> bool) -> Self {
        let mut counts = BTreeMap::<u32, usize>::new();
        for line in code.lines.iter().filter(|line| line.count > 0) {
            for &runner in tests.of_line(code.path, line.number).iter().filter(|it| is_wanted(it)) {
                *counts.entry(runner).or_default() += 1;
            }
        }
        let pairs = counts.iter().map(|(runner, lines)| format!("{runner}:{lines}"));
        Self(pairs.collect::<Vec<_>>().join(" "))
    }
}

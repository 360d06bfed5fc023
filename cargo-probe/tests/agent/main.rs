//! `trace`, `profile`, `debug` and the filter's flags from the outside. Each workspace costs a build, so a
//! test checks several things.

#[path = "../common/mod.rs"]
mod common;

mod debug;
mod filters;
mod profile;
#[cfg(unix)]
mod signals;
mod trace;
mod values;

use common::Outcome;

const CALC: &str = include_str!("../fixtures/calc.txt");

/// The entries of one process's trace, with their indentation and without times and threads.
#[track_caller]
fn entries(run: &Outcome) -> Vec<String> {
    assert!(run.stdout.trim_start().starts_with("time"), "{}{}", run.stdout, run.stderr);
    run.stdout.lines().skip(1).map(|line| line.chars().skip(31).collect()).collect()
}

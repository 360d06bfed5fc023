//! `trace`, `profile`, `debug` and the filter's flags from the outside. Each workspace costs a build, so a
//! test checks several things.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod debug;
mod filters;
mod profile;
mod signals;
mod trace;
mod values;

use common::{Outcome, Project};
use std::fs::{self, File};
use std::path::Path;

const CALC: &str = include_str!("../fixtures/watched.txt");

/// A project whose build folder is shared, so that regex compiles once. The file is a lock that
/// keeps other tests from replacing its binaries.
fn sharing_a_build(fixture: &str) -> (Project, File) {
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("events");
    fs::create_dir_all(&shared).unwrap();
    let lock = File::create(shared.join("turn")).unwrap();
    fs4::FileExt::lock(&lock).unwrap();
    let project = Project::new(".", fixture);
    let folder = project.root.join("target/probe/events");
    fs::create_dir_all(&folder).unwrap();
    std::os::unix::fs::symlink(shared, folder.join("build")).unwrap();
    (project, lock)
}

/// The entries of one process's trace, with their indentation and without times and threads.
#[track_caller]
fn entries(run: &Outcome) -> Vec<String> {
    assert!(run.stdout.trim_start().starts_with("time"), "{}{}", run.stdout, run.stderr);
    run.stdout.lines().skip(1).map(|line| line.chars().skip(31).collect()).collect()
}

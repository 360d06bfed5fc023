//! A workspace below the root of a git repository. It is measured once, and each test gets a
//! checkout of its own with those counts.

use crate::common::Project;
use serde_json::Value;
use std::fs;
use std::sync::LazyLock;

const FIXTURE: &str = include_str!("../fixtures/bank.txt");

/// One parallel run of libtest.
pub static COUNTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let bank = unmeasured();
    bank.probe("test --no-report -- --test-threads=4").succeeds();
    bank.probe("save saved.probe").succeeds();
    fs::read(bank.root.join("saved.probe")).unwrap()
});

pub fn unmeasured() -> Project {
    let bank = Project::new("bank", FIXTURE);
    bank.git("init --initial-branch=main ..");
    bank.commit();
    bank
}

/// With [`COUNTS`] as its stored run.
pub fn measured() -> Project {
    let bank = unmeasured();
    bank.write("target/probe/data/runs/run.probe", &*COUNTS);
    bank
}

/// The number of the only line of `path` that holds `text`.
#[track_caller]
pub fn line_of(project: &Project, path: &str, text: &str) -> u32 {
    let source = project.read(path);
    let found = (1..).zip(source.lines()).filter(|(_, line)| line.contains(text));
    let [(number, _)] = found.collect::<Vec<_>>()[..] else { panic!("`{text}` is not unique") };
    number
}

/// The JSON report, without the one field that differs between checkouts.
#[track_caller]
pub fn json(project: &Project, flags: &str) -> Value {
    let text = project.probe(&format!("report --json {flags}")).succeeds().stdout;
    let mut report: Value = serde_json::from_str(&text).unwrap();
    report["root"].take();
    report
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

//! Mutants that loop, hang, crash, fork or eat memory, and runs that are interrupted.

use crate::common::Project;
use crate::{Mutant, package, verdicts};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::Duration;

/// Whether the process whose id is in the file `name` is still there.
fn is_running(project: &Project, name: &str) -> bool {
    std::fs::exists(format!("/proc/{}", project.read(name).trim())).unwrap()
}

#[test]
fn each_is_stopped_and_leaves_nothing_running() {
    let project = package(
        r#"//- src/lib.rs
pub fn stops() -> bool { true }
pub fn wakes() -> bool { true }
pub fn lives() -> bool { true }
pub fn is_modest() -> bool { true }
pub fn stays_single() -> bool { true }
//- tests/all.rs
use app::*;
#[test]
fn looping() { while !stops() {} }
#[test]
fn hanging() { if !wakes() { loop { std::thread::park() } } }
#[test]
fn crashing() { if !lives() { std::process::abort() } }
#[test]
fn eating() { if !is_modest() { std::hint::black_box(vec![1u8; 600 << 20]); } }
#[test]
fn forking() {
    let script = "sleep 1000 & echo $! > child; setsid sleep 1000 & echo $! > daemon; sleep 0.2";
    if !stays_single() { std::process::Command::new("sh").args(["-c", script]).status().unwrap(); }
}"#,
    );
    let outcome = project.probe("mutants --json --memory-limit 500M").exits(3);
    let statuses =
        Vec::from_iter(Mutant::all(&outcome).iter().map(|it| it.get("status").to_owned()));
    assert_eq!(statuses, ["Timeout", "Timeout", "Killed", "Killed", "Survived"]);
    assert!(!is_running(&project, "child") && !is_running(&project, "daemon"));

    let roomy = project.probe("mutants --json --lines 4 --memory-limit 2G --timeout 60").exits(2);
    assert_eq!(verdicts(&roomy), ["4 replace the body with `false`: Survived"]);
}

#[test]
fn ctrl_c_ends_the_tests_and_the_next_run_goes_on() {
    let project = package(
        r#"//- src/lib.rs
pub fn first() -> bool { true }
pub fn second() -> bool { true }
#[test]
fn slow() {
    if !first() {
        std::fs::create_dir("first-has-run").unwrap();
    }
    if !second() && !std::fs::exists("child").unwrap() {
        let script = "echo $$ > draft; mv draft child; exec sleep 1000";
        std::process::Command::new("sh").args(["-c", script]).status().unwrap();
    }
}"#,
    );
    project.git("init");
    project.commit();
    let words = "mutants --json -j1 --timeout 1000";
    let mut command = project.command(words);
    // SAFETY: `signal` is async-signal-safe. A shell's background job ignores SIGINT.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut run = command.process_group(0).stderr(Stdio::null()).spawn().unwrap();
    while !project.root.join("child").exists() {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    // SAFETY: it takes no pointers.
    assert_eq!(unsafe { libc::kill(-run.id().cast_signed(), libc::SIGINT) }, 0);
    assert_eq!(run.wait().unwrap().signal(), Some(libc::SIGINT));
    assert!(!is_running(&project, "child"));

    let journal = project.read("target/probe/mutants/journal");

    // The first mutant would fail if it ran again.
    let statuses = |outcome| {
        Vec::from_iter(Mutant::all(&outcome).iter().map(|it| it.get("status").to_owned()))
    };
    assert_eq!(
        statuses(project.probe(words).exits(2).says("Resuming after 1 mutant")),
        ["Survived"; 2]
    );
    assert_eq!(statuses(project.probe(words).exits(2).omits("Resuming")), ["Killed", "Survived"]);

    // Tests may read any tracked file.
    project.write("target/probe/mutants/journal", journal);
    project.write(".gitignore", "target\nchanged");
    project.probe(words).exits(2).omits("Resuming");
}

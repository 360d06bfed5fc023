#![cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]

use crate::common::{Outcome, Project};
use libc::{SIGINT, SIGTERM};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::time::Duration;

/// Once the server is up, sends SIGINT to the command's group, as a terminal does, or any other
/// signal to the server alone.
fn stopped(project: &Project, words: &str, number: i32) -> Outcome {
    let file = |name| File::create(project.top.join(name)).unwrap();
    let mut command = project.command(words);
    command.env("SERVER_HOME", &project.root);
    command.process_group(0).stdout(file("stdout")).stderr(file("stderr"));
    // SAFETY: `signal` is async-signal-safe. A shell's background job ignores SIGINT.
    unsafe {
        command.pre_exec(|| {
            libc::signal(SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command.spawn().unwrap();
    while !project.root.join("pid").exists() {
        assert!(child.try_wait().unwrap().is_none(), "{}", project.read("stderr"));
        std::thread::sleep(Duration::from_millis(10));
    }
    let server = project.read("pid").parse().unwrap();
    fs::remove_file(project.root.join("pid")).unwrap();
    let target = if number == SIGINT { -child.id().cast_signed() } else { server };
    // SAFETY: it takes no pointers.
    assert_eq!(unsafe { libc::kill(target, number) }, 0);
    let code = child.wait().unwrap().code();
    Outcome { code, stdout: project.read("stdout"), stderr: project.read("stderr") }
}

#[test]
fn a_server_that_is_stopped_leaves_results_and_dies_of_the_signal() {
    let project = Project::new(".", include_str!("../fixtures/server.txt"));
    let stop = |words, number| stopped(&project, words, number);
    let calls = "3  server::answer";
    stop("trace --report calls", SIGINT).exits(130).prints(calls);
    stop("profile --debug", SIGTERM).exits(143).prints("server::serve (1 open)");
    // Cargo dies at once here, and the test's program outlives it.
    stop("trace --report calls --tests", SIGINT).exits(130).prints(calls);
    // The signal is likely to find the thread inside the tool or the allocator.
    stop("trace --report calls busy", SIGINT).exits(130).prints("server::answer");
    stop("profile --debug busy", SIGINT).exits(130).prints("server::serve (1 open)");

    stop("trace own", SIGINT).succeeds().says("found 0 and 0").prints("<- server::main");
    project.probe("trace fork").succeeds().says("child's status 15").prints("<- server::main");

    project.probe("trace --leave-signals threads").succeeds().says("1 in all");
    stop("trace --leave-signals", SIGTERM).exits(143).says("there are no results from server");
}

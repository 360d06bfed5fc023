//! Runs that are forked, killed, starved or interrupted. No outcome here depends on timing.

use crate::common::{Lcov, Project};
use libc::{SIGINT, SIGKILL, SIGTERM};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::time::Instant;

fn project() -> Project {
    Project::new(".", include_str!("../fixtures/stressed.txt"))
}

/// The calls of the library's three functions.
fn calls(lcov: &Lcov) -> [u64; 3] {
    [1, 2, 3].map(|line| lcov.count("src/lib.rs", line))
}

/// `cargo probe` in a process group of its own, as a shell starts it.
struct Job {
    child: Child,
    /// A program that waits does so until this is dropped.
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Job {
    fn start(project: &Project, words: &str) -> Self {
        let mut command = project.command(words);
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // SAFETY: `signal` is async-signal-safe. A shell's background job ignores SIGINT.
        unsafe {
            command.pre_exec(|| {
                libc::signal(SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        Self {
            input: child.stdin.take(),
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }

    fn id(&self) -> i32 {
        self.child.id() as i32
    }

    /// Waits until the program has printed its process id.
    fn program(&mut self) -> i32 {
        let mut lines = self.output.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| line.rsplit(' ').next()?.parse().ok()).expect("the program starts")
    }

    /// The status and the rest of the output. It returns only when every child has ended too,
    /// since each holds the pipe.
    fn end(&mut self) -> (ExitStatus, String) {
        let rest = self.rest();
        (self.child.wait().unwrap(), rest)
    }

    fn rest(&mut self) -> String {
        std::io::read_to_string(&mut self.output).unwrap()
    }
}

fn send(process: i32, signal: i32) {
    // SAFETY: `kill` takes only numbers.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

#[test]
fn forks_of_a_busy_program_count_everything_once() {
    let project = project();
    for _ in 0..3 {
        project.probe("run forks").succeeds();
        assert_eq!(calls(&project.coverage()), [12 * 40, 1 + 40, 40]);
    }
}

#[test]
fn a_program_killed_at_any_moment_leaves_the_counts_up_to_then() {
    let project = project();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let mut job = Job::start(&project, "run --no-report rounds");
        let program = job.program();
        let seen = random.usize(..300);
        job.output.read_exact(&mut vec![0; seen]).unwrap();
        send(program, SIGKILL);
        let (status, rest) = job.end();
        assert_eq!(status.code(), Some(128 + SIGKILL));

        let finished = (seen + rest.len()) as u64;
        let [first, second, third] = calls(&project.coverage());
        let chain = [finished, third, second, first, finished + 1];
        assert!(chain.is_sorted(), "{chain:?}");
        project.probe("clean").succeeds();
    }
}

#[test]
fn after_the_command_is_killed_at_any_moment_the_next_has_right_counts() {
    let project = project();
    project.probe("run once").succeeds();
    let started = Instant::now();
    project.probe("run once").succeeds();
    let length = started.elapsed();

    let (mut random, mut known) = (fastrand::Rng::with_seed(2), 1);
    for round in 0..20 {
        let mut job = Job::start(&project, "run --no-report once");
        std::thread::sleep(length.mul_f64(random.f64()));
        send(if round % 2 == 0 { job.id() } else { -job.id() }, SIGKILL);
        let has_finished = job.rest().contains("done");
        // A compiler outlives its Cargo, and would write over the next build's files.
        send(-job.id(), SIGKILL);
        job.end();
        let [count, 0, 0] = calls(&project.coverage()) else { panic!("these never ran") };
        assert!((known + u64::from(has_finished)..=known + 1).contains(&count), "{known}, {count}");
        known = count;
    }
    project.probe("run --no-report once").succeeds();
    assert_eq!(calls(&project.coverage()), [known + 1, 0, 0]);
}

#[test]
fn a_signal_leaves_no_child_and_keeps_the_counts() {
    let project = project();
    for (words, signal, is_for_group, count) in [
        ("run wait", SIGINT, true, 1),
        ("test --test waits", SIGINT, true, 2),
        ("run wait", SIGTERM, false, 1),
        ("run wait", SIGKILL, false, 1),
    ] {
        let mut job = Job::start(&project, words);
        job.program();
        send(if is_for_group { -job.id() } else { job.id() }, signal);
        assert_eq!(job.end().0.signal(), Some(signal), "{words}");
        let report = project.probe("report --lcov").succeeds().says("was interrupted");
        assert_eq!(calls(&Lcov::parse(&report.stdout)), [count, 0, 0], "{words}");
    }

    let mut job = Job::start(&project, "run graceful");
    job.program();
    send(-job.id(), SIGINT);
    assert_eq!(job.end().0.code(), Some(3));
    assert_eq!(calls(&project.coverage()), [0, 1 + 1_000_000, 0]);
}

#[test]
fn a_program_that_cannot_record_runs_on_and_the_run_is_refused() {
    let project = project();
    let limits = ["limited-growth", "limited-fork", "limited-start", "limited-bare-start"];
    for mishap in limits.into_iter().chain(["no-folder", "file-for-folder"]) {
        let run = project.probe(&format!("run -q {mishap}")).exits(1).prints("done");
        run.says("lacks counts that a program could not record").omits("TOTAL");
        project.probe("report").exits(1).says("lacks counts");
    }
    project.probe("run once").succeeds();
    assert_eq!(calls(&project.coverage()), [1, 0, 0]);
}

#[test]
fn runs_that_overlap_keep_their_counts_apart() {
    let project = project();
    let mut earlier = Job::start(&project, "run --no-report leave linger");
    earlier.program();
    assert!(earlier.child.wait().unwrap().success());

    let mut running = Job::start(&project, "run wait");
    running.program();
    // What the earlier run left behind now starts a process that records, and one that cannot.
    earlier.input = None;
    assert_eq!(earlier.end().1, "done\n".repeat(3));

    let mut command = project.command("run --no-report once");
    let mut waiting = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(messages.any(|line| line.unwrap().contains("waiting for another run")));
    running.input = None;
    assert!(running.end().0.success() && waiting.wait().unwrap().success());
    assert_eq!(calls(&project.coverage()), [2, 0, 0]);
}

#[test]
fn a_process_that_keeps_forking_after_its_run_spoils_no_later_one() {
    let project = project();
    let mut earlier = Job::start(&project, "run --no-report leave multiply");
    earlier.program();
    assert!(earlier.child.wait().unwrap().success());
    for _ in 0..15 {
        let run = project.probe("run --lcov once").succeeds();
        assert_eq!(calls(&Lcov::parse(&run.stdout)), [1, 0, 0]);
    }
    earlier.input = None;
    assert_eq!(earlier.end().1, "done\n");
}

#[test]
fn a_programs_own_counts_go_on_in_its_forks() {
    let project = Project::new(".", include_str!("../fixtures/self_counting.txt"));
    let run = project.probe("run --offline --lcov").succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs"]);
}

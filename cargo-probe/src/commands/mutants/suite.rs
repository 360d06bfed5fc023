//! The tests, and how to run any of them in a process of their own.

use super::cage::{self, Ending, Outcome, Terms};
use super::launches::Launch;
use crate::imprint::{Imprint, Role};
use crate::report::Runner;
use crate::{files, source};
use anyhow::{Context, Result, ensure};
use probe_core::__private::recording::RUN_VARIABLE;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

/// What libtest prints when a test has failed.
const FAILED: &str = " ... FAILED\n";

pub struct Suite {
    programs: Vec<Program>,
    pub tests: Vec<Test>,
    pub jobs: usize,
    /// The seal of the baseline's run, in the folder of the recordings.
    seal: PathBuf,
    /// It holds a temporary folder for each job.
    scratch: PathBuf,
    /// A test that must be alone has it to itself.
    floor: RwLock<()>,
}

struct Program {
    launch: Launch,
    has_libtest: bool,
}

/// One of libtest's tests, or the whole of another program.
pub struct Test {
    pub runner: Runner,
    pub program: usize,
    /// How long its process took without a mutant.
    pub duration: Duration,
    pub must_be_alone: bool,
    /// An exclusive run of the test has it to itself.
    turn: RwLock<()>,
}

impl Suite {
    pub fn new(jobs: usize, seal: PathBuf, scratch: PathBuf) -> Self {
        Self {
            programs: Vec::new(),
            tests: Vec::new(),
            jobs,
            seal,
            scratch,
            floor: RwLock::new(()),
        }
    }

    /// Adds the tests that the launch's arguments choose. `root` is the workspace's.
    pub fn add_program(&mut self, mut launch: Launch, root: &Path) -> Result<()> {
        let path = launch.program.display().to_string();
        let contents =
            std::fs::read(&launch.program).with_context(|| format!("cannot read {path}"))?;
        let own = Imprint::all_in(&contents, root).into_iter().find(|it| it.role != Role::Library);
        let has_libtest = own.as_ref().is_some_and(|imprint| imprint.has_libtest);
        let binary = match own.map(|imprint| (imprint.role, imprint.inventory.crates)) {
            Some((Role::Tests(binary), _)) => binary,
            Some((_, crates)) => crates[0].root_file.clone(),
            None => source::display_path(root, &launch.program),
        };
        let mut names = BTreeSet::from(["main".to_owned()]);
        if has_libtest {
            names = self.list(&launch, &[])?;
            self.jobs = if launch.is_serial() { 1 } else { self.jobs };
            let takes_ignored =
                |word: &OsString| word == "--ignored" || word == "--include-ignored";
            if !launch.arguments.iter().any(takes_ignored) {
                names = &names - &self.list(&launch, &["--ignored"])?;
            }
            launch.arguments.retain(takes_ignored);
        }
        let tests = names.into_iter().map(|name| Runner::Test { binary: binary.clone(), name });
        self.add(Program { launch, has_libtest }, tests);
        Ok(())
    }

    /// The program records meanwhile, so that its mutants are known even if it has no tests.
    fn list(&self, launch: &Launch, flags: &[&str]) -> Result<BTreeSet<String>> {
        let (mut command, terms) =
            (launch.command(), Terms { keeps_all_output: true, ..Terms::default() });
        command.args(&launch.arguments).arg("--list").args(flags);
        let Outcome { ending, output, .. } = self.start(command, terms, 0)?;
        ensure!(
            ending == Ending::Passed,
            "{} cannot list its tests:\n{output}",
            launch.program.display()
        );
        Ok(output.lines().filter_map(|line| line.strip_suffix(": test")).map(Into::into).collect())
    }

    /// `launch` is that of `cargo test --doc`.
    pub fn add_doc_tests(&mut self, launch: Launch) {
        self.add(Program { launch, has_libtest: false }, [Runner::DocTests]);
    }

    fn add(&mut self, program: Program, tests: impl IntoIterator<Item = Runner>) {
        let (index, duration) = (self.programs.len(), Duration::ZERO);
        let test = |runner| Test {
            runner,
            program: index,
            duration,
            must_be_alone: false,
            turn: RwLock::new(()),
        };
        self.tests.extend(tests.into_iter().map(test));
        self.programs.push(program);
    }

    /// A value that changes when a test program is rebuilt, or other tests are chosen.
    pub fn state(&self) -> String {
        let program = |Program { launch, .. }: &Program| {
            (launch.runner.clone(), launch.arguments.clone(), files::stamp(&launch.program))
        };
        let tests = Vec::from_iter(self.tests.iter().map(|test| &test.runner));
        files::key((Vec::from_iter(self.programs.iter().map(program)), tests))
    }

    /// Runs `tests`, which are of one program, in one process. Several stop at the first failure.
    pub fn run(&self, tests: &[usize], mut terms: Terms, job: usize) -> Result<Outcome> {
        let first = &self.tests[tests[0]];
        let Program { launch, has_libtest } = &self.programs[first.program];
        let mut command = launch.command();
        command.args(&launch.arguments);
        if *has_libtest {
            let names = tests.iter().filter_map(|&test| self.name_of(test));
            command.args(["--exact", "--test-threads=1", "--color=never"]).args(names);
            terms.last_words = (tests.len() > 1).then_some(FAILED);
        }
        if let Runner::Test { binary, name } = &first.runner {
            // The runtime gives all that such a process counts to this one test, as under nextest.
            command.env("NEXTEST_BINARY_ID", binary).env("NEXTEST_TEST_NAME", name);
        }
        let is_alone = tests.iter().any(|&test| self.tests[test].must_be_alone);
        // Every job takes them in this order.
        let turns = BTreeSet::from_iter(tests)
            .into_iter()
            .map(|&test| (&self.tests[test].turn, terms.is_exclusive));
        let locks = [(&self.floor, is_alone)].into_iter().chain(turns);
        let _held =
            Vec::from_iter(locks.map(|(lock, is_own)| {
                (is_own.then(|| lock.write()), (!is_own).then(|| lock.read()))
            }));
        self.start(command, terms, job)
    }

    /// The last of `tests` that had begun when their process printed no more than `output`.
    pub fn last_begun(&self, tests: &[usize], output: &str) -> Option<usize> {
        let start = |test| output.rfind(&format!("test {} ", self.name_of(test)?));
        let begun = tests.iter().filter_map(|&test| Some((start(test)?, test))).max();
        begun.map(|(_, test)| test).or((tests.len() == 1).then_some(tests[0]))
    }

    fn name_of(&self, test: usize) -> Option<&str> {
        match &self.tests[test].runner {
            Runner::Test { name, .. } => Some(name),
            _ => None,
        }
    }

    fn start(&self, mut command: Command, terms: Terms, job: usize) -> Result<Outcome> {
        // Jobs run the same test at once, and a test that is killed leaves its files behind.
        let temporary = self.scratch.join(job.to_string());
        files::create_folder(&temporary)?;
        command.env("TMPDIR", &temporary).env(RUN_VARIABLE.to_str()?, &self.seal);
        let outcome = cage::run(command, terms, self.seal.parent().unwrap_or(&self.seal));
        let _ = files::remove(&temporary);
        outcome
    }

    /// Does `work` for each item, on as many threads as there are jobs, and tells it the job's number.
    /// The results are in the order of the items.
    pub fn share<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, usize) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let serve = |job| {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else { return };
                let result = work(item, job).inspect_err(|_| next.store(items.len(), Relaxed));
                done.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
            }
        };
        std::thread::scope(|threads| {
            (0..self.jobs).for_each(|job| drop(threads.spawn(move || serve(job))))
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }
}

//! One run of `mutants`, from the build to the baseline.

use super::cage::Terms;
use super::launches::{self, Launch};
use super::suite::Suite;
use super::tracked::TrackedFiles;
use super::verdicts::conclude;
use super::{LAST, signals};
use crate::build::{Build, Products};
use crate::cargo_args::CargoArgs;
use crate::cli::{Mutants, Reach};
use crate::commands::diagnosis::{self, CARGO_FAILED};
use crate::commands::runner::Runner;
use crate::data::mutants::Scope;
use crate::data::{Data, Store};
use crate::report::Report;
use crate::source::{Purpose, Treatment, Wanted};
use crate::workspace::Workspace;
use crate::{files, status};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::process::Stdio;
use tempfile::TempDir;

/// The flags that choose which programs `cargo test` runs.
const TARGET_FLAGS: &[&str] = &[
    "--all-targets",
    "--bench",
    "--benches",
    "--bin",
    "--bins",
    "--example",
    "--examples",
    "--lib",
    "--test",
    "--tests",
];

/// `None` if the build has failed, which has been explained. The caller holds the workspace's lock.
pub fn run(workspace: &Workspace, options: &Mutants, args: &CargoArgs) -> Result<Option<Report>> {
    ensure!(!args.has("--doc"), "to run the doc tests after the others, give --doc-tests");
    let mut args = args.clone();
    if args.only(TARGET_FLAGS).next().is_none() {
        args.add_switch("--tests");
    }
    let reach = Reach::members_only(options.stable_only);
    let mut wanted =
        Wanted { purpose: Purpose::Mutants { files: BTreeSet::new() }, ..workspace.wanted(false)? };
    let profile = Runner::Test.profile(&args);
    let build = Build::prepare(workspace, (&reach, None), &wanted.purpose, (&args, &profile))?;
    let inventory = build.survey(&wanted)?;
    let scope = Scope::new(&workspace.root, &inventory, &options.selection)?;
    let has_code =
        scope.files.iter().any(|path| inventory.files[path].treatment == Treatment::Probed);
    let (store, scratch) = (Store::of_mutants(workspace), scratch_folder()?);
    store.clear()?;
    if options.ids.is_empty() && !options.list {
        // If this run fails, `--no-run` must not report the one before.
        files::remove(&workspace.mutants().join(LAST))?;
    }
    if !has_code {
        return conclude(workspace, options, scope, Data::without_counts(inventory)?, None)
            .map(Some);
    }

    wanted.purpose = Purpose::Mutants { files: scope.files.clone() };
    build.give_orders(&wanted, &inventory)?;
    let products = Products::keep(workspace)?;
    let mut cargo_test = Runner::Test.run(Some(&build.environment), &args, false);
    cargo_test.stdout(Stdio::null());
    let Some(launches) =
        launches::gather(&mut cargo_test, &args, &scratch.path().join("launches"))?
    else {
        diagnosis::code_ran(Runner::Test, CARGO_FAILED, workspace, &build, &args)?;
        return Ok(None);
    };
    let inventory = if workspace.has_build_script() { build.survey(&wanted)? } else { inventory };

    signals::catch()?;
    let _tracked = TrackedFiles::watch(&workspace.root);
    #[cfg(unix)]
    let _orphans = super::orphans::Orphanage::open();
    let mut suite = Suite::new(jobs(&args)?, store.begin(inventory)?, scratch.path().to_owned());
    for mut launch in launches {
        if options.ids.is_empty() {
            launch.silence_panics();
        }
        suite.add_program(launch, &workspace.root)?;
    }
    if options.doc_tests {
        let mut only_docs = TARGET_FLAGS.iter().fold(args.clone(), |args, flag| args.without(flag));
        only_docs.add_switch("--doc");
        let command = Runner::Test.run(Some(&build.environment), &only_docs, false);
        suite.add_doc_tests(Launch::of(&command)?);
    }
    if !options.list {
        let tests = status::counted(suite.tests.len(), "test");
        status::step("Baseline", format_args!("of {tests}, each in a process of its own"));
        suite.record(Terms { time: options.limits.timeout, ..Terms::default() })?;
    }
    store.finish_run(None, false)?;
    conclude(workspace, options, scope, store.load(&[])?, Some((suite, &products))).map(Some)
}

/// Cargo's `--jobs`, of which a negative one counts back from the number of processors.
fn jobs(args: &CargoArgs) -> Result<usize> {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    let given = args.value("--jobs").or(args.value("-j")).filter(|value| *value != "default");
    let given = given.map(|value| value.to_string_lossy().parse::<isize>()).transpose();
    Ok(match given.context("--jobs needs a number")? {
        Some(count @ 1..) => count as usize,
        other => processors.saturating_add_signed(other.unwrap_or(0)).max(1),
    })
}

/// It holds the tests' variables.
fn scratch_folder() -> Result<TempDir> {
    // Cargo splits the path of a runner at spaces.
    let usual = std::env::temp_dir();
    let has_space = usual.to_string_lossy().contains(char::is_whitespace);
    files::private_folder(if has_space && cfg!(unix) { "/tmp".as_ref() } else { &usual })
}

//! One run of `mutants`, from the build to the file of results.

use super::cage::Terms;
use super::journal::Journal;
use super::launches::{self, Launch};
use super::orphans::Orphanage;
use super::suite::Suite;
use super::tracked::TrackedFiles;
use super::{LAST, signals, trial};
use crate::build::{Build, Products};
use crate::cargo_args::CargoArgs;
use crate::cli::{Mutants, Reach};
use crate::commands::diagnosis::{self, CARGO_FAILED};
use crate::commands::runner::Runner;
use crate::data::mutants::{self, Results, Scope};
use crate::data::{Data, Store};
use crate::report::Report;
use crate::report::mutants::{Mutant, Mutation, Verdict};
use crate::source::{Purpose, Treatment, Wanted};
use crate::workspace::Workspace;
use crate::{files, status};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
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
    let (resolved, reach) = (workspace.resolve(&args)?, Reach::members_only(options.stable_only));
    let mut wanted =
        Wanted { purpose: Purpose::Mutants { files: BTreeSet::new() }, ..workspace.wanted(false)? };
    let profile = Runner::Test.profile(&args);
    let build =
        Build::prepare(workspace, &resolved, (&reach, None), &wanted.purpose, (&args, &profile))?;
    let inventory = build.survey(&wanted)?;
    let scope = Scope::new(&workspace.root, &inventory, &options.selection)?;
    let has_code =
        scope.files.iter().any(|path| inventory.files[path].treatment == Treatment::Probed);
    let (store, scratch) = (Store::of_mutants(workspace), scratch_folder()?);
    store.clear()?;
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
        diagnosis::code_ran(Runner::Test, CARGO_FAILED, workspace, &resolved, &build, &args)?;
        return Ok(None);
    };
    let inventory = if workspace.has_build_script() { build.survey(&wanted)? } else { inventory };

    signals::catch()?;
    let (_tracked, _orphans) = (TrackedFiles::watch(&workspace.root), Orphanage::open());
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
        suite.add_doc_tests(Launch::of(&Runner::Test.run(
            Some(&build.environment),
            &only_docs,
            false,
        ))?);
    }
    if !options.list {
        status::step(
            "Baseline",
            format_args!(
                "of {}, each in a process of its own",
                status::counted(suite.tests.len(), "test")
            ),
        );
        suite.record(Terms { time: options.limits.timeout, ..Terms::default() })?;
    }
    store.finish_run(None, false)?;
    conclude(workspace, options, scope, store.load(&[])?, Some((suite, &products))).map(Some)
}

/// Judges the mutants of `baseline` that are chosen, and keeps the results.
fn conclude(
    workspace: &Workspace,
    options: &Mutants,
    scope: Scope,
    baseline: Data,
    built: Option<(Suite, &Products)>,
) -> Result<Report> {
    let in_build = workspace.used_by_the_build();
    let mut candidates =
        baseline.mutants(&workspace.root, &scope, &options.selection, &in_build)?;
    let mut all = candidates.report.mutation.take().unwrap_or_default().mutants;
    if !options.ids.is_empty() {
        let found = options.ids.iter().map(|id| Ok(mutants::find(&all, id)?.id.clone()));
        let found: BTreeSet<String> = found.collect::<Result<_>>()?;
        all.retain(|mutant| found.contains(&mutant.id));
    }
    let tests = built.iter().flat_map(|(suite, _)| &suite.tests).map(|test| test.runner.clone());
    let (has_doc_tests, shard) = (options.doc_tests, options.shard.map(|it| (it.index, it.count)));
    let mutation = Mutation { mutants: Vec::new(), tests: tests.collect(), has_doc_tests, shard };
    candidates.report.mutation = Some(mutation.clone());

    let is_own = |mutant: &Mutant| options.shard.is_none_or(|shard| shard.has(&mutant.id));
    let waiting =
        Vec::from_iter(all.iter_mut().filter(|it| it.verdict == Verdict::Pending && is_own(it)));
    if let Some((mut suite, products)) = built.filter(|_| !options.list && !waiting.is_empty()) {
        let (state, path) = (products.state()?, workspace.mutants().join("journal"));
        let identity = files::key((suite.state(), &state, &options.limits));
        // One mutant is asked for to see it run, and must not cost the progress of a whole run.
        let path = if options.ids.is_empty() { path } else { path.with_extension("chosen") };
        if options.restart || !options.ids.is_empty() {
            files::remove(&path)?;
        }
        let is_intact = || {
            let what = "another build has replaced a binary that the tests run; run this again";
            ensure!(products.state()? == state, what);
            Ok(())
        };
        status::note(
            "mutated code runs in your workspace with your rights, and can change or delete whatever the tests can",
        );
        trial::hold(
            waiting,
            &candidates,
            &mut suite,
            Journal::open(path, &identity)?,
            options,
            is_intact,
        )?;
    }

    let mut mutation = Mutation { mutants: all, ..mutation };
    if !options.list {
        let results = Results::new(baseline, scope, &mutation);
        let last = options.ids.is_empty().then(|| workspace.mutants().join(LAST));
        last.iter().chain(&options.save).try_for_each(|path| results.save(path))?;
    }
    mutation.mutants.retain(is_own);
    Ok(Report { mutation: Some(mutation), ..candidates.report })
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

/// Only its owner can read it, because it holds the tests' variables.
fn scratch_folder() -> Result<TempDir> {
    // Cargo splits the path of a runner at spaces.
    let usual =
        Some(std::env::temp_dir()).filter(|it| !it.to_string_lossy().contains(char::is_whitespace));
    let (parent, rights) = (usual.unwrap_or("/tmp".into()), std::fs::Permissions::from_mode(0o700));
    let made = tempfile::Builder::new().prefix("probe").permissions(rights).tempdir_in(&parent);
    made.with_context(|| format!("cannot create a folder in {}", parent.display()))
}

//! What each subcommand does.

mod agent;
mod archive;
#[cfg(unix)]
mod children;
mod debug;
mod diagnosis;
#[cfg(windows)]
mod job;
mod measure;
pub mod mutants;
mod profile;
mod programs;
mod queries;
mod runner;
mod show_env;
mod trace;

use crate::cargo_args::CargoArgs;
use crate::cli::{Clean, Command, List, Report, Reporting, Source};
use crate::data::{Data, Store};
use crate::report::LOST;
use crate::source::Treatment;
use crate::workspace::Workspace;
use crate::{build, data, files, runtime, source, status};
use anyhow::{Context, Result};
use runner::Runner;
use std::io::{ErrorKind, Write};

/// Runs `command`, and returns the code to exit with.
pub fn execute(command: Command, args: CargoArgs) -> Result<i32> {
    if let Command::Profile(options) = &command
        && let Some(data) = &options.data
    {
        return profile::compare_saved(data, options, &args);
    }
    // The editor says later where the workspace is.
    if let Command::Dap = command {
        return debug::dap::serve();
    }
    let workspace = Workspace::find(&args)?;
    match command {
        Command::Test(options) => measure::measure(Runner::Test, &workspace, &options, &args),
        Command::Nextest(options) => match args.value("--archive-file") {
            Some(file) => archive::run(&workspace, file.as_ref(), &options, &args),
            None => measure::measure(Runner::Nextest, &workspace, &options, &args),
        },
        Command::NextestArchive(options) => archive::make(&workspace, &options, &args),
        Command::Run(options) => measure::measure(Runner::Run, &workspace, &options, &args),
        Command::Build(options) => programs::build(&workspace, &options, &args),
        Command::Trace(options) => trace::trace(&workspace, &options, &args),
        Command::Profile(options) => profile::profile(&workspace, &options, args),
        Command::Debug(options) => debug::debug(&workspace, &options, &args),
        Command::Mutants(options) => mutants::mutants(&workspace, &options, &args),
        Command::Dap => unreachable!("it needs no workspace"),
        Command::ShowEnv(options) => show_env::show_env(&workspace, &options, &args),
        Command::Report(options) => report(&workspace, &options),
        Command::Who(options) => queries::who(&workspace, &options),
        Command::Affected(options) => queries::affected(&workspace, &options),
        Command::Save(options) => queries::save(&workspace, &options),
        Command::List(options) => list(&workspace, &options, &args),
        Command::Clean(options) => clean(&workspace, &options),
        Command::LldbScript => {
            print(&format!("{}\n", runtime::write_views(&workspace.folder)?.display()))
        }
    }
}

fn report(workspace: &Workspace, options: &Report) -> Result<i32> {
    let _lock = workspace.lock()?;
    let data = [&options.files[..], &options.source.data].concat();
    emit(workspace, &options.reporting, &Source { data, ..options.source.clone() })
}

/// The code is 1 if a gate was missed.
fn emit(workspace: &Workspace, options: &Reporting, source: &Source) -> Result<i32> {
    let data = load(workspace, source)?;
    let mut report = data.report(&workspace.root, &options.selection)?;
    if options.output.is_for_review() {
        data.add_context(&mut report, &options.selection, options.output.baseline())?;
    }
    Ok(if options.output.emit(&report, &workspace.folder)? { 0 } else { 1 })
}

/// The sum of what `source` names, or else of the stored runs. The caller holds the workspace's lock.
fn load(workspace: &Workspace, source: &Source) -> Result<Data> {
    let Source { data: shards, dump: dumps, program } = source;
    if shards.is_empty() && dumps.is_empty() {
        refresh_shell(workspace)?;
    }
    let mut data = if shards.is_empty() && !dumps.is_empty() {
        Data::default()
    } else {
        Store::of(workspace).load(shards)?
    };
    dumps.iter().try_for_each(|dump| data.add_dumps(workspace, dump, program.as_deref()))?;
    Ok(data)
}

/// The source may have changed in any way since `show-env` surveyed it.
fn refresh_shell(workspace: &Workspace) -> Result<()> {
    let store = Store::of(workspace);
    let Some(old) = store.shell_inventory()? else { return Ok(()) };
    let selected = old.crates.iter().filter(|own| own.is_selected).map(|own| own.package.clone());
    // The build scripts that are measured make themselves known when they run.
    let mut targets = workspace.targets(&selected.collect(), false);
    let too_new = format!("{LOST}, because its target is newer than `show-env`");
    for target in &mut targets {
        let root = source::display_path(&workspace.root, &target.root_file);
        let treatment = old.files.get(&root).map(|file| &file.treatment);
        target.is_test_code &= !(target.is_example() && treatment == Some(&Treatment::Probed));
        if !old.crates.iter().any(|own| own.root_file == root)
            || matches!(treatment, Some(Treatment::Unchanged(why)) if *why == too_new)
        {
            target.unchanged_because.get_or_insert_with(|| too_new.clone());
        }
    }
    let survey = source::survey(&workspace.root, &targets, &workspace.wanted(old.include_tests)?)?;
    store.open_shell(survey.inventory).map(drop)
}

fn list(workspace: &Workspace, options: &List, args: &CargoArgs) -> Result<i32> {
    let targets =
        workspace.targets(&workspace.resolve(args)?.selected, options.include_build_script);
    let wanted = workspace.wanted(options.include_tests)?;
    let survey = source::survey(&workspace.root, &targets, &wanted)?;
    print(&match Store::of(workspace).finished_runs() {
        Some(data) => data.list(&workspace.root, &survey, &options.selection),
        None => data::list(&workspace.root, &survey, &options.selection),
    }?)
}

fn print(text: &str) -> Result<i32> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print"),
        _ => Ok(0),
    }
}

fn clean(workspace: &Workspace, options: &Clean) -> Result<i32> {
    let _lock = workspace.lock()?;
    let folder = workspace.folder.display();
    let store = Store::of(workspace);
    build::put_back(&workspace.folder)?;
    if options.all {
        // Another run may be waiting on the lock, and the variables of `show-env` name the rest.
        let in_use = [files::LOCK_FILE, build::WRAPPERS, data::SHELL_FILE];
        let kept = &in_use[..if store.is_in_shell() { in_use.len() } else { 1 }];
        for entry in workspace.folder.read_dir().with_context(|| format!("cannot read {folder}"))? {
            let entry = entry?;
            if kept.iter().all(|name| entry.file_name() != *name) {
                files::remove(&entry.path())?;
            }
        }
    }
    store.clear()?;
    files::remove(&workspace.mutants())?;
    let what =
        if options.all { format!("everything in {folder}") } else { "the stored runs".into() };
    status::step("Removed", what);
    Ok(0)
}

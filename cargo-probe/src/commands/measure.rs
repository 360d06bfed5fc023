//! `test`, `nextest` and `run`: let Cargo run the workspace with probes, and report.

use super::diagnosis;
use super::runner::Runner;
use crate::build::{Build, Products};
use crate::cargo_args::CargoArgs;
use crate::cli::Measure;
use crate::data::Store;
use crate::workspace::Workspace;
use crate::{cargo, status};
use anyhow::Result;

pub fn measure(
    runner: Runner,
    workspace: &Workspace,
    options: &Measure,
    args: &CargoArgs,
) -> Result<i32> {
    let _lock = workspace.lock()?;
    options.reporting.selection.check(&workspace.root)?;
    options.reporting.output.check(&workspace.root)?;
    let wanted = workspace.wanted(options.include_tests)?;
    let resolved = workspace.resolve(args)?;
    let profile = runner.profile(args);
    let build =
        Build::prepare(workspace, &resolved, &options.reach, &wanted.purpose, (args, &profile))?;
    let inventory = build.survey(&wanted)?;
    build.give_orders(&wanted, &inventory)?;
    let has_all_packages = inventory.crates.iter().all(|own| own.is_selected);

    let mut command = runner.run(&build.environment, args, options.ignore_run_fail);
    if !options.no_report && options.reporting.output.takes_stdout() {
        command.stdout(std::io::stderr());
    }
    let store = Store::of(workspace);
    let only_builds = args.has("--no-run");
    if options.no_clean || options.no_report || only_builds {
        super::refresh_shell(workspace)?;
    } else {
        store.clear()?;
    }
    store.begin_run(inventory, &mut command)?;
    let products = Products::keep(workspace)?;
    let status = cargo::status_despite_interrupts(&mut command)?;
    if cargo::was_interrupted(status) {
        drop(products);
        cargo::follow_signal(status);
        return Ok(cargo::exit_code(status));
    }
    let code = cargo::exit_code(status);
    let ran = code == 0
        || diagnosis::code_ran(runner, code, workspace, &resolved, &build.environment, args)?;
    drop(products);
    if !ran || only_builds {
        store.abandon_run()?;
        return Ok(code);
    }

    let is_whole_suite = code == 0 && has_all_packages && runner.runs_every_test(args);
    let finish = || {
        // A build script may have written source.
        let inventory = workspace.has_build_script().then(|| build.survey(&wanted)).transpose()?;
        let packages = store.finish_run(inventory, is_whole_suite)?;
        for name in build.dependencies.difference(&packages) {
            status::warning(format_args!("{name} is not measured: no program that ran links it"));
        }
        if options.no_report { Ok(0) } else { super::emit(workspace, &options.reporting, &[]) }
    };
    let reported = finish();
    if code == 0 {
        reported
    } else if options.ignore_run_fail {
        status::warning(format_args!("the run failed with exit status {code}"));
        reported
    } else {
        if let Err(error) = reported {
            status::error(format_args!("{error:#}"));
        }
        Ok(code)
    }
}

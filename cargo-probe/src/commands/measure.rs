//! `test`, `nextest` and `run`: mirror the workspace, let Cargo run it, and report.

use super::diagnosis;
use super::runner::Runner;
use crate::cargo_args::CargoArgs;
use crate::cli::Measure;
use crate::data::Store;
use crate::mirror::Mirror;
use crate::runtime::Runtime;
use crate::workspace::Workspace;
use crate::{cargo, source, status};
use anyhow::Result;

pub fn measure(
    runner: Runner,
    workspace: &Workspace,
    options: &Measure,
    args: &CargoArgs,
) -> Result<i32> {
    let _lock = workspace.lock()?;
    options.reporting.selection.check(&workspace.root)?;
    let wanted = workspace.wanted(options.include_tests)?;
    let resolved = workspace.resolve(args)?;
    let runtime = Runtime::provide(workspace, &resolved, args)?;
    let survey = source::survey(&workspace.root, &workspace.targets(&resolved), &wanted)?;
    let mirror = Mirror::update(workspace, &survey, &runtime)?;

    let mut command = runner.run(workspace, &mirror, args, options.ignore_run_fail);
    if !options.no_report && options.reporting.output.takes_stdout() {
        command.stdout(std::io::stderr());
    }
    let store = Store::of(workspace);
    let only_builds = args.has("--no-run");
    if !(options.no_clean || options.no_report || only_builds) {
        store.clear()?;
    }
    store.begin_run(&survey, &mut command)?;
    let status = cargo::status_despite_interrupts(&mut command)?;
    cargo::follow_interrupt(status);
    let code = cargo::exit_code(status);
    let ran = code == 0 || diagnosis::code_ran(runner, code, workspace, &resolved, &mirror, args)?;
    if !ran || only_builds {
        store.abandon_run()?;
        return Ok(code);
    }

    let has_all_packages = survey.inventory.crates.iter().all(|own| own.is_selected);
    let is_whole_suite = code == 0 && has_all_packages && runner.runs_every_test(args);
    let reported = store.finish_run(is_whole_suite).and_then(|()| {
        if options.no_report { Ok(0) } else { super::emit(workspace, &options.reporting, &[]) }
    });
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

//! `test`, `nextest` and `run`: let Cargo run the workspace with probes, and report.

use super::diagnosis;
use super::runner::Runner;
use crate::build::{Build, Products};
use crate::cargo_args::CargoArgs;
use crate::cli::{Measure, Probing, Source};
use crate::data::{self, Store};
use crate::runtime::Platform;
use crate::source::{Inventory, Wanted};
use crate::workspace::Workspace;
use crate::{cargo, parallel, status};
use anyhow::{Result, ensure};
use std::process::Command;

/// A build whose orders are given. It needs the workspace's lock.
pub struct Plan<'a> {
    runner: Runner,
    workspace: &'a Workspace,
    wanted: Wanted,
    pub build: Build<'a>,
    /// For the runner.
    args: CargoArgs,
}

impl<'a> Plan<'a> {
    /// Also returns the source as it is before the build.
    pub fn make(
        runner: Runner,
        workspace: &'a Workspace,
        options: &'a Probing,
        args: &CargoArgs,
    ) -> Result<(Self, Inventory)> {
        let wanted = workspace.wanted(options.include_tests)?;
        let (choices, profile) = ((&options.reach, Some(&options.cfgs)), runner.profile(args));
        let build = Build::prepare(workspace, choices, &wanted.purpose, (args, &profile))?;
        let inventory = build.survey(&wanted)?;
        build.give_orders(&wanted, &inventory)?;
        Ok((Self { runner, workspace, wanted, build, args: args.clone() }, inventory))
    }

    /// Keeps the runner from these packages, which are still measured.
    pub fn leave_untested(&mut self, packages: &[String]) {
        self.args = self.args.with("--exclude", packages);
    }

    pub fn command(&self, run_all: bool) -> Command {
        self.runner.run(Some(&self.build.environment), &self.args, run_all)
    }

    /// Runs `command`, and returns its code and whether it got as far as running the user's code.
    pub fn carry_out(&self, command: &mut Command) -> Result<(i32, bool)> {
        let products = Products::keep(self.workspace)?;
        let status = cargo::status_despite_interrupts(command)?;
        let code = cargo::exit_code(status);
        if cargo::was_interrupted(status) {
            drop(products);
            cargo::follow_signal(status);
            std::process::exit(code);
        }
        Ok((code, code == 0 || self.diagnose(code)?))
    }

    /// See [`diagnosis::code_ran`].
    pub fn diagnose(&self, code: i32) -> Result<bool> {
        let Self { runner, workspace, build, args, .. } = self;
        diagnosis::code_ran(*runner, code, workspace, build, args)
    }

    /// The source after the build, if a build script may have written some.
    pub fn newer_inventory(&self) -> Result<Option<Inventory>> {
        self.workspace.has_build_script().then(|| self.build.survey(&self.wanted)).transpose()
    }
}

pub fn measure(
    runner: Runner,
    workspace: &Workspace,
    options: &Measure,
    args: &CargoArgs,
) -> Result<i32> {
    let _lock = workspace.lock()?;
    options.reporting.check(&workspace.root)?;
    let (mut plan, inventory) = Plan::make(runner, workspace, &options.probing, args)?;
    plan.leave_untested(&options.exclude_from_test);
    ensure!(
        plan.build.platform != Platform::Firmware,
        "firmware cannot record its counts here: use `cargo probe build`, and give what \
         `probe_core::write_counts` writes to `cargo probe report --dump`"
    );
    let has_all_packages = inventory.crates.iter().all(|own| own.is_selected);

    let mut command = plan.command(options.ignore_run_fail);
    let only_builds = args.has("--no-run");
    let store = begin(workspace, options, only_builds, inventory.clone(), &mut command)?;
    let (code, ran) = std::thread::scope(|threads| {
        if !options.no_report && !only_builds {
            // Without a thread, the report does it.
            let thread = parallel::parsing_thread();
            let _ = thread.spawn_scoped(threads, || data::read_ahead(&workspace.root, &inventory));
        }
        plan.carry_out(&mut command)
    })?;
    if !ran || only_builds {
        store.abandon_run()?;
        return Ok(code);
    }

    if plan.build.platform == Platform::Wasm && !store.has_dumps() {
        store.abandon_run()?;
        anyhow::bail!(
            "no module has left its counts in {}: let a WASI runner write there, or have another \
             save what `probe_dump` gives as \"$PROBE_RUN.NUMBER.dump\"",
            store.recordings().display()
        );
    }

    let is_whole_suite = code == 0 && has_all_packages && runner.runs_every_test(&plan.args);
    conclude(workspace, options, code, || {
        let packages = store.finish_run(plan.newer_inventory()?, is_whole_suite)?;
        for name in plan.build.dependencies.difference(&packages) {
            status::warning(format_args!("{name} is not measured: no program that ran links it"));
        }
        Ok(())
    })
}

/// Makes `command` record a new run.
pub fn begin(
    workspace: &Workspace,
    options: &Measure,
    only_builds: bool,
    inventory: Inventory,
    command: &mut Command,
) -> Result<Store> {
    if !options.no_report && options.reporting.output.takes_stdout() {
        command.stdout(std::io::stderr());
    }
    let store = Store::of(workspace);
    if options.no_clean || options.no_report || only_builds {
        super::refresh_shell(workspace)?;
    } else {
        store.clear()?;
    }
    store.begin_run(inventory, command)?;
    Ok(store)
}

/// Stores and reports a run that ended with `code`, and returns the code to exit with.
pub fn conclude(
    workspace: &Workspace,
    options: &Measure,
    code: i32,
    store: impl FnOnce() -> Result<()>,
) -> Result<i32> {
    let reported = store().and_then(|()| {
        if options.no_report {
            Ok(0)
        } else {
            super::emit(workspace, &options.reporting, &Source::default())
        }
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

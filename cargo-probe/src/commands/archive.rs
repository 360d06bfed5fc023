//! `nextest-archive` and `nextest --archive-file`: build the tests on one machine, and run them on
//! others.

use super::diagnosis::NEXTEST_TESTS_FAILED;
use super::measure::{self, Plan};
use super::runner::Runner;
use crate::cargo_args::CargoArgs;
use crate::cli::Measure;
use crate::data::Parcel;
use crate::workspace::Workspace;
use crate::{cargo, status};
use anyhow::{Context, Result, ensure};
use cargo_metadata::CrateType;
use std::path::Path;

pub fn make(workspace: &Workspace, options: &Measure, args: &CargoArgs) -> Result<i32> {
    let file = args.value("--archive-file").context("name the archive with --archive-file")?;
    ensure!(
        !options.probing.reach.include_build_script,
        "an archive holds no counts of build scripts; measure them with `cargo probe nextest`"
    );
    ensure!(
        !workspace.has_crate_type(&CrateType::DyLib),
        "an archive cannot hold the runtime that a `dylib` needs; use `cargo probe nextest`"
    );
    let _lock = workspace.lock()?;
    let (mut plan, inventory) =
        Plan::make(Runner::NextestArchive, workspace, &options.probing, args)?;
    plan.leave_untested(&options.exclude_from_test);
    let mut command = plan.command(false);
    let store = measure::begin(workspace, options, true, inventory.clone(), &mut command)?;
    let (code, _) = plan.carry_out(&mut command)?;
    store.abandon_run()?;
    if code == 0 {
        let inventory = plan.newer_inventory()?.unwrap_or(inventory);
        let expansions = plan.build.expansions();
        Parcel::pack(&workspace.root, &store.recordings(), inventory, expansions.as_deref())?
            .append_to(file.as_ref())?;
    }
    Ok(code)
}

pub fn run(workspace: &Workspace, file: &Path, options: &Measure, args: &CargoArgs) -> Result<i32> {
    let _lock = workspace.lock()?;
    options.reporting.check(&workspace.root)?;
    let parcel = Parcel::read_from(file)?;
    let mut args = args.clone().without("--manifest-path").without("--target-dir");
    if !args.has("--workspace-remap") {
        args = args.with("--workspace-remap", &[&workspace.root]);
    }
    let mut command = Runner::Nextest.run(None, &args, options.ignore_run_fail);
    let only_lists = args.has("--no-run");
    let store =
        measure::begin(workspace, options, only_lists, parcel.inventory.clone(), &mut command)?;
    if parcel.unpack(&store.recordings(), &mut command)? {
        status::warning(format_args!(
            "the archive was built in {}, so a process that a test starts with an empty \
             environment is not counted",
            parcel.root.display()
        ));
    }
    let status = cargo::status_despite_interrupts(&mut command)?;
    cargo::follow_signal(status);
    let code = cargo::exit_code(status);
    if only_lists || ![0, NEXTEST_TESTS_FAILED].contains(&code) {
        store.abandon_run()?;
        return Ok(code);
    }
    measure::conclude(workspace, options, code, || store.finish_run(None, false).map(drop))
}

//! `build`: makes firmware or a WebAssembly module with probes, for the user to run.

use super::measure::Plan;
use super::runner::Runner;
use crate::build::Products;
use crate::cargo_args::CargoArgs;
use crate::cli::Probing;
use crate::runtime::Platform;
use crate::workspace::Workspace;
use crate::{cargo, files, imprint};
use anyhow::{Result, ensure};
use cargo_metadata::{Artifact, CrateType, Message};
use std::path::PathBuf;
use std::process::Stdio;

/// The folder, in ours, of the programs. In Cargo's own they would be taken for plain ones.
const PROGRAMS: &str = "programs";

pub fn build(workspace: &Workspace, options: &Probing, args: &CargoArgs) -> Result<i32> {
    ensure!(!args.has("--message-format"), "`build` prints paths, so it takes no --message-format");
    let _lock = workspace.lock()?;
    let (plan, _) = Plan::make(Runner::Build, workspace, options, args)?;
    ensure!(
        plan.build.platform != Platform::Hosted,
        "`build` is for firmware and WebAssembly: name such a --target, or use `cargo probe show-env`"
    );
    let products = Products::keep(workspace)?;
    let mut command = plan.command(false);
    command.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo::capture(&mut command)?;
    let code = cargo::exit_code(output.status);
    if code != 0 {
        plan.diagnose(code)?;
        return Ok(code);
    }

    let folder = workspace.folder.join(PROGRAMS);
    files::create_folder(&folder)?;
    let (signature, mut paths) = (imprint::signature(&workspace.root), String::new());
    for message in Message::parse_stream(&output.stdout[..]).flatten() {
        let Message::CompilerArtifact(artifact) = message else { continue };
        for file in programs_in(artifact) {
            let contents = std::fs::read(&file)?;
            if memchr::memmem::find(&contents, signature.as_bytes()).is_some() {
                let copy = folder.join(file.file_name().unwrap_or_default());
                files::duplicate(&file, &copy)?;
                paths += &format!("{}\n", copy.display());
            }
        }
    }
    drop(products);
    ensure!(!paths.is_empty(), "Cargo has built no program, `cdylib` or `staticlib` with probes");
    super::print(&paths)
}

/// The files that can run, or be linked into a program of another language.
fn programs_in(artifact: Artifact) -> Vec<PathBuf> {
    let is_final = |it: &CrateType| matches!(it, CrateType::CDyLib | CrateType::StaticLib);
    let is_library = artifact.target.crate_types.iter().any(is_final);
    let libraries = artifact.filenames.into_iter().filter(|file| {
        is_library
            && artifact.executable.is_none()
            && matches!(file.extension(), Some("wasm" | "a"))
    });
    libraries.chain(artifact.executable.clone()).map(Into::into).collect()
}

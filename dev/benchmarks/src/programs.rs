//! Builds and runs the programs that are measured.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const BENCHMARKS: &str = env!("CARGO_MANIFEST_DIR");

pub fn project() -> &'static Path {
    Path::new(BENCHMARKS).ancestors().nth(2).expect("the benchmarks are in the project")
}

/// Where [`cargo`] builds. It is not where this program is, whose build may have other flags.
pub fn target() -> PathBuf {
    Path::new(BENCHMARKS).join("target/measured")
}

/// A Cargo command in the benchmarks' workspace.
pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(BENCHMARKS).args([subcommand, "--quiet"]).env("CARGO_TARGET_DIR", target());
    command
}

/// This checkout's `cargo-probe`, as `cargo install` builds it.
pub fn cargo_probe() -> Result<PathBuf> {
    succeed(cargo("build").current_dir(project()).args(["--release", "--package=cargo-probe"]))?;
    Ok(target().join("release/cargo-probe"))
}

/// `program` in the workspace at `root`, with nothing that was built for another.
pub fn in_fresh_workspace(program: &Path, root: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root).env_remove("CARGO_TARGET_DIR");
    command.env("CARGO_PROBE_CACHE_DIR", root.join("target/cache"));
    command
}

/// What the command printed.
pub fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{complaint}");
    Ok(String::from_utf8(output.stdout)?)
}

pub fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    succeed(command)?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

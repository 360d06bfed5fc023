//! Mutation testing of published crates, beside cargo-mutants.

use crate::programs::{cargo_probe, in_fresh_workspace, succeed};
use crate::published;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// Each with the number of shards of the peer's mutants, of which one is run.
const CRATES: [(&str, &str, u32); 2] = [("semver", "1.0.28", 6), ("regex-syntax", "0.8.12", 50)];

/// How many mutants were built and judged, and in how many seconds.
struct Run {
    mutants: f64,
    seconds: f64,
}

pub fn report() -> Result<()> {
    succeed(Command::new("cargo-mutants").args(["mutants", "--version"]))
        .context("this benchmark needs cargo-mutants")?;
    let probe = cargo_probe()?;
    println!(
        "| Crate | Mutants | Total | Each | cargo-mutants: its shard | Total, estimated | Each | Times as fast, each | In total |"
    );
    println!("{}|", "|---".repeat(9));
    for (name, version, shards) in CRATES {
        let ours = run_probe(&probe, name, version)?;
        let (shard, whole) = run_peer(name, version, shards)?;
        let [own, peers] = [&ours, &whole].map(|run| run.seconds / run.mutants);
        println!(
            "| {name} {version} | {} | {:.1} s | {:.0} ms | {} in {:.0} s | {:.0} in {:.0} s | {:.0} ms | **{:.0}** | **{:.0}** |",
            ours.mutants,
            ours.seconds,
            own * 1e3,
            shard.mutants,
            shard.seconds,
            whole.mutants,
            whole.seconds,
            peers * 1e3,
            peers / own,
            whole.seconds / ours.seconds,
        );
    }
    Ok(())
}

fn run_probe(probe: &Path, name: &str, version: &str) -> Result<Run> {
    let folder = warm_copy(name, version)?;
    let mut command = in_fresh_workspace(probe, folder.path());
    let (printed, seconds) = judge(command.args(["probe", "mutants", "--tests", "--json"]))?;
    let report: Value = serde_json::from_slice(&printed)?;
    let files = report["files"].as_object().context("the report has no files")?.values();
    let mutants = files.flat_map(|file| file["mutants"].as_array()).flatten();
    Ok(Run { mutants: mutants.filter(|it| it["status"] != "CompileError").count() as f64, seconds })
}

/// One shard as it was measured, and what all would take. In place, the peer reuses the warm build.
fn run_peer(name: &str, version: &str, shards: u32) -> Result<(Run, Run)> {
    let folder = warm_copy(name, version)?;
    let peer = || {
        let mut command = in_fresh_workspace("cargo-mutants".as_ref(), folder.path());
        command.arg("mutants");
        command
    };
    let listed = succeed(peer().arg("--list"))?.lines().count() as f64;
    let flags = ["--in-place", "--sharding=round-robin", "--cargo-arg=--tests"];
    let (_, seconds) = judge(peer().args(flags).arg(format!("--shard=0/{shards}")))?;
    let outcomes = std::fs::read(folder.path().join("mutants.out/outcomes.json"))?;
    let outcomes: Value = serde_json::from_slice(&outcomes)?;
    let number = |key: &str| outcomes[key].as_f64().context("the peer's outcomes have changed");
    let phases = outcomes["outcomes"][0]["phase_results"].as_array().into_iter().flatten();
    let baseline: f64 = phases.filter_map(|phase| phase["duration"].as_f64()).sum();
    let tried = number("total_mutants")?;
    let (mutants, scale) = (tried - number("unviable")?, listed / tried);
    let whole = Run { mutants: mutants * scale, seconds: baseline + (seconds - baseline) * scale };
    Ok((Run { mutants, seconds }, whole))
}

/// A copy whose tests have been built, so that neither contender builds its dependencies.
fn warm_copy(name: &str, version: &str) -> Result<tempfile::TempDir> {
    let folder = published::copy(name, version)?;
    let mut cargo = in_fresh_workspace(env!("CARGO").as_ref(), folder.path());
    succeed(cargo.args(["test", "--tests", "--no-run"])).map(|_| folder)
}

/// What it printed, and its seconds. Both exit with 2 for a survivor and with 3 for a timeout.
fn judge(command: &mut Command) -> Result<(Vec<u8>, f64)> {
    let (start, output) = (Instant::now(), command.output()?);
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 2 | 3)), "{command:?} failed:\n{complaint}");
    Ok((output.stdout, start.elapsed().as_secs_f64()))
}

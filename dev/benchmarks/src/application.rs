//! What `cargo probe run` and a first `cargo probe profile` cost a published program.

use crate::programs::{cargo_probe, in_fresh_workspace, succeed};
use crate::published;
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

const CRATE: (&str, &str) = ("pulldown-cmark", "0.13.6");
const INPUT_BYTES: usize = 10_000_000;
const BUILD_ROUNDS: usize = 3;
const RUN_ROUNDS: usize = 60;

pub fn report() -> Result<()> {
    let (probe, cargo) = (cargo_probe()?, Path::new(env!("CARGO")));
    println!("| | probe | Plain | Ratio |\n|---|---|---|---|");
    let row = |name, [ours, plain]: [f64; 2]| {
        println!("| {name} | {ours:.3} s | {plain:.3} s | {:.2} |", ours / plain);
    };

    let builds =
        [(&*probe, &["probe", "profile", "--", "README.md"][..]), (cargo, &["build", "--release"])];
    let build = |(program, words): (&Path, &[&str])| {
        let folder = published::copy(CRATE.0, CRATE.1)?;
        processor_seconds(in_fresh_workspace(program, folder.path()).args(words))
    };
    row("The first `profile`, in processor time", best_of(BUILD_ROUNDS, builds, build)?);

    let folder = published::copy(CRATE.0, CRATE.1)?;
    let root = folder.path();
    fs::write(root.join("input.md"), markdown(INPUT_BYTES)?)?;
    // Cargo starts the program through this, which keeps a copy to be timed alone.
    let keep = |copy| format!("target.'cfg(all())'.runner = ['sh', '-c', 'cp \"$0\" {copy}']");
    let mut with_probes = in_fresh_workspace(&probe, root);
    succeed(with_probes.args([
        "probe",
        "run",
        "--release",
        "--no-report",
        "--config",
        &keep("probed"),
    ]))?;
    succeed(in_fresh_workspace(cargo, root).args([
        "run",
        "--release",
        "--config",
        &keep("plain"),
    ]))?;
    let run = |name| {
        let (mut program, start) = (Command::new(root.join(name)), Instant::now());
        processor_seconds(program.arg(root.join("input.md")))?;
        Ok(start.elapsed().as_secs_f64())
    };
    row("The program of `run --release`", best_of(RUN_ROUNDS, ["probed", "plain"], run)?);
    Ok(())
}

/// This project's manual, over and over, until it has at least so many `bytes`.
pub fn markdown(bytes: usize) -> Result<String> {
    let mut pages = Vec::from_iter(
        crate::programs::project().join("docs").read_dir()?.flatten().map(|it| it.path()),
    );
    pages.retain(|page| page.extension().is_some_and(|it| it == "md"));
    pages.sort();
    let manual: String = pages.iter().map(fs::read_to_string).collect::<Result<_, _>>()?;
    Ok(manual.repeat(bytes.div_ceil(manual.len())))
}

/// The contenders take turns.
pub fn best_of<T: Copy>(
    rounds: usize,
    contenders: [T; 2],
    measure: impl Fn(T) -> Result<f64>,
) -> Result<[f64; 2]> {
    let mut best = [f64::INFINITY; 2];
    for index in (0..2).cycle().take(2 * rounds) {
        best[index] = best[index].min(measure(contenders[index])?);
    }
    Ok(best)
}

/// Those of its children too.
pub fn processor_seconds(command: &mut Command) -> Result<f64> {
    let end = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(end.status.success(), "{command:?} failed");
    Ok((end.rusage.utime + end.rusage.stime).as_secs_f64())
}

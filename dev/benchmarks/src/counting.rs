//! Run time with probes, and with rustc's own coverage, over that of the plain program.

use crate::programs::{cargo, succeed, target};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BUILDS: [(&str, &[&str]); 4] = [
    ("plain", &["--cfg=plain"]),
    ("probe", &[]),
    ("dormant", &["--cfg=dormant"]),
    ("rustc", &["--cfg=plain", "-Cinstrument-coverage"]),
];

/// Each workload's name and its best time so far.
type Times = Vec<(String, f64)>;

pub fn report() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut has_heading = false;
    for (profile, threads, rounds) in [("release", 1, 15), ("release", 2, 15), ("dev", 1, 9)] {
        let programs =
            BUILDS.iter().map(|(name, flags)| build(profile, flags, &scratch.path().join(name)));
        let programs: Vec<PathBuf> = programs.collect::<Result<_>>()?;
        // The builds take turns, so that a slow spell of the machine hits them alike.
        let mut best: Vec<Times> =
            programs.iter().map(|program| run(program, threads)).collect::<Result<_>>()?;
        for _ in 1..rounds {
            for (best, program) in best.iter_mut().zip(&programs) {
                for (best, (_, time)) in best.iter_mut().zip(run(program, threads)?) {
                    best.1 = best.1.min(time);
                }
            }
        }
        if !std::mem::replace(&mut has_heading, true) {
            let names: String = best[0].iter().map(|(name, _)| format!(" {name} |")).collect();
            println!("| Build | Threads | Probes |{names} Geometric mean |");
            println!("{}|", "|---".repeat(best[0].len() + 4));
        }
        for ((name, _), times) in BUILDS.iter().zip(&best).skip(1) {
            let ratios: Vec<f64> =
                times.iter().zip(&best[0]).map(|(own, plain)| own.1 / plain.1).collect();
            let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
            let cells: String = ratios.iter().map(|ratio| format!(" {ratio:.2} |")).collect();
            println!("| {profile} | {threads} | {name} |{cells} **{mean:.2}** |");
        }
    }
    Ok(())
}

fn build(profile: &str, flags: &[&str], program: &Path) -> Result<PathBuf> {
    succeed(cargo("rustc").args(["--package=workloads", "--profile", profile, "--"]).args(flags))?;
    let folder = if profile == "dev" { "debug" } else { profile };
    fs::copy(target().join(folder).join("workloads"), program)?;
    Ok(program.to_owned())
}

fn run(program: &Path, threads: usize) -> Result<Times> {
    let mut command = Command::new(program);
    command.arg(threads.to_string()).env("LLVM_PROFILE_FILE", program.with_extension("profraw"));
    if program.ends_with("probe") {
        command.env("EXPECTS_COUNTS", "1");
    }
    let parse = |line: &str| {
        let (name, seconds) = line.split_once(' ').context("expected a name and a time")?;
        Ok((name.to_owned(), seconds.parse()?))
    };
    succeed(&mut command)?.lines().map(parse).collect()
}

//! How the data of per-test coverage grows, on generated workspaces whose tests each run 1% of the
//! probes.

use crate::generated::{self, PROBES_IN_FUNCTION};
use crate::programs::cargo_probe;
use anyhow::{Result, ensure};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;
use walkdir::WalkDir;

pub fn report() -> Result<()> {
    let tool = cargo_probe()?;
    println!("| Probes | Tests | Probes hit, all tests | On disk | Summary | Its memory |");
    println!("|---|---|---|---|---|---|");
    for (probes, tests) in [(10_000, 500), (10_000, 5_000), (100_000, 500), (100_000, 5_000)] {
        let folder = tempfile::tempdir()?;
        generate(folder.path(), probes / PROBES_IN_FUNCTION, tests)?;
        let probe = |arguments: &[&str]| {
            let mut command = Command::new(&tool);
            command.arg("probe").args(arguments).current_dir(folder.path());
            command.env_remove("CARGO_TARGET_DIR").stdout(Stdio::null());
            command
        };
        let measured = probe(&["test", "--quiet", "--lib", "--no-report"]).status()?;
        ensure!(measured.success(), "the tests failed");

        let start = Instant::now();
        let summary = probe(&["report"]).spawn()?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(summary.status.success(), "the report failed");

        let megabytes = |bytes: u64| bytes as f64 / 1e6;
        println!(
            "| {probes} | {tests} | {} | {:.2} MB | {seconds:.2} s | {:.0} MB |",
            probes / 100 * tests,
            megabytes(size_of_folder(&folder.path().join("target/probe/data"))?),
            megabytes(summary.rusage.maxrss),
        );
    }
    Ok(())
}

/// Each test calls a hundredth of the functions, chosen at random, both ways through their `if`.
fn generate(root: &Path, functions: usize, tests: usize) -> Result<()> {
    generated::write_manifest(root, "")?;
    let mut library = generated::write_modules(root, functions, "")?;
    writeln!(library, "#[cfg(test)]\nmod tests {{\nuse super::*;")?;
    writeln!(library, "fn run(some: &[usize]) {{ for &f in some {{ ALL[f](0); ALL[f](1); }} }}")?;
    let mut random = fastrand::Rng::with_seed(1);
    for test in 0..tests {
        let chosen = random.choose_multiple(0..functions, functions / 100);
        writeln!(library, "#[test] fn t{test}() {{ run(&{chosen:?}) }}")?;
    }
    Ok(fs::write(root.join("src/lib.rs"), library + "}\n")?)
}

fn size_of_folder(folder: &Path) -> Result<u64> {
    WalkDir::new(folder).into_iter().map(|entry| Ok(entry?.metadata()?.len())).sum()
}

//! How the data of per-test coverage grows, on generated workspaces whose tests each run 1% of the
//! probes. It measures the `cargo probe` on the `PATH`.

use anyhow::{Result, ensure};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;
use walkdir::WalkDir;

/// Ten probes: the function, seven statements and the two outcomes of an `if`.
const BODY: &str = "(n: u32) -> u32 {
    let a = n ^ 1;
    let b = a ^ 2;
    let mut c = b ^ 4;
    if n % 2 == 0 {
        c ^= 8;
    }
    c ^= 16;
    c
}";
const PROBES_IN_BODY: usize = 10;
const FUNCTIONS_IN_MODULE: usize = 100;

fn main() -> Result<()> {
    println!("| Probes | Tests | Probes hit, all tests | On disk | Summary | Its memory |");
    println!("|---|---|---|---|---|---|");
    for (probes, tests) in [(10_000, 500), (10_000, 5_000), (100_000, 500), (100_000, 5_000)] {
        let folder = tempfile::tempdir()?;
        generate(folder.path(), probes / PROBES_IN_BODY, tests)?;
        let probe = |arguments: &[&str]| {
            let mut command = Command::new("cargo");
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
    let source = root.join("src");
    fs::create_dir(&source)?;
    let manifest = "[package]\nname = \"generated\"\nedition = \"2024\"\n[workspace]\n";
    fs::write(root.join("Cargo.toml"), manifest)?;

    let (mut library, mut table) = (String::new(), String::new());
    for module in 0..functions / FUNCTIONS_IN_MODULE {
        let mut text = String::new();
        for function in 0..FUNCTIONS_IN_MODULE {
            writeln!(text, "pub fn f{function}{BODY}\n")?;
            write!(table, "m{module}::f{function}, ")?;
        }
        fs::write(source.join(format!("m{module}.rs")), text)?;
        writeln!(library, "pub mod m{module};")?;
    }
    writeln!(library, "#[cfg(test)]\nmod tests {{\nuse super::*;")?;
    writeln!(library, "static ALL: [fn(u32) -> u32; {functions}] = [{table}];")?;
    writeln!(library, "fn run(some: &[usize]) {{ for &f in some {{ ALL[f](0); ALL[f](1); }} }}")?;
    let mut random = fastrand::Rng::with_seed(1);
    for test in 0..tests {
        let chosen = random.choose_multiple(0..functions, functions / 100);
        writeln!(library, "#[test] fn t{test}() {{ run(&{chosen:?}) }}")?;
    }
    Ok(fs::write(source.join("lib.rs"), library + "}\n")?)
}

fn size_of_folder(folder: &Path) -> Result<u64> {
    WalkDir::new(folder).into_iter().map(|entry| Ok(entry?.metadata()?.len())).sum()
}

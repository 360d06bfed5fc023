//! Start-up, and how time and memory grow with the number of probes and of threads.

use crate::generated::{self, PROBES_IN_FUNCTION};
use crate::programs::{cargo, median, project, seconds, succeed, target};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use wait4::Wait4;

const STARTS: usize = 301;
const ROUNDS: usize = 9;

/// With no argument it only starts. Otherwise so many threads in turn each call a hundred
/// functions, or the main thread calls them all, and it reads the coverage.
const MAIN: &str = "
fn main() {
    let Some(threads) = std::env::args().nth(1) else { return };
    let call = |count| std::hint::black_box(&ALL)[..count].iter().for_each(|function| _ = function(0));
    let called = if threads == \"0\" { ALL.len() } else { 100 };
    START
    if threads == \"0\" {
        call(called);
    }
    for _ in 0..threads.parse().unwrap() {
        std::thread::spawn(move || call(called)).join().unwrap();
    }
    END
}";
const START: &str = "let tracker = probe_tools::CoverageTracker::new(); probe_core::Tool::install(&tracker).unwrap();";
const END: &str = "assert_eq!(tracker.report().functions().covered() as usize, called);";

pub fn report() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    println!(
        "| Probes | Build, over plain | Start-up, added | Calling all and reading coverage, added |"
    );
    println!("|---|---|---|---|");
    let mut programs = Vec::new();
    for probes in [10_000, 100_000] {
        let [plain, probed] =
            [false, true].map(|is_probed| build(scratch.path(), probes, is_probed));
        let ((plain, plain_seconds), (probed, probed_seconds)) = (plain?, probed?);
        programs = vec![plain, probed];
        let (start, work) = (added(&programs, &[], STARTS)?, added(&programs, &["0"], ROUNDS)?);
        let build = probed_seconds / plain_seconds;
        println!("| {probes} | {probed_seconds:.1} s, {build:.1} | {start} | {work} |");
    }
    println!("\n| Short-lived threads | Running them and reading coverage, added |\n|---|---|");
    for threads in ["1000", "10000"] {
        println!("| {threads} | {} |", added(&programs, &[threads], ROUNDS)?);
    }
    Ok(())
}

/// The program, and the seconds that its own crate took to build.
fn build(root: &Path, probes: usize, is_probed: bool) -> Result<(PathBuf, f64)> {
    let dependency = |name| format!("{name} = {{ path = {:?} }}\n", project().join(name));
    generated::write_manifest(root, &(dependency("probe-core") + &dependency("probe-tools")))?;
    let (attribute, start, end) =
        if is_probed { ("#[probe_core::probe]", START, END) } else { ("", "", "") };
    let source = generated::write_modules(root, probes / PROBES_IN_FUNCTION, attribute)?;
    fs::write(
        root.join("src/main.rs"),
        source + &MAIN.replace("START", start).replace("END", end),
    )?;
    succeed(cargo("build").args(["--release", "--package=probe-tools"]).current_dir(root))?;
    let seconds = seconds(cargo("build").arg("--release").current_dir(root))?;
    let program = root.join(if is_probed { "probed" } else { "plain" });
    fs::copy(target().join("release/generated"), &program)?;
    Ok((program, seconds))
}

/// The median time and peak memory of the second program, less those of the first.
fn added(programs: &[PathBuf], arguments: &[&str], rounds: usize) -> Result<String> {
    let mut figures = [[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]];
    for _ in 0..rounds {
        for (program, [milliseconds, megabytes]) in programs.iter().zip(&mut figures) {
            let start = Instant::now();
            let usage = Command::new(program).args(arguments).spawn()?.wait4()?;
            milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
            megabytes.push(usage.rusage.maxrss as f64 / 1e6);
            ensure!(usage.status.success(), "{} failed", program.display());
        }
    }
    let [plain, probed] = figures.map(|figures| figures.map(median));
    Ok(format!("{:.2} ms, {:.1} MB", probed[0] - plain[0], probed[1] - plain[1]))
}

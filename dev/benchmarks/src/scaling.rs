//! Start-up, and how time and memory grow with the number of probes and of threads.

use crate::generated::{self, PROBES_IN_FUNCTION};
use crate::programs::{cargo, median, project, seconds, succeed, target};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const STARTS: usize = 301;
const ROUNDS: usize = 9;

/// It calls all the functions, or else a hundred of them on each of so many threads in turn. Then
/// it reads the coverage, and prints its peak memory.
const MAIN: &str = r#"
fn main() {
    let threads: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let call = |count| std::hint::black_box(&generated::ALL)[..count].iter().for_each(|function| _ = function(0));
    let called = if threads == 0 { generated::ALL.len() } else { 100 };
    START
    if threads == 0 {
        call(called);
    }
    for _ in 0..threads {
        std::thread::spawn(move || call(called)).join().unwrap();
    }
    END
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    println!("{}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap());
}"#;
const START: &str = "let tracker = probe_tools::CoverageTracker::new();
    probe_core::Tool::install(&tracker).unwrap();";
const END: &str = "assert_eq!(tracker.report().functions().covered() as usize, called);";
const IDLE_MAIN: &str = "fn main() { std::hint::black_box(&generated::ALL)[0](0); }";

struct Build {
    idle: PathBuf,
    working: PathBuf,
    seconds: f64,
}

pub fn report() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    println!("| Probes | Build, over plain | Start-up | Calling them all and reading coverage |");
    println!("|---|---|---|---|");
    let mut threads = String::new();
    for probes in [10_000, 100_000] {
        let (plain, probed) =
            (build(scratch.path(), probes, false)?, build(scratch.path(), probes, true)?);
        let start = added([&plain.idle, &probed.idle], "", STARTS)?;
        let work = |threads| added([&plain.working, &probed.working], threads, ROUNDS);
        println!("| {probes} | {:.1} | {start} | {} |", probed.seconds / plain.seconds, work("0")?);
        if threads.is_empty() {
            threads = format!("| 1000 | {} |\n| 10000 | {} |", work("1000")?, work("10000")?);
        }
    }
    println!("\n| Short-lived threads | Running them and reading coverage |\n|---|---|\n{threads}");
    Ok(())
}

fn build(root: &Path, probes: usize, is_probed: bool) -> Result<Build> {
    let dependency = |name| format!("{name} = {{ path = {:?} }}\n", project().join(name));
    generated::write_manifest(root, &(dependency("probe-core") + &dependency("probe-tools")))?;
    let (attribute, start, end) =
        if is_probed { ("#[probe_core::probe]", START, END) } else { ("", "", "") };
    let library = generated::write_modules(root, probes / PROBES_IN_FUNCTION, attribute)?;
    fs::write(root.join("src/lib.rs"), library)?;
    fs::create_dir_all(root.join("src/bin"))?;
    fs::write(root.join("src/bin/idle.rs"), IDLE_MAIN)?;
    fs::write(root.join("src/bin/working.rs"), MAIN.replace("START", start).replace("END", end))?;

    let release = |what| seconds(cargo("build").args(["--release", what]).current_dir(root));
    release("--package=probe-tools")?;
    let seconds = release("--lib")?;
    release("--bins")?;
    let keep = |name| {
        let copy = root.join(format!("{name}-{is_probed}"));
        fs::copy(target().join("release").join(name), &copy).map(|_| copy)
    };
    Ok(Build { idle: keep("idle")?, working: keep("working")?, seconds })
}

/// The median time of the second program less that of the first, and so too for peak memory if
/// they print it.
fn added(programs: [&Path; 2], argument: &str, rounds: usize) -> Result<String> {
    let mut figures = [[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]];
    for _ in 0..rounds {
        for (program, [milliseconds, megabytes]) in programs.iter().zip(&mut figures) {
            let start = Instant::now();
            let printed = succeed(Command::new(program).arg(argument))?;
            milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
            if let Some(kilobytes) = printed.split_whitespace().next() {
                megabytes.push(kilobytes.parse::<f64>()? * 1024.0 / 1e6);
            }
        }
    }
    let [plain, probed] = figures;
    let columns =
        plain.into_iter().zip(probed).zip(["ms", "MB"]).filter(|((plain, _), _)| !plain.is_empty());
    let cells = columns
        .map(|((plain, probed), unit)| format!("{:+.2} {unit}", median(probed) - median(plain)));
    Ok(cells.collect::<Vec<_>>().join(", "))
}

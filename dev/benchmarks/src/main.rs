//! Runs the named benchmarks, or all of them, and prints the tables of docs/performance.md.

mod application;
mod builds;
mod counting;
mod data_size;
mod debug_builds;
mod firmware;
mod generated;
mod instructions;
mod mutants;
mod profiles;
mod programs;
mod published;
mod scaling;
mod switched_off;

use anyhow::{Result, ensure};
use programs::{cargo, succeed};

type Benchmark = (&'static str, fn() -> Result<()>);

const ALL: [Benchmark; 13] = [
    ("counting", counting::report),
    ("instructions", instructions::report),
    ("firmware", firmware::report),
    ("off", switched_off::report),
    ("zones", || run_package("zone-benchmark")),
    ("breakpoints", || run_package("breakpoint-benchmark")),
    ("builds", builds::report),
    ("mutants", mutants::report),
    ("application", application::report),
    ("profiles", profiles::report),
    ("debug-builds", debug_builds::report),
    ("scaling", scaling::report),
    ("data-size", data_size::report),
];

fn main() -> Result<()> {
    let (wanted, names) = (Vec::from_iter(std::env::args().skip(1)), ALL.map(|(name, _)| name));
    for name in &wanted {
        ensure!(names.contains(&name.as_str()), "`{name}` is not one of {}", names.join(", "));
    }
    for (name, report) in ALL {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            report()?;
        }
    }
    Ok(())
}

fn run_package(package: &str) -> Result<()> {
    print!("{}", succeed(cargo("run").args(["--release", "--package", package]))?);
    Ok(())
}

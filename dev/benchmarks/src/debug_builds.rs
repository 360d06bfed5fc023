//! What the first build of `cargo probe debug` costs published programs.

use crate::application::{best_of, processor_seconds};
use crate::profiles::PROGRAMS;
use crate::programs::{cargo_probe, in_fresh_workspace};
use crate::published;
use anyhow::Result;
use std::cell::Cell;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

const ROUNDS: usize = 5;

pub fn report() -> Result<()> {
    let (probe, cargo) = (cargo_probe()?, Path::new(env!("CARGO")));
    println!(
        "| Program | `debug` | `cargo build` | Ratio | In processor time |\n{}|",
        "|---".repeat(5)
    );
    for (name, version, _) in PROGRAMS {
        let processor = [(); 2].map(|()| Cell::new(f64::INFINITY));
        let builds =
            [(0, &*probe, &["probe", "debug", "--commands=quit"][..]), (1, cargo, &["build"])];
        let build = |(index, program, words): (usize, &Path, &[&str])| {
            let folder = published::copy(name, version)?;
            std::fs::write(folder.path().join("quit"), "quit")?;
            let (mut command, start) = (in_fresh_workspace(program, folder.path()), Instant::now());
            let used = processor_seconds(command.args(words).stdin(Stdio::null()))?;
            processor[index].set(used.min(processor[index].get()));
            Ok(start.elapsed().as_secs_f64())
        };
        let [ours, plain] = best_of(ROUNDS, builds, build)?;
        let used = processor[0].get() / processor[1].get();
        println!(
            "| {name} {version} | {ours:.1} s | {plain:.1} s | **{:.1}** | {used:.1} |",
            ours / plain
        );
    }
    Ok(())
}

//! From source to LCOV on published crates, beside cargo-llvm-cov.

use crate::programs::{cargo_probe, in_fresh_workspace, seconds, succeed};
use crate::published;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

const CRATES: [(&str, &str); 3] =
    [("semver", "1.0.28"), ("regex-syntax", "0.8.12"), ("bytes", "1.12.2")];
const ROUNDS: usize = 5;
/// Names a `rustc` other than the one that builds the command. It needs the peer's LLVM tools.
const OTHER_COMPILER: &str = "MEASURED_RUSTC";

pub fn report() -> Result<()> {
    let peer = Path::new("cargo-llvm-cov");
    succeed(Command::new(peer).args(["llvm-cov", "--version"]))
        .context("this benchmark needs cargo-llvm-cov and its LLVM tools")?;
    let probe = cargo_probe()?;
    let contenders = [(&*probe, &["probe", "test"][..]), (peer, &["llvm-cov"])];
    println!(
        "| Crate | From nothing | cargo-llvm-cov | Ratio | After an edit | cargo-llvm-cov | Ratio |"
    );
    println!("{}|", "|---".repeat(7));
    let mut products = [1.0; 2];
    for (name, version) in CRATES {
        let mut best = [[f64::INFINITY; 2]; 2];
        for (own, (program, words)) in (0..2).zip(contenders).cycle().take(2 * ROUNDS) {
            let folder = published::copy(name, version)?;
            let times =
                measure(in_fresh_workspace(program, folder.path()).args(words), folder.path())?;
            best.iter_mut().zip(times).for_each(|(best, time)| best[own] = best[own].min(time));
        }
        print!("| {name} {version} |");
        for ([ours, theirs], product) in best.into_iter().zip(&mut products) {
            print!(" {ours:.1} s | {theirs:.1} s | {:.2} |", ours / theirs);
            *product *= ours / theirs;
        }
        println!();
    }
    let [cold, edit] = products.map(|product: f64| product.powf(1.0 / CRATES.len() as f64));
    println!("| Geometric mean | | | **{cold:.2}** | | | **{edit:.2}** |");
    Ok(())
}

/// The seconds from an empty target folder, and after an edit.
fn measure(command: &mut Command, root: &Path) -> Result<[f64; 2]> {
    command.args(["--tests", "--lcov", "--output-path", "lcov.info"]);
    command.envs(std::env::var_os(OTHER_COMPILER).map(|rustc| ("RUSTC", rustc)));
    let from_nothing = seconds(command)?;
    let mut library = fs::File::options().append(true).open(root.join("src/lib.rs"))?;
    library.write_all(b"\n/// An edit.\npub fn edited() {}\n")?;
    let after_edit = seconds(command)?;
    ensure!(fs::read_to_string(root.join("lcov.info"))?.contains("edited"), "the report is stale");
    Ok([from_nothing, after_edit])
}

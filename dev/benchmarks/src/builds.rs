//! From source to LCOV on a real crate, beside cargo-llvm-cov.

use crate::generated;
use crate::programs::{cargo, cargo_probe, median, seconds, succeed};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

const CRATE: (&str, &str) = ("regex-syntax", "0.8.12");
const ROUNDS: usize = 3;
const EDITS_IN_ROUND: usize = 3;
/// The edit changes the code of one function, and the place of everything below it.
const EDITED: (&str, &str) =
    ("src/parser.rs", "pub fn parse(pattern: &str) -> Result<hir::Hir, Error> {");

pub fn report() -> Result<()> {
    succeed(Command::new("cargo-llvm-cov").args(["llvm-cov", "--version"]))
        .context("this benchmark needs cargo-llvm-cov and its LLVM tools")?;
    let scratch = tempfile::tempdir()?;
    let (source, probe) = (fetch(&scratch.path().join("fetch"))?, cargo_probe()?);
    let to_lcov = ["--tests", "--lcov", "--output-path", "lcov.info"];
    let contenders: [(&str, &Path, &[&str]); 3] = [
        ("cargo-llvm-cov", Path::new("cargo-llvm-cov"), &[&["llvm-cov"][..], &to_lcov].concat()),
        ("`cargo probe test`", &probe, &[&["probe", "test"][..], &to_lcov].concat()),
        ("`cargo test`, without coverage", Path::new(env!("CARGO")), &["test", "--tests"]),
    ];
    let mut times = contenders.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for ((_, program, arguments), [from_empty, after_edit]) in contenders.iter().zip(&mut times)
        {
            let folder = tempfile::tempdir_in(scratch.path())?;
            copy(&source, folder.path())?;
            let mut command = Command::new(program);
            command.args(*arguments).current_dir(folder.path());
            command.env_remove("CARGO_TARGET_DIR").env_remove("CARGO_PROBE_CACHE_DIR");
            from_empty.push(seconds(&mut command)?);
            for _ in 0..EDITS_IN_ROUND {
                edit(folder.path())?;
                after_edit.push(seconds(&mut command)?);
            }
            if arguments.contains(&"--lcov") {
                let lcov = fs::read_to_string(folder.path().join("lcov.info"))?;
                ensure!(lcov.contains(EDITED.0), "the report lacks {}", EDITED.0);
            }
        }
    }
    let times = times.map(|times| times.map(median));
    println!(
        "| | From an empty `target/` | Over cargo-llvm-cov | After an edit | Over cargo-llvm-cov |"
    );
    println!("|---|---|---|---|---|");
    for ((name, ..), own) in contenders.iter().zip(times) {
        let cell =
            |column: usize| format!("{:.1} s | {:.2}", own[column], own[column] / times[0][column]);
        println!("| {name} | {} | {} |", cell(0), cell(1));
    }
    Ok(())
}

/// The crate's folder in Cargo's cache.
fn fetch(root: &Path) -> Result<PathBuf> {
    fs::create_dir_all(root.join("src"))?;
    fs::write(root.join("src/lib.rs"), "")?;
    generated::write_manifest(root, &format!("{} = \"={}\"", CRATE.0, CRATE.1))?;
    let metadata = succeed(cargo("metadata").arg("--format-version=1").current_dir(root))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == CRATE.0);
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("Cargo did not fetch the crate")?).with_file_name(""))
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let place = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(place)?;
        } else {
            fs::copy(entry.path(), place)?;
        }
    }
    succeed(cargo("fetch").current_dir(to)).map(drop)
}

fn edit(root: &Path) -> Result<()> {
    let (path, start) = (root.join(EDITED.0), EDITED.1);
    let text = fs::read_to_string(&path)?;
    ensure!(text.contains(start), "{} lacks the function to edit", EDITED.0);
    Ok(fs::write(
        path,
        text.replace(start, &format!("{start}\n    core::hint::black_box(pattern);")),
    )?)
}

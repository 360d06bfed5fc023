//! Every format of `cargo probe mutants`, from reports whose verdicts are known.

mod html;
mod json;
mod outcome;
mod review;
mod samples;
mod terminal;

use crate::plain;
use cargo_probe::render::MutantOutput;
use cargo_probe::report::Report;
use clap::Parser;
use std::path::Path;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    output: MutantOutput,
}

fn parse(flags: &[&str]) -> Result<MutantOutput, clap::Error> {
    Command::try_parse_from(["probe"].iter().chain(flags)).map(|command| command.output)
}

pub struct Emitted {
    code: i32,
    stdout: String,
    stderr: String,
}

pub fn emit_in(dir: &Path, report: &Report, flags: &[&str]) -> Emitted {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let code = parse(flags).unwrap().emit_to(report, dir, &mut stdout, &mut stderr).unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Emitted { code, stdout, stderr: plain(&stderr) }
}

fn emit(report: &Report, flags: &[&str]) -> Emitted {
    emit_in(tempfile::tempdir().unwrap().path(), report, flags)
}

/// What `--list` prints on stdout and on stderr.
fn list(report: &Report, flags: &[&str]) -> anyhow::Result<(String, String)> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    parse(flags)?.emit_list_to(report, &mut stdout, &mut stderr)?;
    Ok((String::from_utf8(stdout)?, plain(&String::from_utf8(stderr)?)))
}

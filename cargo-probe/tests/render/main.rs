//! Every report format, from reports whose counts are known.

mod annotations;
mod appearance;
mod browser;
mod changes;
mod chromium;
mod flags;
mod formats;
mod gates;
mod genhtml;
mod html;
mod indexes;
mod long_lines;
mod manual;
mod markdown;
mod mcdc;
mod mutants;
mod paths;
mod per_test;
mod readers;
mod reports;
mod search;
mod terminal;
mod workflows;
mod workspace;

use cargo_probe::render::Output;
use cargo_probe::report::Report;
use clap::Parser;
use std::path::Path;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    output: Output,
}

fn parse(flags: &[&str]) -> Result<Output, clap::Error> {
    Command::try_parse_from(["probe"].iter().chain(flags)).map(|command| command.output)
}

struct Emitted {
    passed: bool,
    stdout: String,
    stderr: String,
}

fn emit_in(dir: &Path, report: &Report, flags: &[&str]) -> anyhow::Result<Emitted> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let passed = parse(flags)?.emit_to(report, dir, &mut stdout, &mut stderr)?;
    let stderr = plain(&String::from_utf8(stderr)?);
    Ok(Emitted { passed, stdout: String::from_utf8(stdout)?, stderr })
}

fn emit(report: &Report, flags: &[&str]) -> Emitted {
    emit_in(tempfile::tempdir().unwrap().path(), report, flags).unwrap()
}

fn plain(coloured: &str) -> String {
    anstream::adapter::strip_str(coloured).to_string()
}

/// The name of the page that the index links to for the file at `path`.
fn page_of(html: &Path, report: &Report, path: &str) -> String {
    let at = report.coverage.files().iter().position(|file| file.path == path).unwrap();
    let index = std::fs::read_to_string(html.join("index.html")).unwrap();
    let link = index.split(r#"<td class="name"><a href=""#).nth(at + 1).unwrap();
    link.split('"').next().unwrap().to_owned()
}

//! Renders the results of `cargo probe mutants`: its flags, and the formats that only it has.

mod annotations;
pub(super) mod diff;
mod json;
mod markdown;
mod outcome;
mod summary;
mod tally;
mod terminal;
pub(super) mod words;

pub(super) use tally::by_file;

use super::destination::{self, Destination, Streams, print};
use super::gates::Minimum;
use super::paths::{Base, Paths};
use crate::report::Report;
use crate::report::mutants::{Mutant, Mutation};
use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Which report of the mutants to make, where to put it and what score to insist on.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Report options")]
#[command(group = ArgGroup::new("one_file").args(["json", "markdown"]))]
#[command(group = ArgGroup::new("in_folder").args(["html", "open"]).multiple(true))]
pub struct MutantOutput {
    /// Write JSON in the report schema of mutation-testing-elements
    #[arg(long, conflicts_with = "summary_only")]
    json: bool,
    /// Write a summary for a pull request, in Markdown
    #[arg(long)]
    markdown: bool,
    /// Print GitHub's workflow commands after the table, to mark the survivors in a pull request
    #[arg(long)]
    annotations: bool,
    /// Write an HTML report, with each survivor marked in its line
    #[arg(long, conflicts_with_all = ["one_file", "output_path", "summary_only"])]
    html: bool,
    /// Write the HTML report and open it in a browser
    #[arg(long, conflicts_with_all = ["one_file", "output_path", "summary_only"])]
    open: bool,
    /// Write the report to this file instead of stdout
    #[arg(long, value_name = "PATH")]
    output_path: Option<PathBuf>,
    /// Write the HTML report to DIR/html
    #[arg(long, value_name = "DIR", requires = "in_folder")]
    #[arg(conflicts_with_all = ["output_path", "one_file"])]
    output_dir: Option<PathBuf>,
    /// Leave the single mutants out of the report
    #[arg(long)]
    summary_only: bool,
    #[command(flatten)]
    paths: Paths,
    /// Exit with 2 if less than MIN percent of the mutants are caught, and otherwise with 0
    #[arg(long, value_name = "MIN")]
    fail_under_mutants: Option<Minimum>,
}

impl MutantOutput {
    /// Whether a document goes to stdout, so that everything else must go to stderr.
    pub fn takes_stdout(&self) -> bool {
        (self.json || self.markdown) && self.output_path.is_none()
    }

    /// Fails now for what would otherwise fail only after the tests have run.
    pub fn check(&self, root: &Path) -> Result<()> {
        self.paths.check(root)
    }

    /// One mutant and its verdict for the terminal, as whole lines with colour codes.
    pub fn announce(&self, report: &Report, mutant: &Mutant) -> String {
        let path = self.paths.of_file(report, Base::Start, mutant.section.file());
        terminal::announcement(report, mutant, path)
    }

    /// Writes the report, prints the summary and returns the exit code.
    ///
    /// `default_dir` stands in for `--output-dir`.
    pub fn emit(&self, report: &Report, default_dir: &Path) -> Result<i32> {
        let stdout = &mut destination::stdout(self.takes_stdout());
        self.emit_to(report, default_dir, stdout, &mut anstream::stderr())
    }

    /// Like `emit`, with the streams given. They get colour codes, but a document has none.
    pub fn emit_to(
        &self,
        report: &Report,
        default_dir: &Path,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Result<i32> {
        self.check(&report.root)?;
        let streams = &mut Streams { stdout, stderr };
        let in_terminal = self.paths.apply(report, Base::Start);
        let in_document = self.paths.apply(report, self.usual_base());
        let summary = summary::render(&in_terminal, mutation_of(&in_terminal)?, self.summary_only);
        let document = self.document(&in_document, &summary)?;
        let destination = self.destination(default_dir);
        destination.deliver(&in_document, &document, &summary, streams)?;

        if self.annotations {
            // GitHub finds a file by no other path.
            let report = Base::Repository.apply(report);
            let (mutation, failures) = (mutation_of(&report)?, self.failures(&report)?);
            let commands = annotations::render(&report, mutation, &failures, self.summary_only);
            destination.print_beside(&commands, streams)?;
        }

        let failures = self.failures(&in_terminal)?;
        for message in &failures {
            print(streams.stderr, &super::summary::error(message))?;
        }
        Ok(match self.fail_under_mutants {
            Some(_) if failures.is_empty() => outcome::PASSED,
            Some(_) => outcome::MISSED,
            None => outcome::exit_code(mutation_of(report)?),
        })
    }

    /// Lists the mutants, which have not been run.
    pub fn emit_list(&self, report: &Report) -> Result<()> {
        self.emit_list_to(report, &mut destination::stdout(true), &mut anstream::stderr())
    }

    /// Like `emit_list`, with the streams given.
    pub fn emit_list_to(
        &self,
        report: &Report,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Result<()> {
        let needs_verdicts = self.markdown || self.annotations || self.html || self.open;
        ensure!(
            !needs_verdicts && self.fail_under_mutants.is_none(),
            "--list runs no mutant, so it has no gate and no format other than --json"
        );
        self.check(&report.root)?;
        let report = self.paths.apply(report, self.usual_base());
        let mutation = mutation_of(&report)?;
        let list =
            if self.json { json::render(&report, mutation)? } else { terminal::list(mutation) };
        let streams = &mut Streams { stdout, stderr };
        let destination = self.output_path.clone().map_or(Destination::Stdout, Destination::File);
        destination.deliver(&report, &list, "", streams)?;
        let unbuilt = words::unbuilt(mutation).map(|text| super::summary::remark(&text));
        print(streams.stderr, &unbuilt.unwrap_or_default())
    }

    fn usual_base(&self) -> Base {
        if self.markdown {
            Base::Repository
        } else if self.json || self.html || self.open {
            Base::Workspace
        } else {
            Base::Start
        }
    }

    fn destination(&self, default_dir: &Path) -> Destination {
        let dir = self.output_dir.as_deref().unwrap_or(default_dir).to_owned();
        match &self.output_path {
            _ if self.html || self.open => Destination::Html { dir, open: self.open },
            Some(path) => Destination::File(path.clone()),
            None if self.takes_stdout() => Destination::Stdout,
            None => Destination::Nowhere,
        }
    }

    /// The report in a format of one file, which is the summary unless a flag chose another.
    fn document(&self, report: &Report, summary: &str) -> Result<String> {
        let mutation = mutation_of(report)?;
        Ok(if self.json {
            json::render(report, mutation)?
        } else if self.markdown {
            markdown::render(report, mutation, &self.failures(report)?, self.summary_only)
        } else {
            anstream::adapter::strip_str(summary).to_string()
        })
    }

    /// Why the gate is missed, if there is one and it is.
    fn failures(&self, report: &Report) -> Result<Vec<String>> {
        let mutation = mutation_of(report)?;
        let failure = |least| outcome::gate_failure(report, mutation, least);
        Ok(Vec::from_iter(self.fail_under_mutants.and_then(failure)))
    }
}

fn mutation_of(report: &Report) -> Result<&Mutation> {
    report.mutation.as_ref().context("this report is not from `cargo probe mutants`")
}

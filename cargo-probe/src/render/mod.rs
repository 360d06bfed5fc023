//! Renders a report: the flags that choose a format, and where each format goes.

mod annotations;
mod cobertura;
mod codecov;
mod destination;
mod gates;
mod html;
mod json;
mod llvm_summary;
mod markdown;
mod mutants;
mod paths;
mod readers;
mod review;
mod summary;
mod templates;
mod text;

pub use gates::Gates;
pub use mutants::MutantOutput;

use crate::report::Report;
use anyhow::{Context, Result};
use clap::ArgGroup;
use destination::{Destination, Streams, print};
use paths::{Base, Paths};
use readers::Dialect;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Which report to make, where to put it and what coverage to insist on.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Report options")]
#[command(group = ArgGroup::new("one_file").args(["lcov", "cobertura", "codecov", "json", "text", "markdown"]))]
#[command(group = ArgGroup::new("for_review").args(["markdown", "annotations"]).multiple(true))]
#[command(group = ArgGroup::new("for_service").args(["lcov", "cobertura", "codecov"]))]
#[command(group = ArgGroup::new("in_folder").args(["html", "open", "text"]).multiple(true))]
pub struct Output {
    /// Write an LCOV trace file
    #[arg(long)]
    lcov: bool,
    /// Write Cobertura XML
    #[arg(long)]
    cobertura: bool,
    /// Write Codecov's JSON
    #[arg(long)]
    codecov: bool,
    /// Write cargo-probe's own JSON, which has every count
    #[arg(long)]
    json: bool,
    /// Write the source with counts in the margin
    #[arg(long)]
    text: bool,
    /// Write a summary for a pull request, in Markdown
    #[arg(long)]
    markdown: bool,
    /// Print GitHub's workflow commands after the table, to mark what was missed in a pull request
    #[arg(long)]
    annotations: bool,
    /// With --markdown or --annotations, compare with this file from `cargo probe save`
    #[arg(long, value_name = "FILE", requires = "for_review")]
    baseline: Option<PathBuf>,
    /// Write an HTML report to target/probe/html
    #[arg(long, conflicts_with_all = ["one_file", "output_path", "summary_only"])]
    html: bool,
    /// Write the HTML report and open it in a browser
    #[arg(long, conflicts_with_all = ["one_file", "output_path", "summary_only"])]
    open: bool,
    /// Write the report to this file instead of stdout
    #[arg(long, value_name = "PATH")]
    output_path: Option<PathBuf>,
    /// Write the HTML report to DIR/html, or the text to DIR/text
    #[arg(long, value_name = "DIR", requires = "in_folder")]
    #[arg(conflicts_with_all = ["output_path", "lcov", "cobertura", "codecov", "json", "markdown"])]
    output_dir: Option<PathBuf>,
    /// Leave out everything but each file's totals
    #[arg(long, conflicts_with = "codecov")]
    summary_only: bool,
    /// List the lines that never ran, after the table
    #[arg(long)]
    show_missing_lines: bool,
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    dialect: Dialect,
    #[command(flatten)]
    gates: Gates,
}

impl Output {
    /// Whether a document goes to stdout, so that everything else must go to stderr.
    pub fn takes_stdout(&self) -> bool {
        let is_one_file = self.lcov || self.cobertura || self.codecov || self.json || self.text;
        (is_one_file || self.markdown) && self.output_path.is_none() && self.output_dir.is_none()
    }

    /// Whether a format shows [`Report::whole`] and [`Report::baseline`].
    pub fn is_for_review(&self) -> bool {
        self.markdown || self.annotations
    }

    pub fn baseline(&self) -> Option<&Path> {
        self.baseline.as_deref()
    }

    /// Fails now for what would otherwise fail only after the tests have run.
    pub fn check(&self, root: &Path) -> Result<()> {
        if let Some(path) = &self.baseline {
            fs::metadata(path)
                .with_context(|| format!("cannot read the baseline {}", path.display()))?;
        }
        self.paths.check(root)
    }

    /// Writes the report and prints the summary. Returns false if a gate was missed.
    ///
    /// `default_dir` stands in for `--output-dir`.
    pub fn emit(&self, report: &Report, default_dir: &Path) -> Result<bool> {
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
    ) -> Result<bool> {
        self.paths.check(&report.root)?;
        let in_terminal = self.paths.apply(report, Base::Start);
        let in_document = self.paths.apply(report, self.usual_base());
        let summary = summary::render(&in_terminal, self.show_missing_lines);
        let plain_summary = anstream::adapter::strip_str(&summary).to_string();
        let document = self.document(&in_document, plain_summary)?;
        // The text ends with the summary.
        let summary = if self.text && self.takes_stdout() { "" } else { &summary };
        let (destination, streams) =
            (self.destination(default_dir), &mut Streams { stdout, stderr });
        destination.deliver(&in_document, &document, summary, streams)?;
        if self.annotations {
            // GitHub finds a file by no other path.
            let report = Base::Repository.apply(report);
            let missed = self.gates.missed(&report);
            let commands = annotations::render(&report, &missed, self.summary_only);
            destination.print_beside(&commands, streams)?;
        }

        let missed = self.gates.missed(&in_terminal);
        for message in &missed {
            print(streams.stderr, &summary::error(message))?;
        }
        Ok(missed.is_empty())
    }

    /// Where the paths in the chosen format start, unless a flag says.
    fn usual_base(&self) -> Base {
        if self.cobertura || self.markdown {
            Base::Repository
        } else if self.json || self.html || self.open {
            // Nobody looks for these paths from the current folder: the JSON names its root, and
            // the HTML holds the source.
            Base::Workspace
        } else {
            Base::Start
        }
    }

    fn destination(&self, default_dir: &Path) -> Destination {
        let dir = self.output_dir.as_deref().unwrap_or(default_dir).to_owned();
        match &self.output_path {
            _ if self.takes_stdout() => Destination::Stdout,
            _ if self.html || self.open => Destination::Html { dir, open: self.open },
            Some(path) => Destination::File(path.clone()),
            None if self.text => Destination::File(dir.join("text").join("index.txt")),
            None => Destination::Nowhere,
        }
    }

    /// The report in a format of one file, which is the summary unless a flag chose another.
    fn document(&self, report: &Report, summary: String) -> Result<String> {
        Ok(if self.lcov {
            let lcov = self.dialect.lcov(&report.coverage);
            if self.summary_only { lcov.summary_only() } else { lcov }.to_string()
        } else if self.cobertura {
            cobertura::render(report, self.dialect, self.summary_only)?
        } else if self.codecov {
            codecov::render(report, self.dialect)?
        } else if self.markdown {
            markdown::render(report, &self.gates.missed(report), self.summary_only)
        } else if self.json {
            json::render(report, self.summary_only)?
        } else if self.text && !self.summary_only {
            text::render(report) + &summary
        } else {
            summary
        })
    }
}

/// Users' text without the characters that would end a line or command a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

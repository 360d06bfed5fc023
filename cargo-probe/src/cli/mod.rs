//! The commands and their flags.

mod shell;
mod split;
mod tools;

pub use shell::{Shell, ShowEnv};
pub use split::parse;
pub use tools::{Debug, Profile, Recording, Trace, TraceReport};

use crate::data::Selection;
use crate::render::Output;
use clap::{Args, Parser, Subcommand};
use std::path::PathBuf;

const PASSED_ON: &str = "Every other argument, and everything after `--`, goes to Cargo and means \
                         what it means there: -p, --workspace, --features, --release and so on.";

/// Coverage, traces, profiles and breakpoints for an unmodified workspace, on stable Rust
#[derive(Parser)]
#[command(name = "cargo-probe", bin_name = "cargo probe", version)]
#[command(after_help = "Without a command, `test` is meant.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run `cargo test` and report what it covered
    #[command(after_help = PASSED_ON)]
    Test(Measure),
    /// Run `cargo nextest run` and report what it covered
    #[command(after_help = PASSED_ON)]
    Nextest(Measure),
    /// Run `cargo run` and report what it covered
    #[command(after_help = PASSED_ON)]
    Run(Measure),
    /// Run a binary, an example or tests, and print what was called
    #[command(after_help = tools::CHOOSING)]
    Trace(Trace),
    /// Run a binary, an example or tests, optimised, and print where the time went
    #[command(after_help = tools::CHOOSING)]
    Profile(Profile),
    /// Run a binary, an example or tests under a prompt with breakpoints
    #[command(after_help = tools::CHOOSING)]
    Debug(Debug),
    /// Print the variables under which any command builds with probes and records
    ShowEnv(ShowEnv),
    /// Report on the stored runs, without building anything
    Report(Report),
    /// Print the tests that ran a line
    Who(Who),
    /// Print the tests that the changes since a git revision can affect
    Affected(Affected),
    /// Write the stored runs to one file, for `--data` on another machine
    Save(Save),
    /// List the probes, and what is not measured and why
    List(List),
    /// Forget the stored runs
    Clean(Clean),
    /// Write the script that teaches LLDB probe's types, and print its path
    LldbScript,
}

#[derive(Args)]
pub struct Measure {
    /// Store the counts for a later `cargo probe report`; implies --no-clean
    #[arg(long)]
    pub no_report: bool,
    /// Add to the counts of earlier runs
    #[arg(long)]
    pub no_clean: bool,
    /// Run every test, and exit with 0 even if some fail
    #[arg(long)]
    pub ignore_run_fail: bool,
    /// Measure tests, benchmarks, examples and #[cfg(test)] code too
    #[arg(long)]
    pub include_tests: bool,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// Which code gets probes.
#[derive(Args, Debug)]
#[command(about = None, long_about = None)]
pub struct Reach {
    /// Put probes into this dependency too; repeat it, or list names with commas
    #[arg(long, value_name = "NAME")]
    dep_coverage: Vec<String>,
    /// Put probes into the members' build scripts too, which then run each time
    #[arg(long)]
    pub include_build_script: bool,
    /// Put probes into the code that an include! takes from OUT_DIR too
    #[arg(long)]
    pub include_out_dir: bool,
    /// Build the runtime without an unstable intrinsic, and so leave out const fn and the
    /// statements in macros' rules
    #[arg(long)]
    pub stable_only: bool,
}

impl Reach {
    pub fn dependencies(&self) -> Vec<String> {
        let names = self.dep_coverage.iter().flat_map(|list| list.split([',', ' ']));
        names.filter(|name| !name.is_empty()).map(Into::into).collect()
    }
}

#[derive(Args)]
pub struct Reporting {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Source {
    /// Read this saved file, or this folder of them, instead of the stored runs; several add up
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Report {
    /// Saved files to add up, as with --data
    #[arg(value_name = "DATA")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub struct Who {
    /// The line; the file may be any unique end of its path
    #[arg(value_name = "FILE:LINE")]
    pub place: String,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Affected {
    /// The revision to compare with; uncommitted work counts as changed
    #[arg(value_name = "REV")]
    pub revision: String,
    /// Print a filter for `cargo nextest run -E`
    #[arg(long)]
    pub nextest_filter: bool,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Save {
    /// The file to write; name it NAME.probe
    pub path: PathBuf,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct List {
    /// List the probes of tests, benchmarks, examples and #[cfg(test)] code too
    #[arg(long)]
    pub include_tests: bool,
    /// List the probes of build scripts too
    #[arg(long)]
    pub include_build_script: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct Clean {
    /// Remove everything else in target/probe too, such as the reports
    #[arg(long)]
    pub all: bool,
}

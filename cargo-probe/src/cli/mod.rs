//! The commands and their flags.

mod mutants;
mod peer;
mod shell;
mod split;
mod tools;
mod words;

pub use mutants::{Limits, Mutants};
pub use shell::{Shell, ShowEnv};
pub use split::{Line, parse, try_parse};
pub use tools::{Debug, Profile, Recording, Trace, TraceReport};

use crate::data::Selection;
use crate::render::Output;
use clap::{Args, Parser, Subcommand};
use std::path::{Path, PathBuf};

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
    /// Build the tests with probes into the file that `nextest --archive-file` runs
    #[command(after_help = PASSED_ON)]
    NextestArchive(Measure),
    /// Run `cargo run` and report what it covered
    #[command(after_help = PASSED_ON)]
    Run(Measure),
    /// Build firmware or a WebAssembly module with probes, and print its path
    #[command(after_help = PASSED_ON)]
    Build(Probing),
    /// Make small changes to the code, and report those that no test notices
    #[command(after_help = mutants::ABOUT)]
    Mutants(Mutants),
    /// Run a binary, an example or tests, and print what was called
    #[command(after_help = tools::CHOOSING)]
    Trace(Trace),
    /// Run a binary, an example or tests, optimised, and print where the time went
    #[command(after_help = tools::CHOOSING)]
    Profile(Profile),
    /// Run a binary, an example or tests under a prompt with breakpoints
    #[command(after_help = tools::CHOOSING)]
    Debug(Debug),
    /// Serve the Debug Adapter Protocol on stdin and stdout, for an editor
    Dap,
    /// Print the variables under which any command builds with probes and records
    ShowEnv(ShowEnv),
    /// Report on the stored runs, without building anything
    #[command(after_help = "-p SPEC reports only that package, and --exclude SPEC leaves it out.")]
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
    /// With --workspace, run none of this package's tests; it stays in the report
    #[arg(long, value_name = "SPEC")]
    pub exclude_from_test: Vec<String>,
    #[command(flatten)]
    pub probing: Probing,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// How a workspace is built for coverage.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Probing {
    /// Measure tests, benchmarks, examples and #[cfg(test)] code too
    #[arg(long, aliases = peer::INCLUDE_TESTS)]
    pub include_tests: bool,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub cfgs: Cfgs,
}

/// Which code gets probes.
#[derive(Args, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
pub struct Reach {
    /// Put probes into this dependency too; repeat it, or list names with commas
    #[arg(long, value_name = "NAME")]
    dep_coverage: Vec<String>,
    /// Put probes into the members' build scripts too, which then run each time
    #[arg(long)]
    pub include_build_script: bool,
    /// Put probes into the members' examples too
    #[arg(long)]
    pub include_examples: bool,
    /// Put no probes into procedural macros, which run on the host
    #[arg(long)]
    pub coverage_target_only: bool,
    /// Put probes into the code that an include! takes from OUT_DIR too
    #[arg(long)]
    pub include_out_dir: bool,
    /// Build the runtime without an unstable intrinsic, and so leave out const fn and the
    /// statements in macros' rules
    #[arg(long)]
    pub stable_only: bool,
}

/// The options of `cfg` that code can see when its coverage is measured.
#[derive(Args, Debug)]
#[command(about = None, long_about = None)]
pub struct Cfgs {
    /// Do not set cfg(coverage)
    #[arg(long)]
    no_cfg_coverage: bool,
    /// Do not set cfg(coverage_nightly), which only a nightly compiler gets
    #[arg(long)]
    no_cfg_coverage_nightly: bool,
}

impl Cfgs {
    pub fn names(&self, is_nightly: bool) -> Vec<String> {
        let all = [
            ("coverage", !self.no_cfg_coverage),
            ("coverage_nightly", is_nightly && !self.no_cfg_coverage_nightly),
        ];
        all.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (*name).to_owned()).collect()
    }
}

impl Reach {
    pub fn members_only(stable_only: bool) -> Self {
        Self { stable_only, ..Self::default() }
    }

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

impl Reporting {
    /// Fails now for what would otherwise fail only after the tests have run.
    pub fn check(&self, root: &Path) -> anyhow::Result<()> {
        self.selection.check(root).and_then(|()| self.output.check(root))
    }
}

#[derive(Args, Clone, Default)]
pub struct Source {
    /// Read this saved file, or this folder of them, instead of the stored runs; several add up
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
    /// Read the counts that a program from `cargo probe build` has written; they add up likewise
    #[arg(long, value_name = "FILE")]
    pub dump: Vec<PathBuf>,
    /// The ELF file of the firmware that wrote the dumps
    #[arg(long, value_name = "FILE", requires = "dump")]
    pub program: Option<PathBuf>,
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

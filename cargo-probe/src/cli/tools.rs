//! The flags of `trace`, `profile` and `debug`.

use super::Reach;
use crate::filter_flags::FilterFlags;
use clap::{ArgGroup, Args, ValueEnum};
use probe_agent::protocol::Selection;
use probe_tools::Filter;
use std::error::Error;
use std::ops::Range;
use std::path::PathBuf;

pub(super) const CHOOSING: &str = "This runs the binary or example that `cargo run` would. With \
    --lib, --test NAME, --tests or another flag that only `cargo test` has for choosing targets, it \
    runs tests, and a plain word filters their names. Every other argument, and everything after \
    `--`, goes to Cargo.";

// What `trace` and `profile` share.
#[derive(Args)]
pub struct Recording {
    /// Write the results to this file instead of stdout
    #[arg(long, value_name = "PATH")]
    pub output_path: Option<PathBuf>,
    /// Run nothing, and print the id, place and real name of each selected probe
    #[arg(long)]
    pub list_probes: bool,
    /// Add no thread or signal handler to the program; Ctrl-C then kills it without results
    #[arg(long)]
    pub leave_signals: bool,
    /// Build the code with this mutant of `cargo probe mutants` written in
    #[arg(long, value_name = "ID")]
    pub mutant: Option<String>,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub filter: FilterFlags,
    /// Only the probes with these ids, END left out; see --list-probes
    #[arg(long, value_name = "START..END", value_parser = ids)]
    ids: Vec<Range<u32>>,
}

impl Recording {
    pub fn selection(&self) -> Selection {
        Selection { ids: self.ids.clone(), ..self.filter.selection() }
    }
}

#[derive(Args)]
pub struct Trace {
    /// Show the arguments and return values of the selected functions
    #[arg(long)]
    pub values: bool,
    /// Print a summary instead of every entry; `repeated` implies --values
    #[arg(long)]
    pub report: Option<TraceReport>,
    /// Past this size in one process, drop the oldest entries [default: 64M]
    #[arg(long, value_name = "BYTES[K|M|G]", value_parser = size)]
    pub memory_limit: Option<usize>,
    /// Cut each value after this many characters [default: 120]
    #[arg(long, value_name = "CHARACTERS")]
    pub value_limit: Option<usize>,
    #[command(flatten)]
    pub recording: Recording,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TraceReport {
    Calls,
    Events,
    Deepest,
    Repeated,
}

#[derive(Args)]
#[command(group = ArgGroup::new("format").args(["tree", "chrome", "folded", "flamegraph", "baseline"]))]
pub struct Profile {
    /// Write the call tree instead of the table of functions
    #[arg(long)]
    pub tree: bool,
    /// Write a timeline of every call, as Chrome trace JSON for Perfetto or Tracy
    #[arg(long)]
    pub chrome: bool,
    /// Write folded stacks, weighed in nanoseconds
    #[arg(long)]
    pub folded: bool,
    /// Write a flame graph, as SVG
    #[arg(long)]
    pub flamegraph: bool,
    /// With --chrome, keep at most this many calls of one process [default: 4000000]
    #[arg(long, value_name = "CALLS", requires = "chrome")]
    #[arg(conflicts_with_all = ["tree", "folded", "flamegraph", "baseline"])]
    pub zone_limit: Option<usize>,
    /// Show this many rows, or `all` [default: 25, and all of a tree]
    #[arg(long, value_name = "ROWS", value_parser = rows)]
    #[arg(conflicts_with_all = ["chrome", "folded", "flamegraph"])]
    pub top: Option<usize>,
    /// Time every call, even of a function that proves too short to time, and subtract nothing
    #[arg(long)]
    pub time_all: bool,
    /// Also write each function's calls and self time to this file, for --baseline and --data
    #[arg(long, value_name = "PATH")]
    pub save: Option<PathBuf>,
    /// Show what has changed since this file was saved, instead of the table of functions
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// Run nothing, and compare this saved file with the baseline
    #[arg(long, value_name = "PATH", requires = "baseline")]
    #[arg(conflicts_with_all = ["tree", "chrome", "folded", "flamegraph", "save", "list_probes"])]
    pub data: Option<PathBuf>,
    /// Fail if a function's calls, or all calls, have grown by more than this since the baseline
    #[arg(long, value_name = "PERCENT", requires = "baseline")]
    #[arg(conflicts_with_all = ["tree", "chrome", "folded", "flamegraph", "list_probes"])]
    pub fail_over_calls: Option<u32>,
    /// Build without optimisation, instead of with --release
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub recording: Recording,
}

#[derive(Args)]
// It is refused with a reason, where an unknown flag would go to Cargo.
#[command(mut_arg("tag", |tag| tag.hide(true)))]
pub struct Debug {
    /// Run to FILE:LINE, FUNCTION or FUNCTION#N, which `if CONDITION` may follow; repeatable
    #[arg(long = "break", value_name = "PLACE")]
    pub breaks: Vec<String>,
    /// Run to a `panic`, an `error`, an event of this name, or `all` of these; repeatable
    #[arg(long, value_name = "WHAT")]
    pub catch: Vec<String>,
    /// Capture no arguments, variables or results
    #[arg(long)]
    pub no_values: bool,
    /// Read the commands from this file, or from /dev/tty, and leave stdin to the program
    #[arg(long, value_name = "PATH")]
    pub commands: Option<PathBuf>,
    /// Give the program this file as its stdin
    #[arg(long, value_name = "PATH")]
    pub stdin: Option<PathBuf>,
    /// Build the code with this mutant of `cargo probe mutants` written in
    #[arg(long, value_name = "ID")]
    pub mutant: Option<String>,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub filter: FilterFlags,
}

fn ids(text: &str) -> Result<Range<u32>, Box<dyn Error + Send + Sync>> {
    let ends = text.split_once("..").and_then(|it| Some(it.0.parse().ok()?..it.1.parse().ok()?));
    let ids = ends.ok_or("write START..END, where END is left out")?;
    Ok(Filter::new().ids(ids.clone()).map(|_| ids)?)
}

fn rows(text: &str) -> Result<usize, &'static str> {
    let rows = if text == "all" { Some(usize::MAX) } else { text.parse().ok() };
    rows.filter(|&rows| rows > 0).ok_or("write a whole number above 0, or `all`")
}

pub(super) fn size(text: &str) -> Result<usize, &'static str> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..].to_ascii_uppercase()[..] {
        "" | "B" => Some(1),
        "K" | "KB" | "KIB" => Some(1 << 10),
        "M" | "MB" | "MIB" => Some(1 << 20),
        "G" | "GB" | "GIB" => Some(1 << 30),
        _ => None,
    };
    let bytes = digits.parse::<usize>().ok().zip(unit).and_then(|(n, unit)| n.checked_mul(unit));
    bytes.filter(|&bytes| bytes > 0).ok_or("write a whole number above 0, such as 500K, 64M or 2G")
}

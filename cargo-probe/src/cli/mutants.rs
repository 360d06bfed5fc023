//! The flags of `mutants`.

use crate::data::Selection;
use crate::render::MutantOutput;
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

pub(super) const ABOUT: &str = "Mutated code runs in your workspace, with your rights. Every other \
    argument, and everything after `--`, goes to `cargo test` and chooses the tests; --jobs also says \
    how many mutants run at once. The exit code is 0 if every mutant was caught, 2 if not, 3 if one \
    timed out, and 4 if the tests fail without a mutant.";

#[derive(Args)]
pub struct Mutants {
    /// Build the mutants and print them, without running any test
    #[arg(long, conflicts_with_all = ["no_run", "data", "save", "markdown", "html", "open", "annotations", "fail_under_mutants"])]
    pub list: bool,
    /// Run only the mutant whose id starts so, and show its test's output; repeatable
    #[arg(long = "mutant", value_name = "ID")]
    pub ids: Vec<String>,
    /// Run only one of N parts of the mutants; count K from 0 or from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Write the results to this file too, for --data; name it NAME.mutants
    #[arg(long, value_name = "PATH")]
    pub save: Option<PathBuf>,
    /// Run nothing, and report on this saved file, or this folder of them; shards add up
    #[arg(long, value_name = "PATH", conflicts_with_all = ["ids", "shard", "save", "no_run"])]
    pub data: Vec<PathBuf>,
    /// Run nothing, and report on the last run
    #[arg(long, conflicts_with_all = ["ids", "shard", "save"])]
    pub no_run: bool,
    /// Forget the verdicts of an interrupted run
    #[arg(long)]
    pub restart: bool,
    /// Run the doc tests too, for each mutant that they reach and no other test catches
    #[arg(long)]
    pub doc_tests: bool,
    /// Build the runtime without an unstable intrinsic, and so put no mutants into a const fn
    #[arg(long)]
    pub stable_only: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub output: MutantOutput,
}

#[derive(Args, Debug)]
#[command(about = None, long_about = None)]
pub struct Limits {
    /// Give each test this long, instead of limits of time and of steps from its baseline
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give each process this much memory [default: a job's share of the machine's, from 1G to 4G]
    #[arg(long, value_name = "BYTES[K|M|G]", value_parser = super::tools::size)]
    pub memory_limit: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// It goes by the id alone, so that all machines agree. Shard N is shard 0.
    pub fn has(self, id: &str) -> bool {
        xxhash_rust::xxh3::xxh3_64(id.as_bytes()) % u64::from(self.count)
            == u64::from(self.index % self.count)
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let numbers = numbers.filter(|&(index, count)| index <= count && count > 0);
    numbers
        .map(|(index, count)| Shard { index, count })
        .ok_or("write K/N, such as 1/4, with K at most N")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a number of seconds above 0")
}

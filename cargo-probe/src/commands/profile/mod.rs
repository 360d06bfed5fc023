//! `profile`: where the time of all processes went.

mod comparison;
mod saved;

use super::agent::{self, Collector, Job};
use crate::cargo_args::CargoArgs;
use crate::workspace::Workspace;
use crate::{cli, files, status};
use anyhow::{Context, Result, ensure};
use comparison::Comparison;
use inferno::flamegraph;
use probe_agent::protocol::{Recorder, Results, Selection};
use probe_core::SyntaxTag;
use probe_tools::{Profile, Profiler};
use saved::Saved;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

const USUAL_ROWS: usize = 25;

pub fn profile(workspace: &Workspace, options: &cli::Profile, mut args: CargoArgs) -> Result<i32> {
    let selection = options.recording.selection();
    for tag in &selection.tags {
        ensure!(
            matches!(tag, SyntaxTag::Function | SyntaxTag::Event),
            "`profile` times only functions and events; `trace` takes --tag {}",
            tag.to_string().to_lowercase()
        );
    }
    let has_profile = args.has("--release") || args.has("--profile");
    ensure!(!(has_profile && options.debug), "give only one of --debug, --release and --profile");
    if !has_profile && !options.debug {
        args.add_switch("--release");
    }
    // Only a timeline needs the single zones.
    let zone_limit =
        options.chrome.then(|| options.zone_limit.unwrap_or(Profiler::DEFAULT_ZONE_LIMIT));
    let recorder = Recorder::Profiler { zone_limit, is_adaptive: !options.time_all };
    let job = Job { flags: &options.recording, recorder, captures_values: false };
    if let Some(path) = &options.save {
        ensure!(!path.is_dir(), "--save needs a file, but {} is a folder", path.display());
        ensure!(
            options.baseline.as_deref().map(files::resolve) != Some(files::resolve(path)),
            "--save would replace the baseline, so that a second try passes; give it another file"
        );
    }
    let baseline = options.baseline.as_deref().map(Saved::read).transpose()?;
    let mut sum = Sum {
        options,
        baseline: baseline.as_ref(),
        profile: Profile::default(),
        programs: BTreeSet::new(),
        has_lost_process: false,
        has_ended: false,
    };
    let code = agent::record(workspace, &job, &args, &mut sum)?;
    if !sum.has_ended {
        return Ok(code);
    }
    let new = sum.summary(code == 0);
    if let Some(path) = &options.save {
        new.write(path)?;
    }
    Ok(match &baseline {
        Some(old) if code == 0 => gate(&Comparison::new(old, &new), options),
        _ => code,
    })
}

/// Compares the file `data` with the baseline, which needs no workspace.
pub fn compare_saved(data: &Path, options: &cli::Profile, args: &CargoArgs) -> Result<i32> {
    // No Cargo is there to refuse a misspelt gate.
    ensure!(
        args.is_empty(),
        "--data runs nothing, so it takes no unknown flag and none for Cargo or the program"
    );
    let old = Saved::read(options.baseline.as_deref().context("--data needs --baseline")?)?;
    ensure!(
        options.recording.selection() == Selection::default(),
        "--data compares whole files; give the filter flags to the runs that save them"
    );
    let (new, destination) = (Saved::read(data)?, options.recording.output_path.as_deref());
    let comparison = Comparison::new(&old, &new);
    agent::output::prepare(destination)?;
    agent::output::write(destination, &comparison.table(options.top.unwrap_or(USUAL_ROWS)))?;
    Ok(gate(&comparison, options))
}

/// The code to exit with.
fn gate(comparison: &Comparison, options: &cli::Profile) -> i32 {
    let misses = options.fail_over_calls.map_or(Vec::new(), |percent| comparison.misses(percent));
    misses.iter().for_each(|miss| status::error(format_args!("--fail-over-calls: {miss}")));
    i32::from(!misses.is_empty())
}

struct Sum<'a> {
    options: &'a cli::Profile,
    baseline: Option<&'a Saved>,
    profile: Profile,
    programs: BTreeSet<String>,
    has_lost_process: bool,
    /// The program was run, and its results are in.
    has_ended: bool,
}

impl Collector for Sum<'_> {
    fn add(&mut self, process: &agent::NamedProcess, results: Results) {
        let Results::Profile(mut profile) = results else { return };
        profile.name_process(process.id, &process.program);
        self.profile.merge(&profile);
        self.programs.insert(process.program.clone());
    }

    fn lose_process(&mut self) {
        self.has_lost_process = true;
    }

    fn render(&mut self) -> Result<String> {
        self.has_ended = true;
        let rows = self.options.top.unwrap_or(USUAL_ROWS);
        if let Some(old) = self.baseline {
            return Ok(Comparison::new(old, &self.summary(true)).table(rows));
        }
        let (profile, has_calls) = (&self.profile, !self.programs.is_empty());
        let document = match self.options {
            cli::Profile { chrome: true, .. } => profile.chrome_trace().to_string(),
            cli::Profile { folded: true, .. } => profile.folded().to_string(),
            cli::Profile { flamegraph: true, .. } => self.flamegraph()?,
            _ if !has_calls => String::new(),
            cli::Profile { tree: true, top, .. } => first_rows(profile.call_tree(), *top),
            // The table starts with the caveats.
            _ => return Ok(first_rows(profile, Some(rows))),
        };
        if has_calls {
            status::note(profile.caveats().to_string().trim_end());
        }
        Ok(document)
    }
}

/// A precision has only 16 bits, so more rows than that means all.
fn first_rows(table: impl Display, rows: Option<usize>) -> String {
    match rows.filter(|&rows| u16::try_from(rows).is_ok()) {
        Some(rows) => format!("{table:.rows$}"),
        None => table.to_string(),
    }
}

impl Sum<'_> {
    fn summary(&self, has_succeeded: bool) -> Saved {
        let is_whole = has_succeeded && !self.has_lost_process;
        let flags = &self.options.recording;
        Saved::new(&self.profile, flags.selection(), flags.reach.clone(), is_whole)
    }

    /// Unlike the library's, it has the programs as its title.
    fn flamegraph(&self) -> Result<String> {
        let stacks = self.profile.folded().to_string();
        ensure!(!stacks.is_empty(), "no time was measured, so there is no flame graph to draw");
        let mut options = flamegraph::Options::default();
        options.title = Vec::from_iter(self.programs.iter().map(String::as_str)).join(", ");
        options.count_name = "ns".to_owned();
        options.deterministic = true;
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, stacks.lines(), &mut svg)
            .context("cannot draw the flame graph; --folded gives its data")?;
        Ok(String::from_utf8(svg)?)
    }
}

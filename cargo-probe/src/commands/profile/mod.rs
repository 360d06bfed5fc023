//! `profile`: where the time of all processes went.

mod exclusion_hint;

use super::agent::{self, Collector, Job};
use crate::cargo_args::CargoArgs;
use crate::workspace::Workspace;
use crate::{cli, status};
use anyhow::{Context, Result, ensure};
use inferno::flamegraph;
use probe_agent::protocol::{Recorder, Results};
use probe_core::SyntaxTag;
use probe_tools::{Profile, Profiler};
use std::collections::BTreeSet;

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
    let recorder = Recorder::Profiler { zone_limit };
    let job = Job { flags: &options.recording, recorder, captures_values: false };
    let mut sum = Sum { options, profile: Profile::default(), programs: BTreeSet::new() };
    let code = agent::record(workspace, &job, &args, &mut sum)?;
    exclusion_hint::suggest(&sum.profile, &selection.excluded_functions, &workspace.events())?;
    Ok(code)
}

struct Sum<'a> {
    options: &'a cli::Profile,
    profile: Profile,
    programs: BTreeSet<String>,
}

impl Collector for Sum<'_> {
    fn add(&mut self, process: &agent::NamedProcess, results: Results) {
        let Results::Profile(mut profile) = results else { return };
        profile.name_process(process.id, &process.program);
        self.profile.merge(&profile);
        self.programs.insert(process.program.clone());
    }

    fn render(&mut self) -> Result<String> {
        let (profile, has_calls) = (&self.profile, !self.programs.is_empty());
        let document = match self.options {
            cli::Profile { chrome: true, .. } => profile.chrome_trace().to_string(),
            cli::Profile { folded: true, .. } => profile.folded().to_string(),
            cli::Profile { flamegraph: true, .. } => self.flamegraph()?,
            _ if !has_calls => String::new(),
            cli::Profile { tree: true, .. } => profile.call_tree().to_string(),
            // The table ends in the caveats.
            _ => return Ok(profile.to_string()),
        };
        if has_calls {
            status::note(profile.caveats().to_string().trim_end());
        }
        Ok(document)
    }
}

impl Sum<'_> {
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

//! `--break` and `--catch`, which are checked against every program before any runs.

use super::breakpoints::check_arguments;
use super::command::{self, Wanted};
use super::sources::Sources;
use anyhow::{Context, Result, bail};
use probe_agent::protocol::debug::{Report, Spec, Target};
use probe_agent::protocol::{Question, Results};

/// The places, and then the catches.
pub fn specs(sources: Sources, breaks: &[Wanted], catches: &[String]) -> Vec<Spec> {
    let places = breaks.iter().flat_map(|wanted| {
        wanted.places.iter().map(move |place| Spec {
            condition: wanted.condition.clone(),
            ..Spec::new(Target::Place(sources.for_process(place)))
        })
    });
    places.chain(catches.iter().map(|what| Spec::new(command::catch(what)))).collect()
}

/// Fails unless some program has the place or event of each of `specs`.
pub fn check(
    sources: Sources,
    specs: &[Spec],
    ask_programs: impl FnOnce(Question) -> Result<Vec<(String, Results)>>,
) -> Result<()> {
    let asked = Vec::from_iter(specs.iter().filter_map(|spec| match spec.target {
        Target::Place(_) => Some((spec, "--break")),
        Target::Event(_) => Some((spec, "--catch")),
        _ => None,
    }));
    if asked.is_empty() {
        return Ok(());
    }
    let targets = asked.iter().map(|(spec, _)| spec.target.clone()).collect();
    let answers = ask_programs(Question::Breakpoints(targets))?;
    for (at, (spec, flag)) in asked.into_iter().enumerate() {
        let replies = answers.iter().filter_map(|(_, results)| match results {
            Results::Breakpoints(replies) => replies.get(at),
            _ => None,
        });
        judge(sources, spec, replies).context(flag)?;
    }
    Ok(())
}

fn judge<'a>(
    sources: Sources,
    spec: &Spec,
    replies: impl Iterator<Item = &'a Report>,
) -> Result<()> {
    let mut refusals = Vec::new();
    for reply in replies {
        match reply {
            Report::Placed(spots, _) => return check_arguments(sources, spec, spots),
            Report::Refused(why) => refusals.push(why),
            _ => {}
        }
    }
    // The longest has the most near matches.
    let why = refusals.iter().max_by_key(|why| why.len()).context("no program has probes")?;
    bail!("{why}")
}

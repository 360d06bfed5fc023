//! `--break` and `--catch`, which are checked against every program before any runs.

use super::breakpoints::check_variables;
use super::sources::Sources;
use anyhow::{Context, Error, Result, bail, ensure};
use probe_agent::protocol::debug::{Condition, Report, Spec, Target};
use probe_agent::protocol::{Question, Results};
use std::str::FromStr;

/// What follows `break`.
#[derive(Debug, PartialEq)]
pub struct Wanted {
    pub places: Vec<String>,
    pub condition: Option<Condition>,
    /// Whether to keep it for later processes if no present one has the place.
    pub is_pending: bool,
}

impl FromStr for Wanted {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = format!(" {text} ");
        let (place, condition) = match text.split_once(" if ") {
            Some((place, condition)) => (place, Some(condition.parse().map_err(Error::msg)?)),
            None => (&text[..], None),
        };
        let pending = place.trim().strip_prefix("--pending");
        let place = pending.unwrap_or(place).trim();
        ensure!(
            !place.is_empty(),
            "a breakpoint needs a place, such as `file.rs:12` or a function"
        );
        // Paths, and the names of trait methods, may have spaces.
        let places = match place.split_whitespace().all(|it| it.parse::<u32>().is_ok()) {
            true => place.split_whitespace().map(str::to_owned).collect(),
            false => vec![place.to_owned()],
        };
        Ok(Self { places, condition, is_pending: pending.is_some() })
    }
}

pub fn catch(what: &str) -> Target {
    match what {
        "panic" => Target::Panic,
        "error" => Target::Error,
        "all" => Target::AllEvents,
        name => Target::Event(name.trim_matches('"').to_owned()),
    }
}

/// The places, and then the catches.
pub fn specs(sources: Sources, breaks: &[Wanted], catches: &[String]) -> Vec<Spec> {
    let places = breaks.iter().flat_map(|wanted| {
        wanted.places.iter().map(move |place| Spec {
            condition: wanted.condition.clone(),
            ..Spec::new(Target::Place(sources.for_process(place)))
        })
    });
    places.chain(catches.iter().map(|what| Spec::new(catch(what)))).collect()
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
            Report::Placed(spots, _) => return check_variables(sources, spec, spots),
            Report::Refused(why) => refusals.push(why),
            _ => {}
        }
    }
    // The longest has the most near matches.
    let why = refusals.iter().max_by_key(|why| why.len()).context("no program has probes")?;
    bail!("{why}")
}

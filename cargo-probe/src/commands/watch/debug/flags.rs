//! `--break` and `--catch`, which are checked against every program before any runs.

use super::super::exchange::Answer;
use super::breakpoints::check_condition;
use super::command::{self, Wanted};
use super::sources::Sources;
use crate::agent::debug::protocol::{Report, Spec, Target, Wire};
use crate::agent::request::Request;
use anyhow::{Context, Result, bail};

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
    mut request: Request,
    ask_programs: impl FnOnce(&Request) -> Result<Vec<Answer>>,
) -> Result<()> {
    let mut asked = Vec::new();
    for spec in specs {
        let (key, flag, text) = match &spec.target {
            Target::Place(place) => ("place", "--break", place),
            Target::Event(name) => ("event", "--catch", name),
            _ => continue,
        };
        request = request.with(key, [text]);
        asked.push((spec, flag));
    }
    if asked.is_empty() {
        return Ok(());
    }
    let answers = ask_programs(&request.with("tool", ["places"]))?;
    let mut unread: Vec<&[u8]> = answers.iter().map(|it| &it.places[..]).collect();
    for (spec, flag) in asked {
        let replies: Vec<Report> = unread.iter_mut().flat_map(Report::receive).collect();
        judge(sources, spec, &replies).context(flag)?;
    }
    Ok(())
}

fn judge(sources: Sources, spec: &Spec, replies: &[Report]) -> Result<()> {
    let mut refusals = Vec::new();
    for reply in replies {
        match reply {
            Report::Placed(spots, _) => return check_condition(sources, spec, spots),
            Report::Refused(why) => refusals.push(why),
            _ => {}
        }
    }
    // The longest has the most near matches.
    let why = refusals.iter().max_by_key(|why| why.len()).context("no program has probes")?;
    bail!("{why}")
}

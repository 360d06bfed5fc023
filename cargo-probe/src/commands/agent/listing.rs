//! Asks the built programs which probes a filter selects. Only the compiler knows the real names.

use super::build::{Builder, Built};
use super::exchange::Exchange;
use super::output;
use crate::cargo;
use anyhow::{Result, ensure};
use probe_agent::protocol::{Question, Request, Results, Selection, Spot, Task};
use probe_core::Site;

pub struct Listed {
    /// As in reports, if the file has probes of ours.
    pub path: String,
    pub spot: Spot,
}

/// The name of each program, and its answer. The agent ends it before its constructors run.
pub fn before_main(
    builder: &Builder,
    built: &Built,
    exchange: &Exchange,
    selection: &Selection,
    question: Question,
) -> Result<Vec<(String, Results)>> {
    let task = Task::Answer { question, helpers: built.helpers.clone() };
    let run = || {
        let output = cargo::capture(&mut builder.run())?;
        let complaint = cargo::complaint(&output);
        ensure!(output.status.success(), "cannot ask the program for its probes: {complaint}");
        Ok(())
    };
    let request = Request { selection: selection.clone(), task };
    let mut programs = Vec::new();
    for answer in exchange.ask(&request, run, |()| false)?.1 {
        let name = built.programs.name(&answer.process).program;
        programs.extend(answer.results()?.map(|results| (name, results)));
    }
    Ok(programs)
}

/// The name and the selected probes of each program.
pub fn ask(
    builder: &Builder,
    built: &Built,
    exchange: &Exchange,
    selection: &Selection,
) -> Result<Vec<(String, Vec<Listed>)>> {
    let listed = |spot: Spot| Listed { path: built.names.path(spot.site.section().file()), spot };
    let answers = before_main(builder, built, exchange, selection, Question::Probes)?;
    let programs = answers.into_iter().filter_map(|(name, results)| match results {
        Results::Probes(spots) => Some((name, spots.into_iter().map(listed).collect())),
        _ => None,
    });
    Ok(programs.collect())
}

pub fn render(programs: &[(String, Vec<Listed>)]) -> String {
    let line = |Listed { path, spot: Spot { id, site } }: &Listed| {
        format!(
            "{id:>6}  {path}:{}: {} in {}\n",
            site.section().line(),
            kind(site),
            site.function()
        )
    };
    let section =
        |(name, probes): &(String, Vec<_>)| (name.clone(), probes.iter().map(line).collect());
    output::sections(programs.iter().map(section).collect())
}

/// Which outcome it is, or else which syntax.
pub fn kind(site: &Site) -> String {
    site.outcome().map_or(site.kind().to_string(), |outcome| format!("{outcome:?}"))
}

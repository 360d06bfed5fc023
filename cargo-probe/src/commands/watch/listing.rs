//! Asks the built programs which probes a filter selects. Only the compiler knows the real names.

use super::build::{Builder, Built};
use super::exchange::{Answer, Exchange};
use super::output;
use crate::agent::request::Request;
use crate::{cargo, files};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listed {
    /// As in reports, if the file has probes of ours.
    pub path: String,
    pub line: u32,
    pub last_line: u32,
    pub kind: String,
    pub function: String,
    pub id: u32,
}

/// Each program's answer to a `request` after which the agent ends it, before its constructors.
pub fn before_main(
    builder: &Builder,
    built: &Built,
    exchange: &Exchange,
    request: &Request,
) -> Result<Vec<Answer>> {
    let helpers = built.helpers.iter().map(|path| files::utf8(path)).collect::<Result<Vec<_>>>()?;
    let run = || {
        let output = cargo::capture(&mut builder.run())?;
        let complaint = cargo::complaint(&output);
        ensure!(output.status.success(), "cannot ask the program for its probes: {complaint}");
        Ok(())
    };
    Ok(exchange.ask(&request.clone().with("helper", helpers), run, |()| false)?.1)
}

/// The name and the selected probes of each program.
pub fn ask(
    builder: &Builder,
    built: &Built,
    exchange: &Exchange,
    selection: &Request,
) -> Result<Vec<(String, Vec<Listed>)>> {
    let answers = before_main(builder, built, exchange, &selection.clone().with("tool", ["list"]))?;

    let parse = |line: &str| {
        let fields: Vec<&str> = line.splitn(6, '\t').collect();
        let [id, kind, function, line, last_line, file] = fields[..] else { return None };
        Some(Listed {
            path: built.names.path(file),
            line: line.parse().ok()?,
            last_line: last_line.parse().ok()?,
            kind: kind.to_owned(),
            function: function.to_owned(),
            id: id.parse().ok()?,
        })
    };
    let programs = answers.into_iter().map(|answer| {
        (answer.program, answer.results.unwrap_or_default().lines().filter_map(parse).collect())
    });
    Ok(programs.collect())
}

pub fn render(programs: &[(String, Vec<Listed>)]) -> String {
    let line = |Listed { id, path, line, kind, function, .. }: &Listed| {
        format!("{id:>6}  {path}:{line}: {kind} in {function}\n")
    };
    let parts = programs.iter().map(|(name, probes)| (name, probes.iter().map(line).collect()));
    let parts: Vec<(&String, String)> = parts.collect();
    output::sections(parts.iter().map(|(name, text)| (name, &text[..])))
}

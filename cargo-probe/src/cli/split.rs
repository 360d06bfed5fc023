//! Tells our flags from Cargo's, with which they mix in any order.

use super::peer::{self, Answer};
use super::words::{Words, is_flag, name_of, spells, takes_next};
use super::{Cfgs, Cli, Command, Reach, Report, Reporting, Source};
use crate::cargo_args::CargoArgs;
use crate::render::Gates;
use clap::error::{Error, ErrorKind, Result};
use clap::{Args, CommandFactory, Parser};
use std::ffi::{OsStr, OsString};
use std::iter::Peekable;

const RUNNERS: &[&str] = &["test", "nextest", "nextest-archive", "run", "build", "mutants"];
const WITH_AGENT: &[&str] = &["trace", "profile", "debug"];

/// A command line, taken apart.
pub struct Line {
    pub command: Command,
    pub cargo_args: CargoArgs,
    pub warnings: Vec<String>,
}

/// Splits the arguments into ours and Cargo's. Exits after a usage error or `--help`.
pub fn parse(words: impl IntoIterator<Item = OsString>) -> Line {
    let words = Vec::from_iter(words);
    try_parse(words.clone()).unwrap_or_else(|error| {
        // Clap's code would say that a mutant has survived.
        let command = Words::read(words, &Cli::command()).ok().and_then(|words| words.command);
        if error.use_stderr() && command.is_some_and(|name| name == "mutants") {
            let _ = error.print();
            std::process::exit(1);
        }
        error.exit()
    })
}

pub fn try_parse(words: impl IntoIterator<Item = OsString>) -> Result<Line> {
    let mut definition = Cli::command();
    definition.build();
    let Words { command, is_late, rest } = Words::read(words, &definition)?;
    let name = command.unwrap_or_else(|| "test".into());
    let mut sorter = Sorter { definition: &definition, sorted: Sorted::default() };
    match definition.find_subcommand(&name).filter(|_| name != "help") {
        Some(subcommand) => sorter.sort(subcommand, rest)?,
        None => sorter.sorted.ours = rest,
    }
    let Sorted { ours, theirs, mut warnings } = sorter.sorted;
    let words = ["cargo probe".into(), name.clone()].into_iter().chain(ours.clone());
    let mut command = Cli::try_parse_from(words)?.command;

    let given =
        |belongs: fn(&OsStr) -> bool| ours.iter().find(|it| belongs(it)).map(|it| name_of(it));
    let (gate, report_flag) = (given(is_among::<Gates>), given(is_among::<Reporting>));
    let only_builds = matches!(command, Command::NextestArchive(_));
    if let Command::Test(options)
    | Command::Nextest(options)
    | Command::NextestArchive(options)
    | Command::Run(options) = &mut command
    {
        if options.no_report || only_builds {
            let remedy = "give it to a later `cargo probe report`";
            if let Some(gate) = gate {
                return Err(usage(format!("this makes no report for {gate} to judge; {remedy}")));
            }
            warnings.extend(report_flag.iter().map(|it| format!("{it} has no effect; {remedy}")));
        }
        options.reporting.selection.exclude(theirs.values("--exclude"));
    } else if is_late
        && theirs.chooses_tests()
        && !WITH_AGENT.iter().chain(RUNNERS).any(|it| name == *it)
    {
        let name = name.display();
        return Err(usage(format!(
            "`{name}` runs no tests; to filter by that word, start with `test`"
        )));
    }

    // That is what `--no-run` means to cargo-llvm-cov. Without such a flag it is Cargo's.
    if theirs.has("--no-run") && report_flag.is_some() {
        command = match command {
            Command::Test(options) | Command::Nextest(options) if !options.no_report => {
                let (source, reporting) = (Source::default(), options.reporting);
                Command::Report(Report { files: Vec::new(), source, reporting })
            }
            other => other,
        };
    }
    if let Command::Report(Report { reporting, .. }) = &mut command {
        reporting.selection.exclude(theirs.values("--exclude"));
        reporting.selection.keep_only(theirs.values("--package"));
    }
    Ok(Line { command, cargo_args: theirs, warnings })
}

#[derive(Default)]
struct Sorted {
    ours: Vec<OsString>,
    theirs: CargoArgs,
    warnings: Vec<String>,
}

struct Sorter<'a> {
    definition: &'a clap::Command,
    sorted: Sorted,
}

impl Sorter<'_> {
    fn sort(&mut self, subcommand: &clap::Command, words: Vec<OsString>) -> Result<()> {
        let name = subcommand.get_name();
        let has_agent = WITH_AGENT.contains(&name);
        let starts_cargo = has_agent || RUNNERS.contains(&name);
        let mut flags = words.iter().take_while(|word| *word != "--");
        let runs_program =
            name == "run" || has_agent && !flags.any(|it| CargoArgs::is_test_target(it));
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            if let Some(flag) = subcommand.get_arguments().find(|flag| spells(&word, flag)) {
                let value = words.next_if(|value| takes_next(&word, flag) && value != "--");
                self.sorted.ours.extend([word].into_iter().chain(value));
            } else if peer::COMMANDS.contains(&name) && self.answers(name, &word, &mut words)? {
                continue;
            } else if !starts_cargo && !CargoArgs::knows(&word) {
                self.sorted.ours.push(word);
            } else if word == "--" || (runs_program && !is_flag(&word)) {
                // For `cargo run`, the first plain word starts the program's own arguments.
                self.sorted.theirs.tail = std::iter::once(word).chain(words.by_ref()).collect();
            } else {
                self.sorted.theirs.push(word, &mut words);
            }
        }
        let mut unmarked = self.sorted.theirs.tail.iter().take_while(|word| *word != "--");
        match unmarked.find(|word| is_among::<Gates>(word) || name_of(word) == "--fail-over-calls")
        {
            Some(gate) => Err(usage(format!(
                "{} would go to the program; put it before the program's arguments, or those after `--`",
                name_of(gate)
            ))),
            None => Ok(()),
        }
    }

    /// Deals with `word`, which `command` lacks, if it is a flag of cargo-llvm-cov.
    fn answers(
        &mut self,
        command: &str,
        word: &OsStr,
        rest: &mut Peekable<impl Iterator<Item = OsString>>,
    ) -> Result<bool> {
        let name = name_of(word);
        if let Some(flag) = peer::find(&name) {
            if flag.takes_value && *word == *name && rest.next_if(|it| !is_flag(it)).is_none() {
                return Err(usage(format!("{name} needs a value")));
            }
            match flag.answer {
                Answer::Accepted => {}
                Answer::Ignored(why) => self.warn(format!("{name} has no effect: {why}")),
                Answer::Refused(advice) => {
                    return Err(usage(format!("{name} is not supported: {advice}")));
                }
            }
            return Ok(true);
        }

        let shared = self.definition.get_subcommands();
        let shared = shared.filter(|it| peer::COMMANDS.contains(&it.get_name()));
        let owners: Vec<_> = shared
            .filter_map(|it| Some((it, it.get_arguments().find(|flag| spells(word, flag))?)))
            .collect();
        let Some((_, flag)) = owners.first().filter(|_| !CargoArgs::knows(word)) else {
            return Ok(false);
        };
        let chooses_probes = is_among::<Reach>(word) || flag.get_id() == "include_tests";
        if command == "report" && (chooses_probes || is_among::<Cfgs>(word)) {
            rest.next_if(|_| takes_next(word, flag));
            self.warn(format!("{name} has no effect here: give it to the runs that measure"));
            return Ok(true);
        }
        let owners = Vec::from_iter(owners.iter().map(|(it, _)| format!("`{}`", it.get_name())));
        Err(usage(format!("`{command}` has no {name}; give it to {}", owners.join(" or "))))
    }

    fn warn(&mut self, message: String) {
        self.sorted.warnings.push(message);
    }
}

/// Whether `word` is one of the flags that make up a `T`.
fn is_among<T: Args>(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"--")
        && T::augment_args(clap::Command::new("")).get_arguments().any(|flag| spells(word, flag))
}

fn usage(message: String) -> Error {
    Error::raw(ErrorKind::ArgumentConflict, message + "\n")
}

#[cfg(test)]
mod tests;

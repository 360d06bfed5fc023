//! Tells our flags from Cargo's, with which they mix in any order.

use super::{Cli, Command};
use crate::cargo_args::CargoArgs;
use clap::{CommandFactory, Parser};
use std::ffi::OsString;

/// Splits the arguments into ours and Cargo's. Exits after a usage error or `--help`.
pub fn parse(words: impl IntoIterator<Item = OsString>) -> (Command, CargoArgs) {
    try_parse(words).unwrap_or_else(|error| error.exit())
}

fn try_parse(
    words: impl IntoIterator<Item = OsString>,
) -> clap::error::Result<(Command, CargoArgs)> {
    let mut words = words.into_iter().peekable();
    // Cargo repeats the name of an external subcommand.
    words.next_if(|word| word == "probe");
    let is_command = |word: &OsString| {
        !word.as_encoded_bytes().starts_with(b"-")
            || ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag)
    };
    let name = words.next_if(is_command).unwrap_or_else(|| "test".into());
    if name == "nextest" {
        words.next_if(|word| word == "run");
    }

    let mut definition = Cli::command();
    definition.build();
    let mut ours = vec!["cargo probe".into(), name.clone()];
    let mut theirs = CargoArgs::default();
    let Some(subcommand) = definition.find_subcommand(&name).filter(|_| name != "help") else {
        return Ok((Cli::try_parse_from(ours.into_iter().chain(words))?.command, theirs));
    };
    let has_agent = name == "trace" || name == "profile" || name == "debug";
    let starts_cargo = has_agent || ["test", "nextest", "run"].iter().any(|runner| name == *runner);
    let words: Vec<OsString> = words.collect();
    let mut flags = words.iter().take_while(|word| *word != "--");
    let runs_program = name == "run" || has_agent && !flags.any(|it| CargoArgs::is_test_target(it));
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        let is_flag = word.as_encoded_bytes().starts_with(b"-");
        if let Some(flag) = subcommand.get_arguments().find(|flag| spells(&word, flag)) {
            let has_value = word.as_encoded_bytes().contains(&b'=');
            ours.push(word);
            if flag.get_action().takes_values() && !has_value && !flag.is_require_equals_set() {
                ours.extend(words.next_if(|value| value != "--"));
            }
        } else if !starts_cargo && !CargoArgs::knows(&word) {
            ours.push(word);
        } else if word == "--" || (runs_program && !is_flag) {
            // For `cargo run`, the first plain word starts the program's own arguments.
            theirs.tail = std::iter::once(word).chain(words.by_ref()).collect();
        } else {
            theirs.push(word, &mut words);
        }
    }
    Ok((Cli::try_parse_from(ours)?.command, theirs))
}

fn spells(word: &OsString, flag: &clap::Arg) -> bool {
    let word = word.to_string_lossy();
    match word.strip_prefix("--") {
        Some(long) => {
            let name = long.split('=').next();
            let mut names =
                flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default());
            names.any(|known| Some(known) == name)
        }
        None => flag.get_short().is_some_and(|short| word == format!("-{short}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Measure;

    fn split(line: &str) -> (Measure, String) {
        let (command, theirs) = try_parse(line.split(' ').map(OsString::from)).unwrap();
        let (Command::Test(ours) | Command::Nextest(ours) | Command::Run(ours)) = command else {
            panic!("`{line}` runs nothing");
        };
        let words = theirs.except(&[]).chain(theirs.tail.iter().cloned());
        (ours, words.map(|word| word.into_string().unwrap()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn our_flags_mix_with_cargos_in_any_order() {
        let (ours, theirs) =
            split("probe test -p a --output-path x name --lcov --lib --no-clean -- --no-report");
        assert!(ours.no_clean && !ours.no_report);
        assert_eq!(theirs, "--package a name --lib -- --no-report");
    }

    #[test]
    fn test_is_the_default_command() {
        assert_eq!(split("probe --workspace --no-report").1, "--workspace");
    }

    #[test]
    fn a_programs_arguments_start_at_the_first_plain_word() {
        let (ours, theirs) = split("run --bin tool --no-clean input --no-report -p x");
        assert!(ours.no_clean && !ours.no_report);
        assert_eq!(theirs, "--bin tool input --no-report -p x");
    }

    #[test]
    fn short_flags_may_be_joined() {
        assert_eq!(
            split("test -qpa -rF=b -j -1").1,
            "--quiet --package a --release --features b -j -1"
        );
    }

    #[test]
    fn nextest_takes_its_own_run_or_none() {
        assert_eq!(split("nextest run -E all()").1, split("nextest -E all()").1);
    }

    #[test]
    fn a_command_that_starts_no_cargo_refuses_unknown_flags() {
        assert!(try_parse(["report", "--lcvo"].map(OsString::from)).is_err());
        assert!(try_parse(["report", "--release"].map(OsString::from)).is_ok());
    }
}

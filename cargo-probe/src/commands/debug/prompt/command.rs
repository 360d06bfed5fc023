//! Reads a line as a command. Names are never guessed, so a slip cannot resume the program.

use super::help;
use crate::commands::debug::flags::{Wanted, catch};
use anyhow::{Context, Error, Result, bail, ensure};
use probe_agent::protocol::debug::{Motion, Target, Template, is_path};
use std::str::FromStr;

#[derive(Debug, PartialEq)]
pub enum Command {
    Break { wanted: Wanted, is_once: bool },
    Log(Wanted, Template),
    Catch(Target),
    Breakpoints,
    Delete(Vec<u32>),
    Clear,
    Enable(Vec<u32>, bool),
    Ignore(u32, u64),
    Resume(Motion),
    Backtrace(Option<usize>),
    Up(usize),
    Down(usize),
    Frame(Option<usize>),
    List(Option<u32>),
    Where,
    Probes,
    Arguments(Option<String>),
    Locals,
    Print(String),
    Threads(Option<u32>),
    Error,
    Help(Option<String>),
    Quit,
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (topic, rest) = (help::find(word)?, rest.trim());
        let usage = || format!("write `{}`", topic.usage());
        let words: Vec<&str> = rest.split_whitespace().collect();
        Ok(match (topic.name, &words[..]) {
            ("break" | "catch", []) => Self::Breakpoints,
            ("break", _) => Self::Break { wanted: rest.parse()?, is_once: false },
            ("tbreak", [_, ..]) => Self::Break { wanted: rest.parse()?, is_once: true },
            ("log", _) => log(rest).with_context(usage)?,
            ("catch", _) => Self::Catch(catch(rest)),
            ("delete", [_, ..]) => Self::Delete(numbers(&words).with_context(usage)?),
            ("enable", [_, ..]) => Self::Enable(numbers(&words).with_context(usage)?, true),
            ("disable", [_, ..]) => Self::Enable(numbers(&words).with_context(usage)?, false),
            ("ignore", [which, count]) => {
                Self::Ignore(number(which).with_context(usage)?, number(count).with_context(usage)?)
            }
            ("clear", []) => Self::Clear,
            ("continue", []) => Self::Resume(Motion::Continue),
            ("step", []) => Self::Resume(Motion::Into),
            ("next", []) => Self::Resume(Motion::Over),
            ("finish", []) => Self::Resume(Motion::Out),
            ("trap", []) => Self::Resume(Motion::Trap),
            ("bt", [] | [_]) => Self::Backtrace(optional(&words).with_context(usage)?),
            ("up", [] | [_]) => Self::Up(optional(&words).with_context(usage)?.unwrap_or(1)),
            ("down", [] | [_]) => Self::Down(optional(&words).with_context(usage)?.unwrap_or(1)),
            ("frame", [] | [_]) => Self::Frame(optional(&words).with_context(usage)?),
            ("list", [] | [_]) => Self::List(optional(&words).with_context(usage)?),
            ("where", []) => Self::Where,
            ("probes", []) => Self::Probes,
            ("args", [] | [_]) => Self::Arguments(words.first().map(ToString::to_string)),
            ("locals" | "print", []) => Self::Locals,
            ("print", [path]) if is_path(path) => Self::Print((*path).to_owned()),
            ("threads", [] | [_]) => Self::Threads(optional(&words).with_context(usage)?),
            ("error", []) => Self::Error,
            ("help", [] | [_]) => Self::Help(words.first().map(ToString::to_string)),
            ("quit", []) => Self::Quit,
            _ => bail!(usage()),
        })
    }
}

fn log(text: &str) -> Result<Command> {
    let (place, rest) = text.split_once(" \"").context("the message needs double quotes")?;
    // The condition may have quotes of its own.
    let (message, wanted) = match rest.split_once("\" if ") {
        Some((message, condition)) => (message, format!("{place} if {condition}")),
        None => (rest.strip_suffix('"').context("the message has no end")?, place.to_owned()),
    };
    ensure!(!place.contains(" if "), "the condition comes after the message");
    Ok(Command::Log(wanted.parse()?, message.parse().map_err(Error::msg)?))
}

fn number<T: FromStr>(word: &str) -> Result<T> {
    word.parse().ok().with_context(|| format!("`{word}` is not a number"))
}

fn numbers(words: &[&str]) -> Result<Vec<u32>> {
    words.iter().map(|word| number(word)).collect()
}

fn optional<T: FromStr>(words: &[&str]) -> Result<Option<T>> {
    words.first().map(|word| number(word)).transpose()
}

//! Finds the command among the words, and reads the files that `@PATH` names.

use super::peer;
use crate::cargo_args::CargoArgs;
use clap::error::{Error, ErrorKind, Result};
use clap::{Arg, Command};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};

pub struct Words {
    pub command: Option<OsString>,
    /// Whether flags stood before it.
    pub is_late: bool,
    pub rest: Vec<OsString>,
}

impl Words {
    pub fn read(words: impl IntoIterator<Item = OsString>, definition: &Command) -> Result<Self> {
        let mut unread = VecDeque::from_iter(words);
        // Cargo repeats the name of an external subcommand.
        unread.drain(..usize::from(unread.front().is_some_and(|word| word == "probe")));
        let mut found = Self { command: None, is_late: false, rest: Vec::new() };
        // A file may not name another.
        let mut from_file = 0usize;
        while let Some(word) = unread.pop_front() {
            let is_typed = from_file == 0;
            from_file = from_file.saturating_sub(1);
            if word == "--" {
                found.rest.extend([word].into_iter().chain(unread.drain(..)));
            } else if let Some(path) = found.argument_file(&word).filter(|_| is_typed) {
                let text = std::fs::read_to_string(path).map_err(|error| {
                    Error::raw(ErrorKind::Io, format!("cannot read @{path}: {error}\n"))
                })?;
                let lines = text.trim_start_matches('\u{feff}').lines().filter(|it| !it.is_empty());
                from_file = lines.rev().map(|line| unread.push_front(line.into())).count();
            } else if found.command.is_none() && found.is_command(&word, definition) {
                found.is_late = !found.rest.is_empty();
                found.command = Some(word);
                if found.command.as_deref() == Some("nextest".as_ref()) {
                    unread.drain(..usize::from(unread.front().is_some_and(|word| word == "run")));
                }
            } else {
                let has_value = awaits_value(&word, definition)
                    && unread.front().is_some_and(|next| !is_flag(next));
                found.rest.push(word);
                found.rest.extend(unread.drain(..usize::from(has_value)));
                from_file = from_file.saturating_sub(has_value.into());
            }
        }
        Ok(found)
    }

    fn is_command(&self, word: &OsStr, definition: &Command) -> bool {
        let asks_about_all = ["-h", "--help", "-V", "--version"].iter().any(|flag| word == *flag);
        definition.find_subcommand(word).is_some()
            || self.rest.is_empty() && (!is_flag(word) || asks_about_all)
    }

    /// After `run`, a plain word is the program's. Other commands take git revisions such as `@~`.
    fn argument_file<'a>(&self, word: &'a OsStr) -> Option<&'a str> {
        let allows = |command: &OsString| {
            command != "run" && peer::COMMANDS.iter().any(|name| command == name)
        };
        word.to_str()?.strip_prefix('@').filter(|_| self.command.as_ref().is_none_or(allows))
    }
}

fn awaits_value(word: &OsStr, definition: &Command) -> bool {
    let mut ours = definition.get_subcommands().flat_map(Command::get_arguments);
    CargoArgs::awaits_value(word)
        || word.to_str().and_then(peer::find).is_some_and(|flag| flag.takes_value)
        || ours.any(|flag| spells(word, flag) && takes_next(word, flag))
}

pub fn is_flag(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// A flag without its `=VALUE`.
pub fn name_of(word: &OsStr) -> String {
    word.to_string_lossy().split('=').next().unwrap_or_default().to_owned()
}

pub fn spells(word: &OsStr, flag: &Arg) -> bool {
    match name_of(word).strip_prefix("--") {
        Some(long) => flag
            .get_long()
            .into_iter()
            .chain(flag.get_all_aliases().unwrap_or_default())
            .any(|it| it == long),
        None => flag.get_short().is_some_and(|short| *word == *format!("-{short}")),
    }
}

/// Whether the value of `flag`, which `word` spells, is the next word.
pub fn takes_next(word: &OsStr, flag: &Arg) -> bool {
    flag.get_action().takes_values()
        && !word.as_encoded_bytes().contains(&b'=')
        && !flag.is_require_equals_set()
}

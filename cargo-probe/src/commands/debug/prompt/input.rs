//! Where commands come from: a terminal with a line editor, or a script.

use super::{help, say};
use crate::status;
use anyhow::{Context as _, Result};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

const PROMPT: &str = "(probe) ";

pub enum Input {
    Terminal { editor: Box<Editor<Names, FileHistory>>, history: PathBuf },
    Script(Box<dyn BufRead>),
}

impl Input {
    /// Reads `file`, or else stdin.
    pub fn open(file: Option<&Path>, history: PathBuf) -> Result<Self> {
        let file = file.map(crate::commands::debug::launch::open).transpose()?;
        if !file.as_ref().map_or_else(|| io::stdin().is_terminal(), File::is_terminal) {
            return Ok(Self::Script(match file {
                Some(file) => Box::new(BufReader::new(file)),
                None => Box::new(io::stdin().lock()),
            }));
        }
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .completion_type(CompletionType::List)
            // So that each of several pasted lines is a command.
            .bracketed_paste(false)
            .max_history_size(1000)?
            .auto_add_history(true);
        let editor = keeping_ctrl_c(|| Editor::with_config(config.build()));
        let mut editor = editor.context("cannot use the terminal")?;
        editor.set_helper(Some(Names));
        // There is none at first.
        let _ = editor.load_history(&history);
        Ok(Self::Terminal { editor: Box::new(editor), history })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Terminal { .. })
    }

    /// The next line, trimmed. `None` is the end of the input.
    pub fn line(&mut self) -> Option<String> {
        self.read().unwrap_or_else(|error| {
            status::error(format_args!("cannot read a command: {error}"));
            None
        })
    }

    fn read(&mut self) -> Result<Option<String>> {
        loop {
            match self {
                Self::Terminal { editor, history } => match editor.readline(PROMPT) {
                    Ok(line) => {
                        let _ = editor.save_history(history);
                        return Ok(Some(line.trim().to_owned()));
                    }
                    Err(ReadlineError::Eof) => return Ok(None),
                    Err(ReadlineError::Interrupted) => {}
                    // A stray byte is a typing slip too.
                    Err(ReadlineError::Io(it)) if it.kind() == io::ErrorKind::InvalidData => {}
                    Err(error) => return Err(error.into()),
                },
                Self::Script(script) => {
                    let mut bytes = Vec::new();
                    if script.read_until(b'\n', &mut bytes)? == 0 {
                        return Ok(None);
                    }
                    let line = String::from_utf8_lossy(&bytes).trim().to_owned();
                    if !line.is_empty() && !line.starts_with('#') {
                        // So that the output reads like a session.
                        say(format_args!("{PROMPT}{line}\n"));
                        return Ok(Some(line));
                    }
                }
            }
        }
    }
}

/// An editor takes SIGINT for as long as it lives, so Ctrl-C would not end the build. At the prompt
/// it reads that key itself.
#[cfg(unix)]
fn keeping_ctrl_c<T>(work: impl FnOnce() -> T) -> T {
    let mut action = std::mem::MaybeUninit::zeroed();
    // SAFETY: it only fills `action`.
    unsafe { libc::sigaction(libc::SIGINT, std::ptr::null(), action.as_mut_ptr()) };
    let result = work();
    // SAFETY: this is the action that the signal had before.
    unsafe { libc::sigaction(libc::SIGINT, action.as_ptr(), std::ptr::null_mut()) };
    result
}

#[cfg(windows)]
fn keeping_ctrl_c<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Completes the names of commands.
pub struct Names;

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].strip_prefix("help ").unwrap_or(&line[..at]);
        let names = help::names().filter(|name| name.starts_with(start));
        Ok((at - start.len(), names.map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl Helper for Names {}

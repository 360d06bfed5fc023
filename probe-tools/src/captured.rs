//! A value of the probed program, kept as text.

use probe_core::Value;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A value as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Captured {
    /// The argument's name. It is empty for other values.
    pub name: &'static str,
    /// What its `Debug` wrote, ending in `…` if that was cut, or a placeholder.
    pub text: String,
    /// Whether `text` is all that its `Debug` writes.
    pub is_whole: bool,
}

impl Captured {
    /// Formatting stops at `limit` characters, so a huge or endless value costs no more.
    pub(crate) fn new(value: Value<'_>, limit: usize) -> Self {
        let mut output = Limited { text: String::new(), left: limit };
        let result = catch_unwind(AssertUnwindSafe(|| write!(output, "{value}")));
        let mut text = output.text;
        match result {
            Ok(Ok(())) => {}
            Ok(Err(_)) => text.push('…'),
            Err(_) => text = "<its Debug panicked>".to_owned(),
        }
        Self {
            name: value.name(),
            text,
            is_whole: value.as_debug().is_some() && matches!(result, Ok(Ok(()))),
        }
    }
}

struct Limited {
    text: String,
    left: usize,
}

impl Write for Limited {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let end = more.char_indices().nth(self.left).map_or(more.len(), |(end, _)| end);
        self.text.push_str(&more[..end]);
        self.left -= more[..end].chars().count();
        if end == more.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl fmt::Display for Captured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.name.is_empty() {
            write!(f, "{} = ", self.name)?;
        }
        // A value must not start a line of its own or command the terminal.
        self.text.chars().try_for_each(|c| {
            if c.is_control() { write!(f, "{}", c.escape_default()) } else { f.write_char(c) }
        })
    }
}

pub(crate) fn listed<'a>(values: impl IntoIterator<Item = &'a Captured>) -> String {
    values.into_iter().map(Captured::to_string).collect::<Vec<_>>().join(", ")
}

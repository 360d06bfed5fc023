//! A value of the probed program, kept as text.

use probe_core::Value;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A value as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Captured {
    /// The argument's name. It is empty for other values.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub name: crate::Name,
    /// What its `Debug` wrote, ending in `…` if that was cut, or a placeholder.
    pub text: String,
    /// Whether `text` is all that its `Debug` writes.
    pub is_whole: bool,
}

impl Captured {
    /// Formatting stops at `limit` characters, so a huge or endless value costs no more.
    #[doc(hidden)]
    #[inline]
    pub fn new(value: Value<'_>, limit: usize) -> Self {
        // Room for any 64-bit number, since growing from nothing is slower.
        let mut output = Limited { text: String::with_capacity(24), left: limit };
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
        // A breakpoint's condition comes here at every pass, mostly with a few digits.
        if more.len() <= self.left && more.is_ascii() {
            self.text.push_str(more);
            self.left -= more.len();
            return Ok(());
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_counts_characters_across_writes() {
        let value = ["ab", "éé", "cd"];
        let whole = r#"["ab", "éé", "cd"]"#;
        for limit in 0..=19 {
            let captured = Captured::new(Value::new("", &value), limit);
            let kept: String = whole.chars().take(limit).collect();
            let expected = if limit < 18 { (kept + "…", false) } else { (kept, true) };
            assert_eq!((captured.text, captured.is_whole), expected);
        }
    }
}

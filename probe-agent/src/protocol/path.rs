//! The way to a value: a variable's name, and then those of fields, with dots between.

use std::fmt;

pub fn is_path(text: &str) -> bool {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    text.split('.').all(is_name) && !text.starts_with(char::is_numeric)
}

/// Why a path gives no value.
#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    /// No variable here has this name.
    Name(String),
    /// A sentence.
    Value(String),
}

/// Gives the `Debug` text at a path.
pub(super) type TextOf<'a> = &'a dyn Fn(&str) -> Result<String, Missing>;

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "no variable `{name}` was captured here"),
            Self::Value(why) => f.write_str(why),
        }
    }
}

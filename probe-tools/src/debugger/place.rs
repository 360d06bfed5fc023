//! How a user names a place in the program.

use probe_core::{LineLocation, Probe};
use std::fmt;
use std::str::FromStr;

/// Where to break.
///
/// | Text | Place |
/// |---|---|
/// | `parse.rs:12` | [A line](Self::line) |
/// | `parse.rs:12:5` | [What starts at a column](Self::column) |
/// | `Lexer::next` | [A function's entry](Self::function) |
/// | `Lexer::next#3` | [One of a function's probes](Self::nth_probe) |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place(pub(super) Spot);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Spot {
    Line(LineLocation),
    Column(LineLocation, u32),
    Function(String),
    Nth(String, usize),
    Probe(Probe),
}

impl Place {
    /// The leftmost function, statement or branch that starts on a line. If there is none, it is
    /// the next one in the function round that line. A bare number is a line of the calling file.
    #[track_caller]
    pub fn line(line: impl Into<LineLocation>) -> Self {
        Self(Spot::Line(line.into()))
    }

    /// The function, statement or branch that starts at exactly this column, counted from 1.
    #[track_caller]
    pub fn column(line: impl Into<LineLocation>, column: u32) -> Self {
        Self(Spot::Column(line.into(), column))
    }

    /// The entry of the function whose qualified name is `name`, or else ends in `::name`. The
    /// method of a trait can also be named `Type::method`.
    pub fn function(name: impl Into<String>) -> Self {
        Self(Spot::Function(name.into()))
    }

    /// A function's probe number `n`, counted from 1 in the order of
    /// [`function_probes`](super::function_probes).
    pub fn nth_probe(function: impl Into<String>, n: usize) -> Self {
        Self(Spot::Nth(function.into(), n))
    }
}

impl From<Probe> for Place {
    fn from(probe: Probe) -> Self {
        Self(Spot::Probe(probe))
    }
}

impl FromStr for Place {
    type Err = PlaceError;

    fn from_str(text: &str) -> Result<Self, PlaceError> {
        fn number_after(text: &str, mark: char) -> Option<(&str, u32)> {
            let (start, number) = text.rsplit_once(mark)?;
            Some((start, number.parse().ok()?)).filter(|_| !start.is_empty())
        }
        let text = text.trim();
        if let Some((function, n)) = number_after(text, '#') {
            return Ok(Self::nth_probe(function, n as usize));
        }
        if let Some((start, last)) = number_after(text, ':') {
            return Ok(match number_after(start, ':') {
                Some(line) => Self::column(line, last),
                None => Self::line((start, last)),
            });
        }
        let starts_like_a_name = text.starts_with(|c: char| c.is_alphabetic() || "_<".contains(c));
        if !starts_like_a_name || text.contains(".rs") {
            return Err(PlaceError::Malformed { place: text.to_owned() });
        }
        Ok(Self::function(text))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Spot::Line(line) => write!(f, "{line}"),
            Spot::Column(line, column) => write!(f, "{line}:{column}"),
            Spot::Function(name) => f.write_str(name),
            Spot::Nth(name, n) => write!(f, "{name}#{n}"),
            Spot::Probe(probe) => write!(f, "{probe}"),
        }
    }
}

/// A place or an event's name that picks out nothing, or too much.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlaceError {
    /// The text has none of the forms of a [`Place`].
    #[non_exhaustive]
    Malformed {
        /// The text.
        place: String,
    },
    /// No probe is there.
    #[non_exhaustive]
    Unknown {
        /// What was asked for.
        place: String,
        /// What comes closest, best first.
        near: Vec<String>,
    },
    /// Several files, functions or events have that name.
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        place: String,
        /// Their full names, sorted.
        candidates: Vec<String>,
    },
}

impl fmt::Display for PlaceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed { place } => write!(
                f,
                "`{place}` is not a place: write FILE:LINE, FILE:LINE:COLUMN, FUNCTION or FUNCTION#N"
            ),
            Self::Unknown { place, near } if near.is_empty() => {
                write!(f, "there is no probe at `{place}`")
            }
            Self::Unknown { place, near } => {
                write!(f, "there is no probe at `{place}`; near matches: {}", near.join(", "))
            }
            Self::Ambiguous { place, candidates } => {
                write!(f, "`{place}` could be any of {}", candidates.join(", "))
            }
        }
    }
}

impl std::error::Error for PlaceError {}

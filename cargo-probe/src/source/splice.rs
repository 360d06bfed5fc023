//! Puts attributes, and calls round macros' rules, into source text without moving the code.
//!
//! `line!()`, `column!()` and panic messages must stay as they were. So no line is added, and an
//! attribute goes on an earlier line than its item wherever there is room.

use super::text::{self, Extent, Position};
use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// What the probes are for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Counts,
    /// They count, and the functions in these files get mutants.
    Mutants { files: BTreeSet<String> },
    /// A tracer or profiler listens to them.
    Events {
        /// The words for `only(...)`.
        kinds: Vec<String>,
        values: Valued,
        /// Whether those functions also lend their variables to a debugger.
        lends: bool,
    },
}

/// The functions that capture their values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Valued {
    All,
    /// By file and first line.
    Only(BTreeSet<(String, u32)>),
}

impl Valued {
    pub const NONE: Self = Self::Only(BTreeSet::new());
}

impl Purpose {
    pub fn lends(&self) -> bool {
        matches!(self, Self::Events { lends: true, .. })
    }

    /// The attribute's arguments in the file `path`.
    pub(super) fn arguments(&self, path: &str) -> String {
        let (kinds, values) = match self {
            Self::Events { kinds, values, .. } => (kinds, values),
            Self::Mutants { files } if files.contains(path) => {
                return "__recorded, __mutated".into();
            }
            _ => return "__recorded".into(),
        };
        let lines = match values {
            Valued::All => vec!["0".to_owned()],
            Valued::Only(functions) => {
                let own = functions.iter().filter(|(file, _)| file == path);
                own.map(|(_, line)| line.to_string()).collect()
            }
        };
        format!("only({}), __watched({})", kinds.join(", "), lines.join(","))
    }
}

/// The name under which a crate's root has the runtime, for its macros to reach it by `$crate`.
pub const RUNTIME_ALIAS: &str = "__probe";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Insertion {
    /// A byte offset after the preamble.
    offset: usize,
    pub form: Form,
    /// The lines of the functions that this would reach, but that are left out.
    pub skipped: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Form {
    /// The attribute on the item that has this extent.
    Attribute(Extent),
    /// The attribute that lists a struct's fields.
    Fields,
    /// The start of a call round the code of a macro's rule. A semicolon follows it if `is_ended`.
    RuleStart {
        extent: Extent,
        is_ended: bool,
    },
    RuleEnd {
        extent: Extent,
        is_ended: bool,
    },
}

impl Insertion {
    pub fn at(offset: usize, form: Form) -> Self {
        Self { offset, form, skipped: Vec::new() }
    }

    /// An attribute on the item from `first` to `last`, whose own attributes end before `head`.
    /// `previous` is the token before it.
    pub fn before(code: &str, previous: Option<Span>, [first, head, last]: [Span; 3]) -> Self {
        let start = first.byte_range().start;
        let gap_start = previous.map_or(0, |token| token.byte_range().end);
        let is_line_comment = |token: &Span| code[token.byte_range()].starts_with("//");
        let offset = if first.start().line < head.start().line {
            start
        } else if previous
            .is_some_and(|token| !is_line_comment(&token) && token.end().line < first.start().line)
        {
            gap_start
        } else {
            free_line_above(code, gap_start, start).unwrap_or(start)
        };
        Self::at(offset, Form::Attribute(Extent::between(first, last)))
    }

    fn text(&self, runtime: &str, arguments: &str) -> String {
        let arguments = format!("{arguments}{}", list("__skipped", &self.skipped));
        match self.form {
            Form::Attribute(_) if runtime.trim_start_matches("::") == "probe_core" => {
                format!("#[{runtime}::probe({arguments})]")
            }
            Form::Attribute(_) => format!("#[{runtime}::probe({arguments}, crate = {runtime})]"),
            Form::Fields => format!("#[{runtime}::__private::locals::fields({runtime})]"),
            Form::RuleStart { extent: Extent { start: (first, _), end: (last, _) }, is_ended } => {
                let open = if is_ended { '(' } else { '{' };
                let runtime = format!("$crate::{RUNTIME_ALIAS}");
                let arguments =
                    format!("{arguments}, crate = {runtime}, __template({first},{last})");
                format!(" {runtime}::__private::expansion!{open}[{arguments}]{{")
            }
            Form::RuleEnd { is_ended, .. } => if is_ended { "})" } else { "}}" }.to_owned(),
        }
    }
}

/// `, NAME(ITEMS)`, or nothing without any.
pub(super) fn list(name: &str, items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!(", {name}({})", items.join(",")) }
}

/// The start of the line above `start`, if that line is blank or a comment and lies in the gap.
fn free_line_above(code: &str, gap_start: usize, start: usize) -> Option<usize> {
    let (above, _) = code[..start].rsplit_once('\n')?;
    let line_start = above.rfind('\n').map(|at| at + 1).or(above.starts_with("//").then_some(0))?;
    (line_start >= gap_start && !code[line_start..start].contains("*/")).then_some(line_start)
}

/// Where attributes moved the rest of a line to the right: a position in the spliced text, and the
/// characters inserted there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shifts(Vec<(Position, u32)>);

impl Shifts {
    /// The place in the user's file of a position in the spliced one.
    pub fn undo(&self, (line, column): Position) -> Position {
        let from = self.0.partition_point(|((shifted, _), _)| *shifted < line);
        let before = self.0[from..].iter().take_while(|(at, _)| *at < (line, column));
        (line, before.fold(column, |column, (_, width)| column.saturating_sub(*width)))
    }

    /// The place in the spliced file of a position in the user's.
    pub fn apply(&self, (line, column): Position) -> Position {
        let on_line = self.0.iter().filter(|((shifted, _), _)| *shifted == line);
        let moved =
            |column, &((_, at), width): &_| if at <= column { column + width } else { column };
        (line, on_line.fold(column, moved))
    }
}

pub struct Spliced {
    pub text: String,
    pub shifts: Shifts,
    pub rule_ends: Vec<RuleEnd>,
}

/// The text that was inserted at either end of a macro's rule.
#[derive(Debug)]
pub struct RuleEnd {
    /// The rule's first and last line.
    pub lines: (u32, u32),
    pub bytes: Range<usize>,
}

/// `runtime` is the path of probe-core.
pub fn apply(text: &str, insertions: &[Insertion], runtime: &str, arguments: &str) -> Spliced {
    let (preamble, code) = text::split_preamble(text);
    let mut insertions = insertions.to_vec();
    insertions.sort_by_key(|insertion| insertion.offset);

    let (mut spliced, mut shifts, mut rule_ends) = (preamble.to_owned(), Vec::new(), Vec::new());
    let (mut copied, mut line, mut column) = (0, 1, 1);
    for insertion in insertions {
        let offset = insertion.offset;
        for character in code[copied..offset].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        spliced += &code[copied..offset];
        copied = offset;
        let inserted = insertion.text(runtime, arguments);
        let width = inserted.chars().count() as u32;
        if !code[offset..].starts_with('\n') && !code[offset..].starts_with("\r\n") {
            shifts.push(((line, column), width));
        }
        column += width;
        if let Form::RuleStart { extent, .. } | Form::RuleEnd { extent, .. } = insertion.form {
            let bytes = spliced.len()..spliced.len() + inserted.len();
            rule_ends.push(RuleEnd { lines: (extent.start.0, extent.end.0), bytes });
        }
        spliced += &inserted;
    }
    Spliced { text: spliced + &code[copied..], shifts: Shifts(shifts), rule_ends }
}

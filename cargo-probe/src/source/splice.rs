//! Puts attributes into source text without moving the code.
//!
//! `line!()`, `column!()` and panic messages must stay as they were. So no line is added, and an
//! attribute goes on an earlier line than its item wherever there is room.

use super::text::{self, Position};
use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What the probes are for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Counts,
    /// A tracer or profiler listens to them.
    Events {
        /// The words for `only(...)`.
        kinds: Vec<String>,
        /// The file and first line of each function that captures its values.
        values: BTreeSet<(String, u32)>,
    },
}

impl Purpose {
    /// The attribute's arguments in the file `path`.
    pub(super) fn arguments(&self, path: &str) -> String {
        let Self::Events { kinds, values } = self else { return "__recorded".to_owned() };
        let lines = values.iter().filter(|(file, _)| file == path);
        let lines: Vec<String> = lines.map(|(_, line)| line.to_string()).collect();
        format!("only({}), __watched({})", kinds.join(", "), lines.join(","))
    }
}

#[derive(Clone, Debug)]
pub struct Insertion {
    /// A byte offset after the preamble.
    offset: usize,
    is_skip: bool,
}

impl Insertion {
    /// A place for an attribute on the item that starts at `first`, and whose own attributes end
    /// before `head`. `previous` is the token before it.
    pub fn before(
        code: &str,
        previous: Option<Span>,
        first: Span,
        head: Span,
        is_skip: bool,
    ) -> Self {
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
        Self { offset, is_skip }
    }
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

/// `text` with the attributes. `runtime` is the path of probe-core.
pub fn apply(
    text: &str,
    insertions: &[Insertion],
    runtime: &str,
    arguments: &str,
) -> (String, Shifts) {
    let (preamble, code) = text::split_preamble(text);
    let renamed = match runtime.trim_start_matches("::") {
        "probe_core" => String::new(),
        _ => format!(", crate = {runtime}"),
    };
    let mut insertions = insertions.to_vec();
    insertions.sort_by_key(|insertion| insertion.offset);

    let (mut spliced, mut shifts) = (String::new(), Vec::new());
    let (mut copied, mut line, mut column) = (0, 1, 1);
    for Insertion { offset, is_skip } in insertions {
        for character in code[copied..offset].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        spliced += &code[copied..offset];
        copied = offset;
        let argument = if is_skip { "skip" } else { arguments };
        let attribute = format!("#[{runtime}::probe({argument}{renamed})]");
        let width = attribute.chars().count() as u32;
        if !code[offset..].starts_with('\n') && !code[offset..].starts_with("\r\n") {
            shifts.push(((line, column), width));
        }
        column += width;
        spliced += &attribute;
    }
    ([preamble, &spliced, &code[copied..]].concat(), Shifts(shifts))
}

//! One row of a listing while its marks and notes are gathered.

use super::by_turns;
use super::highlight::Syntax;
use super::mutants::Cards;
use probe_core::SourceSection;
use serde::Serialize;

/// Words for a place beyond this column name it by number. Indented, each of the many notes of a
/// generated line would take as much room as the line.
const MAX_INDENTED_COLUMN: u32 = 200;

/// How many characters of the marked code a note repeats.
const MAX_QUOTED: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Plain,
    Hit,
    Partial,
    /// Its count is zero, or it has none and is inside something that never ran.
    Missed,
    Unmeasured,
    /// A `cfg` left it out of the build.
    Unbuilt,
    /// `--diff` has left it out.
    Unchanged,
}

/// A stretch of a line that is inside the same misses and mutants.
#[derive(Serialize)]
pub struct Piece {
    marks: Marks,
    tokens: Vec<(Syntax, String)>,
}

/// How many things of each kind a character is inside.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Marks {
    pub misses: u8,
    /// Mutants that tests ran and did not catch.
    pub survivors: u8,
    pub unreached: u8,
}

/// Words under a line.
#[derive(Serialize)]
pub struct Note {
    pub kind: &'static str,
    /// The line up to the place that is meant. Drawn unseen, it puts the words under that place
    /// whatever the widths of its tabs and characters.
    indent: String,
    /// How the code at that place starts. A narrow page wraps lines, so it quotes and cannot point.
    quote: String,
    /// Prose and code by turns.
    words: Vec<String>,
    evaluations: Option<u64>,
}

/// A row while it is being marked.
pub struct Draft<'a> {
    pub state: State,
    /// Whether it goes on with a function or statement that never ran.
    pub is_inside_miss: bool,
    pub text: &'a [char],
    marks: Vec<Marks>,
    pub notes: Vec<Note>,
    pub mutants: Option<Cards>,
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a [char]) -> Self {
        let marks = vec![Marks::default(); text.len()];
        Self {
            state: State::Plain,
            is_inside_miss: false,
            text,
            marks,
            notes: Vec::new(),
            mutants: None,
        }
    }

    fn indent(&self) -> usize {
        self.text.iter().take_while(|c| c.is_whitespace()).count()
    }

    /// Whether the row's colour says enough about `section`, which never ran. It does not for the
    /// closure in `.map_err(|_| Error)`, where the rest of the line may have run.
    pub fn shows_as_unrun(&self, section: SourceSection) -> bool {
        let is_whole_line = self.index(section.column()) <= self.indent();
        let is_explained = self.is_inside_miss || !self.notes.is_empty();
        self.state == State::Missed && (is_whole_line || is_explained)
    }

    fn index(&self, column: u32) -> usize {
        (column as usize).saturating_sub(1).min(self.text.len())
    }

    pub fn note(
        &mut self,
        kind: &'static str,
        at: SourceSection,
        words: &str,
        evaluations: Option<u64>,
    ) {
        let (indent, words) = match at.column() {
            far if far > MAX_INDENTED_COLUMN => (String::new(), format!("column {far}: {words}")),
            near => (self.text[..self.index(near)].iter().collect(), words.to_owned()),
        };
        let words = by_turns(&words);
        let end = if at.end_line() == at.line() { at.end_column() } else { u32::MAX };
        let code = self.text.get(self.index(at.column())..self.index(end)).unwrap_or_default();
        let ellipsis = (code.len() > MAX_QUOTED).then_some(&'…');
        let quote = code.iter().take(MAX_QUOTED).chain(ellipsis).collect();
        self.notes.push(Note { kind, indent, quote, words, evaluations });
    }

    /// Marks the part of `section` that is on this line, whose number is `number`.
    pub fn mark(&mut self, number: u32, section: SourceSection, kind: fn(&mut Marks) -> &mut u8) {
        let from =
            if number == section.line() { self.index(section.column()) } else { self.indent() };
        let to =
            self.index(if number == section.end_line() { section.end_column() } else { u32::MAX });
        for depth in self.marks.get_mut(from..to).unwrap_or_default().iter_mut().map(kind) {
            *depth = depth.saturating_add(1);
        }
    }

    pub fn pieces(&self, syntax: &[Syntax]) -> Vec<Piece> {
        let cells = self.text.iter().zip(syntax).zip(&self.marks);
        let cells: Vec<_> = cells.map(|((&c, &syntax), &marks)| (c, syntax, marks)).collect();
        let piece = |cells: &[(char, Syntax, Marks)]| {
            let mut tokens: Vec<(Syntax, String)> = Vec::new();
            for &(c, syntax, _) in cells {
                // A space has no colour, so it joins what is before it and saves an element.
                match tokens.last_mut() {
                    Some((last, text)) if *last == syntax || c.is_whitespace() => text.push(c),
                    _ if c.is_whitespace() => tokens.push((Syntax::Plain, c.into())),
                    _ => tokens.push((syntax, c.into())),
                }
            }
            Piece { marks: cells[0].2, tokens }
        };
        cells.chunk_by(|a, b| a.2 == b.2).map(piece).collect()
    }
}

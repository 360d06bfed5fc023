//! A file's source as rows: each with its count, its marked text and words for what it missed.

use super::attribution::Sets;
use super::decisions::Decision;
use super::folds::{self, Fold};
use super::highlight::{Syntax, highlight};
use crate::report::Report;
use probe_core::{Outcome, SourceSection, Unmeasured};
use probe_tools::coverage::{FileCoverage, Miss};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// A longer condition is marked on its first line only, or it would drown the misses inside it.
const MAX_MARKED_LINES: u32 = 6;

/// Words for a place beyond this column name it by number. Indented, each of the many notes of a
/// generated line would take as much room as the line.
const MAX_INDENTED_COLUMN: u32 = 200;

/// How many characters of the marked code a note repeats.
const MAX_QUOTED: usize = 24;

#[derive(Serialize)]
pub struct Row {
    number: u32,
    /// The spaces that it starts with. Where it wraps, it goes on below them.
    spaces: usize,
    state: State,
    count: Option<Count>,
    /// Whether the keys that go from miss to miss stop here.
    is_stop: bool,
    pieces: Vec<Piece>,
    notes: Vec<Note>,
    /// The decisions that end on this line.
    decisions: Vec<Decision>,
    /// The index of the set of those who ran it.
    runners: Option<usize>,
    fold: Fold,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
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

#[derive(Serialize)]
struct Count {
    exact: u64,
    short: String,
}

/// A stretch of a line that is inside the same misses.
#[derive(Serialize)]
struct Piece {
    /// How many misses it is inside.
    depth: u8,
    tokens: Vec<(Syntax, String)>,
}

/// Words under a line.
#[derive(Serialize)]
struct Note {
    kind: &'static str,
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
struct Draft<'a> {
    state: State,
    /// Whether it goes on with a function or statement that never ran.
    is_inside_miss: bool,
    text: &'a [char],
    depths: Vec<u8>,
    notes: Vec<Note>,
}

pub fn rows<'a>(
    report: &'a Report,
    file: &FileCoverage,
    left_out: &[&Unmeasured],
    source: &str,
    sets: &mut Sets<'a>,
) -> Vec<Row> {
    // The compiler does not count a byte-order mark as a column.
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let lines: Vec<Vec<char>> = source.lines().map(|line| line.chars().collect()).collect();
    let mut drafts: Vec<Draft> = lines.iter().map(|line| Draft::new(line)).collect();
    set_states(file, left_out, &mut drafts);
    mark_misses(file, &mut drafts);

    let mut decisions = BTreeMap::<u32, Vec<Decision>>::new();
    for decision in &file.decisions {
        decisions
            .entry(decision.section.end_line())
            .or_default()
            .push(Decision::new(decision, &lines));
    }
    let is_left_out: Vec<bool> =
        (1..=lines.len() as u32).map(|number| report.leaves_out(file.path, number)).collect();
    let folds = folds::of(&is_left_out);

    let mut previous = State::Plain;
    let mut rows = Vec::new();
    for ((number, draft), syntax) in (1..).zip(drafts).zip(highlight(source)) {
        let at = number as usize - 1;
        let state = if is_left_out[at] { State::Unchanged } else { draft.state };
        let decisions = decisions.remove(&number).unwrap_or_default();
        let count = file.line(number).map(|line| line.count);
        // A stretch of code that never ran is one stop, unless it has more to say on the way.
        let starts_stretch = count == Some(0) && previous != State::Missed;
        let has_miss = draft.notes.iter().any(|note| note.kind != "unmeasured")
            || decisions.iter().any(|decision| decision.is_miss);
        if count.is_some() || state == State::Unchanged {
            previous = state;
        }
        rows.push(Row {
            number,
            spaces: draft.text.iter().take_while(|&&c| c == ' ').count(),
            state,
            count: count.map(|exact| Count { exact, short: abbreviate(exact) }),
            is_stop: starts_stretch || has_miss,
            pieces: draft.pieces(&syntax),
            notes: draft.notes,
            decisions,
            runners: sets.index_of(report.tests.of_line(file.path, number)),
            fold: folds[at],
        });
    }
    rows
}

fn set_states(file: &FileCoverage, left_out: &[&Unmeasured], drafts: &mut [Draft]) {
    let functions = file.functions.iter().map(|function| (function.section, function.count));
    let statements = file.statements.iter().map(|statement| (statement.section, statement.count));
    for (section, _) in functions.chain(statements).filter(|&(_, count)| count == 0) {
        // The first line has a count, and something else may have run on it.
        for (_, draft) in lines_of(drafts, section).skip(1) {
            (draft.state, draft.is_inside_miss) = (State::Missed, true);
        }
    }
    // Such code can end on a line that has no count, and goes on with an operand that ran.
    for operand in file.conditions.iter().filter(|operand| operand.count() > 0) {
        if let Some((_, draft)) = lines_of(drafts, operand.section).next() {
            (draft.state, draft.is_inside_miss) = (State::Plain, false);
        }
    }
    let unmeasured = file.unmeasured.iter().map(|code| (code, State::Unmeasured));
    for (code, state) in unmeasured.chain(left_out.iter().map(|&code| (code, State::Unbuilt))) {
        for (number, draft) in lines_of(drafts, code.section) {
            draft.state = state;
            if number == code.section.line() {
                let words = format!("not measured: {}", code.reason);
                draft.note("unmeasured", code.section, &words, None);
            }
        }
    }
    for line in &file.lines {
        if let Some(draft) = drafts.get_mut((line.number as usize).wrapping_sub(1)) {
            draft.is_inside_miss &= line.count == 0;
            draft.state = match line.count {
                0 => State::Missed,
                _ if line.is_partial => State::Partial,
                _ => State::Hit,
            };
        }
    }
}

fn mark_misses(file: &FileCoverage, drafts: &mut [Draft]) {
    let evaluations = evaluations(file);
    let functions: BTreeSet<_> = file.functions.iter().map(|function| function.section).collect();
    for miss in file.misses() {
        let Miss { section, outcome, .. } = miss;
        let Some((_, first)) = lines_of(drafts, section).next() else { continue };
        let is_obvious = outcome.is_none() && first.shows_as_unrun(section);
        if is_obvious && !functions.contains(&section) {
            continue;
        }
        let evaluated = outcome.and_then(|outcome| evaluations.get(&(section, outcome)).copied());
        first.note("miss", section, &miss.to_string(), evaluated);
        if first.state == State::Plain {
            first.state = State::Partial;
        }
        if !is_obvious {
            let is_short = section.end_line().saturating_sub(section.line()) < MAX_MARKED_LINES;
            let lines = if is_short { usize::MAX } else { 1 };
            for (number, draft) in lines_of(drafts, section).take(lines) {
                if !draft.is_inside_miss {
                    draft.mark(number, section);
                }
            }
        }
    }
}

/// How often each outcome had its chance, by the section at which its miss is shown.
fn evaluations(file: &FileCoverage) -> BTreeMap<(SourceSection, Outcome), u64> {
    let branches = file.branches.iter().flat_map(|branch| {
        let count = branch.count();
        let ways = branch.outcomes.iter();
        ways.map(move |way| ((way.pattern.unwrap_or(branch.section), way.outcome), count))
    });
    let conditions = file.conditions.iter().flat_map(|condition| {
        let count = condition.count();
        [Outcome::True, Outcome::False].map(|outcome| ((condition.section, outcome), count))
    });
    branches.chain(conditions).collect()
}

fn lines_of<'a, 'b>(
    drafts: &'a mut [Draft<'b>],
    section: SourceSection,
) -> impl Iterator<Item = (u32, &'a mut Draft<'b>)> {
    let from = drafts.iter_mut().skip((section.line() as usize).saturating_sub(1));
    (section.line()..=section.end_line()).zip(from)
}

impl<'a> Draft<'a> {
    fn new(text: &'a [char]) -> Self {
        let depths = vec![0; text.len()];
        Self { state: State::Plain, is_inside_miss: false, text, depths, notes: Vec::new() }
    }

    fn indent(&self) -> usize {
        self.text.iter().take_while(|c| c.is_whitespace()).count()
    }

    /// Whether the row's colour says enough about `section`, which never ran. It does not for the
    /// closure in `.map_err(|_| Error)`, where the rest of the line may have run.
    fn shows_as_unrun(&self, section: SourceSection) -> bool {
        let is_whole_line = self.index(section.column()) <= self.indent();
        let is_explained = self.is_inside_miss || !self.notes.is_empty();
        self.state == State::Missed && (is_whole_line || is_explained)
    }

    fn index(&self, column: u32) -> usize {
        (column as usize).saturating_sub(1).min(self.text.len())
    }

    fn note(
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
        let words = words.split('`').map(str::to_owned).collect();
        let end = if at.end_line() == at.line() { at.end_column() } else { u32::MAX };
        let code = self.text.get(self.index(at.column())..self.index(end)).unwrap_or_default();
        let ellipsis = (code.len() > MAX_QUOTED).then_some(&'…');
        let quote = code.iter().take(MAX_QUOTED).chain(ellipsis).collect();
        self.notes.push(Note { kind, indent, quote, words, evaluations });
    }

    /// Marks the part of `section` that is on this line, whose number is `number`.
    fn mark(&mut self, number: u32, section: SourceSection) {
        let from =
            if number == section.line() { self.index(section.column()) } else { self.indent() };
        let to =
            self.index(if number == section.end_line() { section.end_column() } else { u32::MAX });
        for depth in self.depths.get_mut(from..to).unwrap_or_default() {
            *depth = depth.saturating_add(1);
        }
    }

    fn pieces(&self, syntax: &[Syntax]) -> Vec<Piece> {
        let cells = self.text.iter().zip(syntax).zip(&self.depths);
        let cells: Vec<_> = cells.map(|((&c, &syntax), &depth)| (c, syntax, depth)).collect();
        let piece = |cells: &[(char, Syntax, u8)]| {
            let mut tokens: Vec<(Syntax, String)> = Vec::new();
            for &(c, syntax, _) in cells {
                // A space has no colour, so it joins what is before it and saves an element.
                match tokens.last_mut() {
                    Some((last, text)) if *last == syntax || c.is_whitespace() => text.push(c),
                    _ if c.is_whitespace() => tokens.push((Syntax::Plain, c.into())),
                    _ => tokens.push((syntax, c.into())),
                }
            }
            Piece { depth: cells[0].2, tokens }
        };
        cells.chunk_by(|a, b| a.2 == b.2).map(piece).collect()
    }
}

/// At most five characters, so that a hot loop does not widen the margin.
fn abbreviate(count: u64) -> String {
    let mut short = count;
    for unit in ["", "k", "M", "G", "T", "P"] {
        if short < if unit.is_empty() { 100_000 } else { 10_000 } {
            return format!("{short}{unit}");
        }
        short /= 1000;
    }
    format!("{short}E")
}

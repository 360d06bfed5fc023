//! A file's source as rows: each with its count, its marked text and words for what it missed.

use super::attribution::Sets;
use super::decisions::Decision;
use super::draft::{Draft, Marks, Note, Piece, State};
use super::folds::{self, Fold};
use super::highlight::highlight;
use super::mutants::{self, Cards};
use crate::report::Report;
use crate::report::mutants::{Mutant, Verdict};
use probe_core::__private::model::MutantKind;
use probe_core::{Outcome, SourceSection, Unmeasured};
use probe_tools::coverage::{FileCoverage, Miss};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// A longer condition is marked on its first line only, or it would drown the misses inside it.
const MAX_MARKED_LINES: u32 = 6;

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
    mutants: Option<Cards>,
    /// The index of the set of those who ran it.
    runners: Option<usize>,
    fold: Fold,
}

#[derive(Serialize)]
struct Count {
    exact: u64,
    short: String,
}

pub fn rows<'a>(
    report: &'a Report,
    file: &FileCoverage,
    mutants: &[Mutant],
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
    mark_mutants(report, mutants, &mut drafts);

    let mut decisions = BTreeMap::<u32, Vec<Decision>>::new();
    for decision in file.decisions.iter().filter(|_| report.mutation.is_none()) {
        decisions
            .entry(decision.section.end_line())
            .or_default()
            .push(Decision::new(decision, &lines));
    }
    let is_left_out: Vec<bool> =
        (1..=lines.len() as u32).map(|number| report.leaves_out(file.path, number)).collect();
    // A mutant of a changed body starts on a line that may not have changed.
    let may_fold = is_left_out.iter().zip(&drafts).map(|(&out, it)| out && it.mutants.is_none());
    let folds = folds::of(&Vec::from_iter(may_fold));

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
            || decisions.iter().any(|decision| decision.is_miss)
            || draft.mutants.is_some();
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
            mutants: draft.mutants,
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
            for (number, draft) in lines_of(drafts, section).take(marked_lines(section)) {
                if !draft.is_inside_miss {
                    draft.mark(number, section, |marks| &mut marks.misses);
                }
            }
        }
    }
}

fn mark_mutants(report: &Report, mutants: &[Mutant], drafts: &mut [Draft]) {
    let mut marked = BTreeSet::new();
    for mutant in mutants.iter().filter(|mutant| mutants::is_shown(mutant)) {
        let section = mutant.section;
        let Some((_, first)) = lines_of(drafts, section).next() else { continue };
        first.mutants.get_or_insert_default().add(report, mutant);
        let is_unreached = mutant.verdict == Verdict::Unreached;
        // The mutants of one place share a mark, so that only a place inside another is darker.
        if !marked.insert((section, is_unreached)) {
            continue;
        }
        let kind: fn(&mut Marks) -> &mut u8 = match is_unreached {
            true => |marks| &mut marks.unreached,
            false => |marks| &mut marks.survivors,
        };
        // A body holds all the other mutants of its function, and some of those were caught.
        let lines = if mutant.kind == MutantKind::Body { 1 } else { marked_lines(section) };
        for (number, draft) in lines_of(drafts, section).take(lines) {
            draft.mark(number, section, kind);
        }
    }
}

fn marked_lines(section: SourceSection) -> usize {
    let is_short = section.end_line().saturating_sub(section.line()) < MAX_MARKED_LINES;
    if is_short { usize::MAX } else { 1 }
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

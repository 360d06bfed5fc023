//! What a page says of a decision: its conditions, and the tests that MC/DC still needs.

use probe_core::SourceSection;
use probe_tools::coverage::{DecisionCoverage, NeededTest, PlannedTest};
use serde::Serialize;

/// The source is just above, so a condition needs only enough of its text to be told apart.
const MAX_QUOTED: usize = 48;

/// A decision of sixteen conditions can have hundreds.
const MAX_ALTERNATIVES: usize = 3;

#[derive(Serialize)]
pub struct Decision {
    shown: usize,
    /// Whether it ran and still needs tests. One that never ran is part of a larger miss.
    pub is_miss: bool,
    conditions: Vec<Condition>,
    needs: Vec<Need>,
}

#[derive(Serialize)]
struct Condition {
    letter: char,
    text: String,
    is_shown: bool,
}

#[derive(Serialize)]
struct Need {
    /// A test and its alternatives. Any one will do.
    choices: Vec<Test>,
    more_choices: usize,
    /// The letters of the conditions that need it.
    conditions: Vec<char>,
}

#[derive(Serialize)]
struct Test {
    /// The conditions that it evaluates, by letter.
    values: Vec<(char, bool)>,
    result: bool,
}

impl Decision {
    pub fn new(decision: &DecisionCoverage, lines: &[Vec<char>]) -> Self {
        let conditions: Vec<Condition> = (('A'..).zip(&decision.conditions))
            .zip(decision.shown())
            .map(|((letter, &section), is_shown)| Condition {
                letter,
                text: quote(lines, section),
                is_shown,
            })
            .collect();
        let test = |test: NeededTest| Test {
            values: ('A'..).zip(test.values).filter_map(|(at, value)| Some((at, value?))).collect(),
            result: test.result,
        };
        let need = |planned: PlannedTest| Need {
            more_choices: planned.alternatives.len().saturating_sub(MAX_ALTERNATIVES),
            conditions: planned.needed_for.iter().map(|&at| conditions[at].letter).collect(),
            choices: std::iter::once(planned.test)
                .chain(planned.alternatives.into_iter().take(MAX_ALTERNATIVES))
                .map(test)
                .collect(),
        };
        let needs = decision.test_plan().into_iter().map(need).collect();
        let shown = conditions.iter().filter(|condition| condition.is_shown).count();
        let has_run = decision.paths.iter().any(|(_, count)| *count > 0);
        Self { shown, is_miss: has_run && shown < conditions.len(), conditions, needs }
    }
}

/// The text of `section` on one line.
fn quote(lines: &[Vec<char>], section: SourceSection) -> String {
    let from = lines.iter().skip((section.line() as usize).saturating_sub(1));
    let parts = (section.line()..=section.end_line()).zip(from).map(|(number, line)| {
        let index = |column: u32| (column as usize).saturating_sub(1);
        let from = if number == section.line() { index(section.column()) } else { 0 };
        let to =
            if number == section.end_line() { index(section.end_column()) } else { usize::MAX };
        let part: String = line.iter().take(to).skip(from).collect();
        part.trim().to_owned()
    });
    let text = parts.collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTED) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

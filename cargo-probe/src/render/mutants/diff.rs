//! A mutant as a diff that stays small, however long the code that it replaces.

use crate::render::review::on_one_line;
use crate::report::Report;
use crate::report::mutants::Mutant;
use serde::Serialize;
use std::fmt;

/// A longer side keeps its first lines and its last.
const MAX_LINES: usize = 5;
/// A line of more characters is cut down to the change and what is next to it.
const MAX_WIDTH: usize = 100;
const CONTEXT: usize = 30;

/// A line of a diff. Its text is safe for a terminal.
#[derive(Serialize)]
pub struct Line {
    pub is_added: bool,
    /// The line that stands for those left out has none.
    pub number: Option<usize>,
    pub before: String,
    pub changed: String,
    pub after: String,
}

/// The lines that `mutant` removes, and then those that it adds. There are none without its source.
pub fn of(report: &Report, mutant: &Mutant) -> Vec<Line> {
    let source = report.sources.get(mutant.section.file());
    let Some((head, old, tail)) = source.and_then(|source| {
        let bytes = mutant.shown.bytes.clone();
        Some((source.get(..bytes.start)?, source.get(bytes.clone())?, source.get(bytes.end..)?))
    }) else {
        return Vec::new();
    };
    let (number, before) = last_line(head);
    let before = if number == 1 { before.trim_start_matches('\u{feff}') } else { before };
    let after = tail.lines().next().unwrap_or_default();

    let mut lines = side(false, number, [before, old, after]);
    let new = [before, &mutant.shown.text, after];
    if new.iter().any(|part| !part.trim().is_empty()) {
        lines.extend(side(true, number, new));
    }
    let is_code = |line: &&Line| line.number.is_some() && !line.is_blank();
    let indent = lines.iter().filter(is_code).map(Line::indent).min().unwrap_or(0);
    for line in &mut lines {
        line.before.drain(..indent.min(line.indent()));
        line.shorten();
    }
    lines
}

/// The number and the text of the line in which `text` ends.
pub fn last_line(text: &str) -> (usize, &str) {
    let start = text.rfind('\n').map_or(0, |newline| newline + 1);
    (1 + memchr::memchr_iter(b'\n', text.as_bytes()).count(), &text[start..])
}

fn side(is_added: bool, first: usize, [before, changed, after]: [&str; 3]) -> Vec<Line> {
    let parts = Vec::from_iter(changed.split('\n'));
    let last = parts.len() - 1;
    let clean = |text: &str| on_one_line(&text.replace('\t', "    "));
    let line = |at: usize| {
        let part = parts[at].strip_suffix('\r').unwrap_or(parts[at]);
        let (before, changed) = match at {
            0 => (before, part),
            _ => part.split_at(part.len() - part.trim_start().len()),
        };
        let after = if at == last { after } else { "" };
        let [before, changed, after] = [before, changed, after].map(clean);
        Line { is_added, number: Some(first + at), before, changed, after }
    };
    if parts.len() <= MAX_LINES {
        return (0..=last).map(line).collect();
    }
    let kept = MAX_LINES - 2;
    let (before, changed) = Default::default();
    let after = format!("… {} more lines", last - kept);
    let gap = Line { is_added, number: None, before, changed, after };
    (0..kept).map(line).chain([gap, line(last)]).collect()
}

impl Line {
    pub fn sign(&self) -> char {
        if self.is_added { '+' } else { '-' }
    }

    fn parts(&self) -> [&str; 3] {
        [&self.before, &self.changed, &self.after]
    }

    fn is_blank(&self) -> bool {
        self.parts().iter().all(|part| part.trim().is_empty())
    }

    fn indent(&self) -> usize {
        self.before.len() - self.before.trim_start_matches(' ').len()
    }

    fn shorten(&mut self) {
        if self.parts().iter().map(|part| part.chars().count()).sum::<usize>() > MAX_WIDTH {
            self.before = keep_ends(&self.before, 0, CONTEXT);
            self.changed = keep_ends(&self.changed, CONTEXT, MAX_WIDTH - 3 * CONTEXT);
            self.after = keep_ends(&self.after, CONTEXT, 0);
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.sign(), self.parts().concat())
    }
}

/// The first `start` and the last `end` characters of `text`, with an ellipsis for the others.
fn keep_ends(text: &str, start: usize, end: usize) -> String {
    let count = text.chars().count();
    if count <= start + end + 1 {
        return text.to_owned();
    }
    text.chars().take(start).chain(['…']).chain(text.chars().skip(count - end)).collect()
}

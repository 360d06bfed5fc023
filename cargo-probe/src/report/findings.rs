//! The misses of a file as a reviewer reads them: one for each line that ran in part, and one for
//! each stretch of lines that never ran.

use probe_core::SourceSection;
use probe_tools::coverage::{FileCoverage, Miss};
use std::collections::{BTreeMap, BTreeSet};

/// The most characters of source that are quoted at once.
const MAX_QUOTED: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub path: &'static str,
    pub first_line: u32,
    pub last_line: u32,
    /// Whether none of the lines ran. Otherwise there is one line, and it has details.
    pub never_ran: bool,
    /// The source of the first line.
    pub code: String,
    /// What never happened on the first line.
    pub details: Vec<Detail>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail {
    /// The source that `words` speak of.
    pub code: String,
    /// They have nothing of the user's in them.
    pub words: String,
}

/// A file, and the part of it in which to look.
pub struct Search<'a> {
    pub file: &'a FileCoverage,
    pub source: &'a str,
    /// Whether a line may have run although `file` has no count for it.
    pub hides_line: &'a dyn Fn(u32) -> bool,
    /// Whether to tell what MC/DC needs of a condition.
    pub wants_condition: &'a dyn Fn(SourceSection) -> bool,
}

impl Search<'_> {
    /// In the order of their lines.
    pub fn findings(&self) -> Vec<Finding> {
        // The compiler does not count a byte-order mark as a column.
        let lines: Vec<&str> = self.source.trim_start_matches('\u{feff}').lines().collect();
        let text = |number: u32| *lines.get((number as usize).wrapping_sub(1)).unwrap_or(&"");
        let new = |number, never_ran| Finding {
            path: self.file.path,
            first_line: number,
            last_line: number,
            never_ran,
            code: quote(text(number).chars()),
            details: Vec::new(),
        };

        let mut findings = BTreeMap::new();
        for (at, words) in self.details() {
            let number = at.line();
            let never_ran = self.file.line(number).is_some_and(|line| line.count == 0);
            let end = if at.end_line() == number { at.end_column() } else { u32::MAX };
            let code = text(number).chars().take(end.saturating_sub(1) as usize);
            let code = quote(code.skip(at.column().saturating_sub(1) as usize));
            let finding = findings.entry(number).or_insert_with(|| new(number, never_ran));
            finding.details.push(Detail { code, words });
        }
        for line in self.file.lines.iter().filter(|line| line.count == 0) {
            if findings.contains_key(&line.number) {
                continue;
            }
            match findings.range_mut(..line.number).next_back() {
                Some((_, last)) if self.runs_on(last, line.number) => last.last_line = line.number,
                _ => drop(findings.insert(line.number, new(line.number, true))),
            }
        }
        findings.into_values().collect()
    }

    /// Whether the stretch of `finding` goes on to line `number`, which never ran.
    fn runs_on(&self, finding: &Finding, number: u32) -> bool {
        let is_gap = |between| self.file.line(between).is_some() || (self.hides_line)(between);
        finding.never_ran && !(finding.last_line + 1..number).any(is_gap)
    }

    /// What needs words, beyond that some line never ran.
    fn details(&self) -> Vec<(SourceSection, String)> {
        let file = self.file;
        let functions: BTreeSet<_> = file.functions.iter().map(|it| it.section).collect();
        let untried = file.conditions.iter().filter(|it| it.count() == 0);
        let untried: BTreeSet<_> = untried.map(|it| it.section).collect();
        let needs_words = |miss: &Miss| {
            let had_a_chance = miss.outcome.is_some() && !untried.contains(&miss.section);
            had_a_chance || functions.contains(&miss.section) || !self.is_in_stretch(miss.section)
        };
        let misses = file.misses();
        let missed: BTreeSet<_> = misses.iter().map(|miss| miss.section).collect();
        let mut details: Vec<_> =
            misses.into_iter().filter(needs_words).map(|it| (it.section, it.to_string())).collect();

        let was_evaluated = |paths: &[(_, u64)]| paths.iter().any(|(_, count)| *count > 0);
        for decision in file.decisions.iter().filter(|it| was_evaluated(&it.paths)) {
            for (&condition, tests) in decision.conditions.iter().zip(decision.needed_tests()) {
                // An operand with a miss of its own needs a test anyway.
                if !tests.is_empty()
                    && !missed.contains(&condition)
                    && (self.wants_condition)(condition)
                {
                    let tests: Vec<_> = tests.iter().map(|test| format!("({test})")).collect();
                    let words = "this operand never decided on its own; MC/DC needs";
                    details.push((condition, format!("{words} {}", tests.join(" and "))));
                }
            }
        }
        details.sort_by_key(|(section, _)| section.start());
        details.dedup();
        details
    }

    /// Whether the nearest line with a count, at `section` or before it, never ran.
    fn is_in_stretch(&self, section: SourceSection) -> bool {
        let lines = &self.file.lines;
        let before = &lines[..lines.partition_point(|line| line.number <= section.line())];
        before.last().is_some_and(|line| {
            line.count == 0 && !(line.number + 1..section.line()).any(self.hides_line)
        })
    }
}

fn quote(code: impl Iterator<Item = char>) -> String {
    let mut code = code.skip_while(|c| c.is_whitespace());
    let start: String = code.by_ref().take(MAX_QUOTED).collect();
    start.trim_end().to_owned() + if code.all(char::is_whitespace) { "" } else { "…" }
}

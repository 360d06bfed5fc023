//! Source text with counts in the margin.

use super::{CoverageReport, FileCoverage, Miss, NeededTest, sources};
use probe_core::SourceSection;
use std::fmt::{self, Write};
use std::ops::RangeInclusive;

/// Carets stop at this column, and a miss beyond it gives its column as a number. Otherwise each of
/// the many misses of a generated line would take as much room as the line.
const MAX_POINTED_COLUMN: u32 = 200;

/// A file's source with each line's count, from [`FileCoverage::annotated`].
///
/// ```text
///  9 |  4 ~ | if member || weight == 0 {
///    |      |              ^^^^^^^^^^^ this operand was never true
/// 10 |  0 ! |     return 0;
/// ```
///
/// `!` marks a line that never ran, `~` one that ran in part, and `?` code that is not measured.
#[derive(Clone, Debug)]
pub struct Annotated<'a> {
    file: &'a FileCoverage,
    source: &'a str,
    lines: RangeInclusive<u32>,
}

impl FileCoverage {
    /// Puts the counts beside `source`, which is the text of the file.
    pub fn annotated<'a>(&'a self, source: &'a str) -> Annotated<'a> {
        // The compiler does not count a byte-order mark as a column.
        Annotated { file: self, source: source.trim_start_matches('\u{feff}'), lines: 1..=u32::MAX }
    }

    /// Like `annotated`, but finds the source itself. Without it, this lists the misses.
    pub(super) fn annotated_from_disk(&self, lines: RangeInclusive<u32>) -> String {
        match sources::read(self.path) {
            Ok(source) => self.annotated(&source).lines(lines).to_string(),
            Err(error) => {
                let mut text = format!("cannot read {}: {error}\n", self.path);
                for miss in self.misses().iter().filter(|miss| lines.contains(&miss.section.line()))
                {
                    let _ = writeln!(text, "{}: {miss}", miss.section);
                }
                text
            }
        }
    }
}

impl CoverageReport {
    /// Every file's path and [`Annotated`] source, read from the workspace that is being run.
    pub fn annotated_source(&self) -> String {
        let one = |file: &FileCoverage| {
            format!("{}:\n{}", file.path, file.annotated_from_disk(1..=u32::MAX))
        };
        self.files.iter().map(one).collect::<Vec<_>>().join("\n")
    }
}

impl Annotated<'_> {
    /// Shows only these lines.
    #[must_use]
    pub fn lines(self, lines: RangeInclusive<u32>) -> Self {
        Self { lines, ..self }
    }
}

impl fmt::Display for Annotated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown =
            (1..).zip(self.source.lines()).filter(|(number, _)| self.lines.contains(number));
        let number_width = shown.clone().last().map_or(0, |(number, _)| number.to_string().len());
        let highest = self.file.lines.iter().map(|line| line.count).max().unwrap_or(0);
        let count_width = highest.to_string().len();
        let misses = self.file.misses();
        let hints = mcdc_hints(self.file);

        for (number, text) in shown {
            let line = self.file.line(number);
            let unmeasured = on_line(&self.file.unmeasured, number, |code| code.section);
            let count = line.map(|line| line.count.to_string()).unwrap_or_default();
            let mark = match line {
                Some(line) if line.count == 0 => '!',
                Some(line) if line.is_partial => '~',
                _ if !unmeasured.is_empty() => '?',
                _ => ' ',
            };
            let row = format!("{number:number_width$} | {count:>count_width$} {mark} | {text}");
            writeln!(f, "{}", row.trim_end())?;

            let margin = format!("{:number_width$} | {:count_width$}   |", "", "");
            for code in unmeasured {
                let start = code.section.start();
                let pointer = pointer(text, SourceSection::new("", start, start));
                writeln!(f, "{margin} {pointer} not measured: {}", code.reason)?;
            }
            // The mark says enough, but not of a `const fn`.
            let functions = on_line(&self.file.functions, number, |function| function.section);
            let needs_words = |miss: &&Miss| {
                mark != '!' || functions.iter().any(|it| it.is_const && it.section == miss.section)
            };
            for miss in on_line(&misses, number, |miss| miss.section).iter().filter(needs_words) {
                writeln!(f, "{margin} {} {miss}", pointer(text, miss.section))?;
            }
            for (section, hint) in on_line(&hints, number, |(section, _)| *section) {
                writeln!(f, "{margin} {} {hint}", pointer(text, *section))?;
            }
        }
        Ok(())
    }
}

/// Those of `items`, which are in source order, that start on line `number`.
fn on_line<T>(items: &[T], number: u32, section: fn(&T) -> SourceSection) -> &[T] {
    let rest = &items[items.partition_point(|item| section(item).line() < number)..];
    &rest[..rest.partition_point(|item| section(item).line() == number)]
}

/// What MC/DC still needs of each condition, in the decisions that were evaluated.
fn mcdc_hints(file: &FileCoverage) -> Vec<(SourceSection, String)> {
    let evaluated =
        file.decisions.iter().filter(|decision| decision.paths.iter().any(|(_, count)| *count > 0));
    let needs =
        evaluated.flat_map(|decision| decision.conditions.iter().zip(decision.needed_tests()));
    let hint = |(section, tests): (&SourceSection, Vec<NeededTest>)| {
        let tests: Vec<String> = tests.iter().map(|test| format!("({test})")).collect();
        (!tests.is_empty()).then(|| (*section, format!("MC/DC needs {}", tests.join(" and "))))
    };
    let mut hints: Vec<_> = needs.filter_map(hint).collect();
    hints.sort();
    hints
}

/// Carets under the part of `section` that is on its first line, `text`, and at least one.
fn pointer(text: &str, section: SourceSection) -> String {
    let start = section.column();
    if start > MAX_POINTED_COLUMN {
        return format!("column {start}:");
    }
    let end = if section.end_line() == section.line() { section.end_column() } else { u32::MAX };
    let end = end.min(MAX_POINTED_COLUMN + 1);
    let before = start.saturating_sub(1) as usize;
    let indent = text.chars().take(before).map(|c| if c == '\t' { c } else { ' ' });
    let marked = text.trim_end().chars().skip(before).take(end.saturating_sub(start) as usize);
    indent.chain(std::iter::repeat_n('^', marked.count().max(1))).collect()
}

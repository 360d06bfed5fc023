//! What the terminal shows: the table, and notes on what the table cannot say.

use super::printable;
use crate::report::Report;
use anstyle::{AnsiColor, Style};
use probe_tools::coverage::{FileCoverage, Ratio};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

pub const BOLD: Style = Style::new().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();
pub const STATUS: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// A note names this many things at most, so that the table stays on the screen.
const MAX_NAMED: usize = 5;
pub const MORE_FILES: &str = "files; see `cargo probe list`";

/// How good a ratio is. The terminal and the HTML colour by the same limits.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Empty,
    Low,
    Medium,
    High,
}

impl Grade {
    pub const HIGH_FROM: usize = 90;
    pub const MEDIUM_FROM: usize = 75;

    pub fn of(ratio: Ratio) -> Self {
        match (ratio.covered() * 100).checked_div(ratio.total()) {
            None => Self::Empty,
            Some(Self::HIGH_FROM..) => Self::High,
            Some(Self::MEDIUM_FROM..) => Self::Medium,
            Some(_) => Self::Low,
        }
    }
}

/// The table and the notes, with colour codes.
pub fn render(report: &Report, show_missing_lines: bool) -> String {
    let table = report.coverage.table(paint);
    let (heading, rows) = table.split_once('\n').unwrap_or_default();
    let (files, total) = rows.rsplit_once("TOTAL").unwrap_or_default();
    let mut text = format!("{BOLD}{heading}{BOLD:#}\n{files}{BOLD}TOTAL{BOLD:#}{total}");
    if show_missing_lines {
        text += &missing_lines(report);
    }
    let notes = notes(report);
    if !notes.is_empty() {
        text = text + "\n" + &notes;
    }
    text
}

pub fn saved(path: &Path) -> String {
    format!("{STATUS}{:>12}{STATUS:#} report to {}\n", "Saved", path.display())
}

pub fn remark(message: &str) -> String {
    format!("{NOTE}note{NOTE:#}: {message}\n")
}

pub fn warning(message: &str) -> String {
    format!("{WARNING}warning{WARNING:#}: {message}\n")
}

pub fn error(message: &str) -> String {
    format!("{ERROR}error{ERROR:#}: {message}\n")
}

pub fn paint(ratio: Ratio, text: String) -> String {
    let style = match Grade::of(ratio) {
        Grade::Empty => Style::new().dimmed(),
        Grade::Low => AnsiColor::Red.on_default(),
        Grade::Medium => AnsiColor::Yellow.on_default(),
        Grade::High => AnsiColor::Green.on_default(),
    };
    format!("{style}{text}{style:#}")
}

fn missing_lines(report: &Report) -> String {
    let incomplete = report.coverage.files().iter().filter(|file| file.totals().lines.missed() > 0);
    let rows: String = incomplete
        .map(|file| {
            format!("{}: {}\n", printable(file.path), missing_ranges(report, file).join(", "))
        })
        .collect();
    if rows.is_empty() { rows } else { format!("\n{BOLD}Uncovered Lines:{BOLD:#}\n{rows}") }
}

/// A range runs on over lines without a count, such as comments and closing braces, but not over
/// those that `--diff` has left out, which may have run.
fn missing_ranges(report: &Report, file: &FileCoverage) -> Vec<String> {
    let runs = file.lines.chunk_by(|a, b| {
        let has_gap = || (a.number..b.number).any(|number| report.leaves_out(file.path, number));
        a.count == 0 && b.count == 0 && !has_gap()
    });
    let missed = runs.filter(|run| run[0].count == 0);
    missed
        .map(|run| match run {
            [first, .., last] => format!("{}-{}", first.number, last.number),
            _ => run[0].number.to_string(),
        })
        .collect()
}

fn notes(report: &Report) -> String {
    let mut text = String::new();
    if let Some(revision) = report.changed_since.as_deref().map(printable) {
        text += &remark(&match report.coverage.lines().total() {
            0 => format!("no measured line changed since {revision}"),
            _ => format!("only the lines changed since {revision} count"),
        });
    }
    let unlinked = report.unlinked.iter().cloned();
    note(&mut text, "not run, because no program linked them", MORE_FILES, unlinked.collect());

    for (is_lost, heading) in [(true, "lost"), (false, "built without probes")] {
        let files = report.unchanged.iter().filter(|file| file.is_lost() == is_lost);
        let files = files.map(|file| format!("{} ({})", file.path, file.reason));
        note(&mut text, &format!("{heading}, and in no total"), MORE_FILES, files.collect());
    }

    let functions = report.coverage.files().iter().flat_map(|file| &file.functions);
    let uncalled = functions.filter(|function| function.is_const && function.count == 0);
    let uncalled = uncalled.map(|function| format!("{} at {}", function.name, function.section));
    let heading = "never called at run time, but the compiler may have evaluated them";
    note(&mut text, heading, "functions; see --html or --text", uncalled.collect());

    let unmeasured: Vec<_> = report.coverage.unmeasured().collect();
    let mut items: Vec<String> = unmeasured
        .iter()
        .map(|code| format!("{} at {} ({})", code.function, code.section, code.reason))
        .collect();
    let is_long = items.len() > MAX_NAMED;
    if is_long {
        let mut by_reason = BTreeMap::<_, usize>::new();
        unmeasured.iter().for_each(|code| *by_reason.entry(code.reason).or_default() += 1);
        items = by_reason.iter().map(|(reason, count)| format!("{reason}: {count}")).collect();
    }
    note(&mut text, "not measured, and in no total", "reasons", items);
    if is_long {
        text += "  `cargo probe list` names them all\n";
    }

    let left_out =
        report.left_out.iter().map(|code| format!("{} at {}", code.function, code.section));
    let heading = "left out of this build by `cfg`, and in no total";
    note(&mut text, heading, "places; see `cargo probe list`", left_out.collect());
    text
}

/// `rest` says what the items are that it has no room for, and where to find them.
pub fn note(text: &mut String, heading: &str, rest: &str, items: Vec<String>) {
    if items.is_empty() {
        return;
    }
    *text += &remark(&format!("{heading}:"));
    // "And 1 more" would take the line that names it.
    let named = if items.len() > MAX_NAMED { MAX_NAMED - 1 } else { items.len() };
    for item in &items[..named] {
        let _ = writeln!(text, "  {}", printable(item));
    }
    if let more @ 1.. = items.len() - named {
        let _ = writeln!(text, "  and {more} more {rest}");
    }
}

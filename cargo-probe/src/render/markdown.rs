//! A summary for a pull request, in GitHub's and GitLab's Markdown.
//!
//! Users' text is always set as code, where it is neither markup nor a link nor a mention.

use super::review::{self, MEASURES, clip, on_one_line, ratios};
use crate::report::Report;
use crate::report::findings::Finding;
use probe_tools::coverage::{FileCoverage, Totals};
use std::fmt::Write;

// The most bytes for each part. GitHub drops the summary of a step that writes over 1 MiB, and
// refuses a comment of more than 65,536 characters. The whole stays below both.
const GATES_BYTES: usize = 8_000;
const MISSED_BYTES: usize = 24_000;
const LOST_BYTES: usize = 12_000;
const UNCOUNTED_BYTES: usize = 6_000;
const FILES_BYTES: usize = 10_000;
const MESSAGE_BYTES: usize = 600;
pub const NAME_BYTES: usize = 200;

/// `failures` has a message for each gate that was missed.
pub fn render(report: &Report, failures: &[String], summary_only: bool) -> String {
    let mut parts = vec!["## Coverage\n".to_owned(), totals(report)];
    parts.extend(gates(failures));
    if !summary_only {
        parts.extend(missed(report));
        parts.extend(lost(report));
        parts.extend(uncounted(report));
        parts.extend(files(report));
    }
    // The blank line at the end keeps what is appended later apart.
    parts.join("\n") + "\n"
}

fn totals(report: &Report) -> String {
    let mut table = heading_row("");
    if let Some(revision) = &report.changed_since {
        let name = format!("Changed since {}", cell(&clip(revision, NAME_BYTES)));
        table += &totals_row(&name, report.coverage.totals());
    }
    let Some(whole) = review::whole(report) else { return table };
    table += &totals_row("All code", whole);
    if let Some(baseline) = &report.baseline {
        table += &totals_row("Baseline", baseline.totals);
        let pairs = ratios(baseline.totals).into_iter().zip(ratios(whole));
        let changes = pairs.map(|(before, now)| review::change(before, now).unwrap_or("-".into()));
        table += &row("Change in points", changes);
    }
    table
}

pub fn gates(failures: &[String]) -> Option<String> {
    failures.first()?;
    let item = |message: &String| {
        // The later lines name the misses, which have a part of their own here.
        format!("- {}\n", code(&clip(message.lines().next().unwrap_or_default(), MESSAGE_BYTES)))
    };
    let list = within(GATES_BYTES, failures.iter().map(item), "Failed gates");
    Some(format!("### Failed gates\n\n{list}"))
}

fn missed(report: &Report) -> Option<String> {
    let findings = review::missed(report);
    let is_empty = report.coverage.lines().total() == 0;
    Some(match (&report.changed_since, findings.is_empty()) {
        (Some(_), true) if is_empty => "No measured line changed.\n".to_owned(),
        (Some(_), true) => "Nothing was missed in the measured lines that changed.\n".to_owned(),
        (Some(_), false) => {
            format!("### Missed in the changed lines\n\n{}", list(&findings, MISSED_BYTES))
        }
        (None, true) => return None,
        (None, false) => folded("Missed lines", findings.len(), &list(&findings, MISSED_BYTES)),
    })
}

fn lost(report: &Report) -> Option<String> {
    let lost = &report.baseline.as_ref()?.lost;
    Some(if lost.is_empty() {
        "No coverage was lost in untouched code.\n".to_owned()
    } else {
        let lead = "These lines have not changed, and the baseline covered what they now miss.";
        format!("### Lost in untouched code\n\n{lead}\n\n{}", list(lost, LOST_BYTES))
    })
}

fn uncounted(report: &Report) -> Option<String> {
    let all = review::uncounted(report);
    let item = |it: &review::Uncounted| {
        let remark = code(&clip(it.remark, NAME_BYTES));
        format!("- {}: {} ({remark})\n", code(&it.place()), it.words)
    };
    let items = within(UNCOUNTED_BYTES, all.iter().map(item), "Places");
    (!all.is_empty()).then(|| match report.changed_since {
        Some(_) => format!("### Changed, but not measured\n\nThis code is in no total.\n\n{items}"),
        None => folded("Not measured, and in no total", all.len(), &items),
    })
}

fn files(report: &Report) -> Option<String> {
    let mut files: Vec<&FileCoverage> =
        report.coverage.files().iter().filter(|file| !file.lines.is_empty()).collect();
    // If the table is cut, it keeps the files that need tests most.
    files.sort_by_cached_key(|file| std::cmp::Reverse(file.totals().lines.missed()));
    let rows = files.iter().map(|file| totals_row(&cell(file.path), file.totals()));
    let table = heading_row("File") + &within(FILES_BYTES, rows, "Files");
    let title = if report.changed_since.is_some() { "Changed lines by file" } else { "Files" };
    (!files.is_empty()).then(|| folded(title, files.len(), &table))
}

fn list(findings: &[Finding], bytes: usize) -> String {
    let item = |finding: &Finding| {
        let verdict = if finding.never_ran { " never ran" } else { "" };
        let mut item = format!("- {}{verdict}", code(&review::place(finding)));
        if !finding.code.is_empty() {
            let _ = write!(item, ": {}", code(&finding.code));
        }
        let (details, more) = review::details(finding);
        for detail in details {
            let _ = match &detail.code {
                it if it.is_empty() || *it == finding.code => {
                    write!(item, "\n  - {}", detail.words)
                }
                it => write!(item, "\n  - {}: {}", code(it), detail.words),
            };
        }
        item.extend(more.map(|more| format!("\n  - {more}")));
        item + "\n"
    };
    within(bytes, findings.iter().map(item), "Places")
}

/// As many of `items` as fit in `bytes`, and how many `things` did not.
pub fn within(bytes: usize, items: impl ExactSizeIterator<Item = String>, things: &str) -> String {
    let (mut text, total) = (String::new(), items.len());
    for (index, item) in items.enumerate() {
        if text.len() + item.len() > bytes {
            return format!("{text}\n{things} left out for lack of room: {}.\n", total - index);
        }
        text += &item;
    }
    text
}

pub fn folded(title: &str, count: usize, body: &str) -> String {
    format!("<details><summary>{title} ({count})</summary>\n\n{body}\n</details>\n")
}

fn heading_row(first: &str) -> String {
    row(first, MEASURES.map(String::from)) + &row(":--", MEASURES.map(|_| "--:".to_owned()))
}

fn totals_row(name: &str, totals: Totals) -> String {
    row(name, ratios(totals).map(|ratio| ratio.to_string()))
}

pub fn row(first: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!("| {first} | {} |\n", Vec::from_iter(cells).join(" | "))
}

/// One more than `text` has in a row, so that it cannot end its own span or block.
pub fn backticks_around(text: &str) -> usize {
    1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

pub fn code(text: &str) -> String {
    let text = on_one_line(text);
    let fence = "`".repeat(backticks_around(&text));
    let is_padded = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let pad = if is_padded { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Code in a table. A bar ends a cell even in a span, and parsers differ on how to escape it there.
pub fn cell(text: &str) -> String {
    if !text.contains('|') {
        return code(text);
    }
    let escape = |c: char| match c.is_ascii_punctuation() {
        true => format!("&#{};", u32::from(c)),
        false => c.to_string(),
    };
    format!("<code>{}</code>", on_one_line(text).chars().map(escape).collect::<String>())
}

//! Every file's source, with counts in the margin.

use super::printable;
use crate::report::Report;
use std::fmt::Write;

pub fn render(report: &Report) -> String {
    let mut text = String::new();
    for file in report.coverage.files() {
        let remark = if report.unlinked.contains(file.path) { " (never linked)" } else { "" };
        let _ = writeln!(text, "{}{remark}:", printable(file.path));
        let _ = match report.sources.get(file.path) {
            Some(source) => writeln!(text, "{}", file.annotated(source)),
            None => writeln!(text, "the source is not available\n"),
        };
    }
    // One character for one, so that the carets stay in their columns.
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

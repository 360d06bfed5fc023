//! Every file's source, with counts in the margin.

use super::printable;
use crate::report::Report;
use probe_tools::coverage::FileCoverage;
use std::fmt::Write;

pub fn render(report: &Report) -> String {
    let mut text = String::new();
    for file in report.coverage.files() {
        let remark = if report.unlinked.contains(file.path) { " (never linked)" } else { "" };
        let scope = if report.changed_since.is_some() { " (changed lines only)" } else { "" };
        let _ = writeln!(text, "{}{remark}{scope}:", printable(file.path));
        let _ = match report.sources.get(file.path) {
            Some(source) => writeln!(text, "{}", stretches(report, file, source).join("...\n")),
            None => writeln!(text, "the source is not available\n"),
        };
    }
    // One character for one, so that the carets stay in their columns.
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// The whole file, or each stretch of changed lines. Beside them, others would seem to lack counts.
fn stretches(report: &Report, file: &FileCoverage, source: &str) -> Vec<String> {
    let Some(lines) = report.changed_lines.get(file.path) else {
        return vec![file.annotated(source).to_string()];
    };
    let lines: Vec<u32> = lines.iter().copied().collect();
    let stretch = |run: &[u32]| file.annotated(source).lines(run[0]..=run[run.len() - 1]);
    lines.chunk_by(|a, b| a + 1 == *b).map(|run| stretch(run).to_string()).collect()
}

//! Assertions about coverage, for tests.

use super::CoverageTracker;
use crate::coverage::FileCoverage;
use crate::names;
use probe_core::{LineLocation, Unmeasured, UnmeasuredReason};
use std::collections::BTreeSet;

/// Lines shown on each side of one whose count is wrong.
const CONTEXT: u32 = 2;

impl CoverageTracker {
    /// Asserts that every statement, branch outcome and condition outcome of a function ran,
    /// those of its closures included.
    ///
    /// `function` is the qualified name or a unique end of it, such as `parse` or `Lexer::next`.
    /// A trait's method may be named by its type alone.
    ///
    /// # Panics
    ///
    /// With the function's annotated source if something was missed, and with the reason if the
    /// name is unknown or ambiguous or the function is not measured.
    #[track_caller]
    pub fn assert_fully_covered(&self, function: &str) {
        let name = resolve_function(function);
        let is_gap = |code: &Unmeasured| {
            code.function == name && code.reason != UnmeasuredReason::LargeDecision
        };
        if let Some(code) = probe_core::unmeasured().into_iter().find(is_gap) {
            panic!("`{name}` is not measured ({}) at {}", code.reason, code.section);
        }
        let counts = self.counts().expect("the tracker is not installed");
        let report = self.report_of(&counts, |probe| probe.function() == name);
        assert!(report.lines().total() > 0, "`{name}` has no source, or the filter leaves it out");
        let incomplete = report.files.iter().filter(|file| !file.misses().is_empty());
        let shown: String = incomplete.map(whole_extent).collect();
        assert!(shown.is_empty(), "`{name}` is not fully covered\n{shown}");
    }

    /// Asserts that a line ran exactly `expected` times.
    ///
    /// # Panics
    ///
    /// With the source around the line if it did not, or if it has no count.
    #[track_caller]
    pub fn assert_line_ran(&self, location: impl Into<LineLocation>, expected: u64) {
        let (location, report) = (location.into(), self.snapshot());
        let file = match report.file(location.file()) {
            Ok(file) => file,
            Err(error) => panic!("{error}"),
        };
        let number = location.line();
        let found = match file.line(number) {
            Some(line) if line.count == expected => return,
            Some(line) => format!("it ran {}", times(line.count)),
            None => "nothing that is counted starts on it".to_owned(),
        };
        let source = file
            .annotated_from_disk(number.saturating_sub(CONTEXT)..=number.saturating_add(CONTEXT));
        panic!("expected {}:{number} to run {}, but {found}\n{source}", file.path, times(expected));
    }

    /// Asserts that a line has a count, and that it is zero.
    ///
    /// # Panics
    ///
    /// As [`assert_line_ran`](Self::assert_line_ran) does.
    #[track_caller]
    pub fn assert_line_never_ran(&self, location: impl Into<LineLocation>) {
        self.assert_line_ran(location, 0);
    }
}

fn times(count: u64) -> String {
    format!("{count} time{}", if count == 1 { "" } else { "s" })
}

fn whole_extent(file: &FileCoverage) -> String {
    let functions = file.functions.iter().map(|function| function.section);
    let sections = functions.chain(file.statements.iter().map(|statement| statement.section));
    let sections = sections.chain(file.misses().into_iter().map(|miss| miss.section));
    let (first, last) = sections.fold((u32::MAX, 0), |(first, last), section| {
        (first.min(section.line()), last.max(section.end_line()))
    });
    format!("{}:{first}\n{}", file.path, file.annotated_from_disk(first..=last))
}

#[track_caller]
fn resolve_function(wanted: &str) -> &'static str {
    let measured = probe_core::probes().into_iter().map(|probe| probe.function());
    let unmeasured = probe_core::unmeasured().into_iter().map(|code| code.function);
    let known: BTreeSet<&str> = measured.chain(unmeasured).collect();
    if let Some(exact) = known.get(wanted) {
        return exact;
    }
    let matches = |name: &&str| names::is_short_for(wanted, name);
    match known.into_iter().filter(matches).collect::<Vec<_>>()[..] {
        [only] => only,
        [] => panic!("no probed function is named `{wanted}`"),
        ref several => panic!("`{wanted}` could be any of {}", several.join(", ")),
    }
}

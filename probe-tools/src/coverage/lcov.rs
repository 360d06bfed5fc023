//! The report in the oldest dialect of LCOV, which every reader takes.

use super::{CoverageReport, FileCoverage};
use std::collections::HashSet;
use std::fmt;

/// A report that displays as an LCOV trace file, from [`CoverageReport::lcov`].
///
/// The format has no place for conditions or for code that is not measured.
#[derive(Clone, Copy, Debug)]
pub struct Lcov<'a> {
    report: &'a CoverageReport,
    has_details: bool,
}

impl CoverageReport {
    /// The report as LCOV.
    pub fn lcov(&self) -> Lcov<'_> {
        Lcov { report: self, has_details: true }
    }
}

impl Lcov<'_> {
    /// Leaves out everything but each file's totals.
    #[must_use]
    pub fn summary_only(self) -> Self {
        Self { has_details: false, ..self }
    }
}

impl fmt::Display for Lcov<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // genhtml refuses a file without lines.
        for file in self.report.files.iter().filter(|file| !file.lines.is_empty()) {
            let totals = file.totals();
            writeln!(f, "TN:\nSF:{}", on_one_line(file.path).replace('\\', "/"))?;
            let parts = [
                (functions as fn(&_, &mut fmt::Formatter<'_>) -> _, "FN", totals.functions),
                (branches, "BR", totals.branches),
                (lines, "L", totals.lines),
            ];
            for (details, prefix, ratio) in parts {
                if self.has_details {
                    details(file, f)?;
                }
                writeln!(f, "{prefix}F:{}\n{prefix}H:{}", ratio.total(), ratio.covered())?;
            }
            writeln!(f, "end_of_record")?;
        }
        Ok(())
    }
}

fn functions(file: &FileCoverage, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut taken = HashSet::new();
    let mut names = Vec::new();
    for function in &file.functions {
        // Readers end a name at a comma, and need each to be unique in its file.
        let mut name = on_one_line(function.name).replace(',', ";");
        let mut suffix = format!("@{}", function.section.line());
        while !taken.insert(name.clone()) {
            name += &suffix;
            suffix = format!(":{}", function.section.column());
        }
        writeln!(f, "FN:{},{name}", function.section.line())?;
        names.push(name);
    }
    let mut pairs = file.functions.iter().zip(names);
    pairs.try_for_each(|(function, name)| writeln!(f, "FNDA:{},{name}", function.count))
}

fn branches(file: &FileCoverage, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for on_line in file.branches.chunk_by(|a, b| a.section.line() == b.section.line()) {
        let number = on_line[0].section.line();
        for (block, branch) in on_line.iter().enumerate() {
            let has_counts = branch.count() > 0;
            for (index, outcome) in branch.outcomes.iter().enumerate() {
                let taken: &dyn fmt::Display = if has_counts { &outcome.count } else { &"-" };
                writeln!(f, "BRDA:{number},{block},{index},{taken}")?;
            }
        }
    }
    Ok(())
}

fn lines(file: &FileCoverage, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    file.lines.iter().try_for_each(|line| writeln!(f, "DA:{},{}", line.number, line.count))
}

/// A line break in a name would start a new record.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

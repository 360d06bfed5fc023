//! The report in the oldest dialect of LCOV, which every reader takes.

use super::{Branch, CoverageReport, FileCoverage};
use std::collections::HashSet;
use std::fmt;

/// A report that displays as an LCOV trace file, from [`CoverageReport::lcov`].
///
/// The format has no place for conditions or for code that is not measured.
#[derive(Clone, Copy, Debug)]
pub struct Lcov<'a> {
    report: &'a CoverageReport,
    has_details: bool,
    has_branches: bool,
    reader: Option<Reader>,
}

/// A service that gets other figures than the report's from a file in the standard form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reader {
    /// Judges a line with branches by those alone. A line that ran but evaluated none of its
    /// branches therefore gets one more outcome, which is taken.
    Codecov,
    /// Drops a record unless its count is a signed 32-bit number. A branch that was never evaluated
    /// therefore gets 0 instead of `-`, and counts stop at 2,147,483,647.
    SonarQube,
}

impl Reader {
    /// The number nearest to `count` that this reader takes.
    pub fn limit(self, count: u64) -> u64 {
        match self {
            Self::Codecov => count,
            Self::SonarQube => count.min(i32::MAX as u64),
        }
    }
}

impl CoverageReport {
    /// The report as LCOV.
    pub fn lcov(&self) -> Lcov<'_> {
        Lcov { report: self, has_details: true, has_branches: true, reader: None }
    }
}

impl Lcov<'_> {
    /// Leaves out everything but each file's totals.
    #[must_use]
    pub fn summary_only(self) -> Self {
        Self { has_details: false, ..self }
    }

    /// Leaves out the branches, so that a reader's percentage is that of the lines.
    #[must_use]
    pub fn without_branches(self) -> Self {
        Self { has_branches: false, ..self }
    }

    /// Writes the records as `reader` needs them. Each file's totals stay as they are.
    #[must_use]
    pub fn for_reader(self, reader: Reader) -> Self {
        Self { reader: Some(reader), ..self }
    }
}

impl fmt::Display for Lcov<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // genhtml refuses a file without lines.
        for file in self.report.files.iter().filter(|file| !file.lines.is_empty()) {
            let totals = file.totals();
            writeln!(f, "TN:\nSF:{}", on_one_line(file.path).replace('\\', "/"))?;
            let parts = [
                Some((functions as Details, "FN", totals.functions)),
                self.has_branches.then_some((branches as Details, "BR", totals.branches)),
                Some((lines as Details, "L", totals.lines)),
            ];
            for (details, prefix, ratio) in parts.into_iter().flatten() {
                if self.has_details {
                    details(file, self.reader, f)?;
                }
                writeln!(f, "{prefix}F:{}\n{prefix}H:{}", ratio.total(), ratio.covered())?;
            }
            writeln!(f, "end_of_record")?;
        }
        Ok(())
    }
}

type Details = fn(&FileCoverage, Option<Reader>, &mut fmt::Formatter<'_>) -> fmt::Result;

fn functions(file: &FileCoverage, _: Option<Reader>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

fn branches(
    file: &FileCoverage,
    reader: Option<Reader>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    for on_line in file.branches.chunk_by(|a, b| a.section.line() == b.section.line()) {
        let number = on_line[0].section.line();
        if let Some(reader @ Reader::SonarQube) = reader {
            // It joins the block and the index as text, so 1 and 10 would be the same as 11 and 0.
            for (index, outcome) in on_line.iter().flat_map(|it| &it.outcomes).enumerate() {
                writeln!(f, "BRDA:{number},0,{index},{}", reader.limit(outcome.count))?;
            }
            continue;
        }
        for (block, branch) in on_line.iter().enumerate() {
            let has_counts = branch.count() > 0;
            for (index, outcome) in branch.outcomes.iter().enumerate() {
                let taken: &dyn fmt::Display = if has_counts { &outcome.count } else { &"-" };
                writeln!(f, "BRDA:{number},{block},{index},{taken}")?;
            }
        }
        if reader == Some(Reader::Codecov)
            && on_line.iter().map(Branch::count).all(|count| count == 0)
            && let Some(line) = file.line(number).filter(|line| line.count > 0)
        {
            writeln!(f, "BRDA:{number},{},0,{}", on_line.len(), line.count)?;
        }
    }
    Ok(())
}

fn lines(file: &FileCoverage, reader: Option<Reader>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let limit = |count| reader.map_or(count, |reader| reader.limit(count));
    file.lines.iter().try_for_each(|line| writeln!(f, "DA:{},{}", line.number, limit(line.count)))
}

/// A line break in a name would start a new record.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

//! The data of a coverage report.

use super::{DecisionCoverage, Line, Ratio, Totals, lines};
use crate::Name;
use crate::files::{self, FileError};
use probe_core::{LineLocation, NodeKind, Outcome, SourceSection, Unmeasured};

/// What ran, file by file. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct CoverageReport {
    pub(super) files: Vec<FileCoverage>,
}

/// The coverage of one source file. Every list is in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FileCoverage {
    /// The file's path, as its probes give it.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub path: Name,
    /// The lines that have a count.
    pub lines: Vec<Line>,
    /// The functions.
    pub functions: Vec<Function>,
    /// The statements.
    pub statements: Vec<Statement>,
    /// The branch points.
    pub branches: Vec<Branch>,
    /// The operands of `&&` and `||`, and the alternatives of or-patterns.
    pub conditions: Vec<Condition>,
    /// The decisions of two or more conditions.
    pub decisions: Vec<DecisionCoverage>,
    /// Code that is in no total, because its executions are not known.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub unmeasured: Vec<Unmeasured>,
}

/// A function, with all its generic instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Function {
    /// The qualified name.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub name: Name,
    /// From the signature to the closing brace.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub section: SourceSection,
    /// How often it was entered.
    pub count: u64,
    /// Whether it is a `const fn`. What the compiler evaluates is not counted.
    #[cfg_attr(feature = "serde", serde(default))]
    pub is_const: bool,
    /// Whether it has `#[probe(dormant)]`. Nothing of a call counts if no tool was enabled when the
    /// call began.
    #[cfg_attr(feature = "serde", serde(default))]
    pub is_dormant: bool,
}

/// A statement, tail expression, arm body or closure body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Statement {
    /// What syntax it is.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub kind: NodeKind,
    /// Where it is.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub section: SourceSection,
    /// How often it began.
    pub count: u64,
}

/// A place where control goes one of several ways.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Branch {
    /// From the keyword through the condition or scrutinee, or the `?`.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub section: SourceSection,
    /// The ways, in source order.
    pub outcomes: Vec<BranchOutcome>,
}

/// One way that a branch can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BranchOutcome {
    /// Which way.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub outcome: Outcome,
    /// The pattern, for an arm of a `match`.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub pattern: Option<SourceSection>,
    /// How often the branch went this way.
    pub count: u64,
}

/// An operand of `&&` or `||`, or an alternative of an or-pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Condition {
    /// Where it is.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored"))]
    pub section: SourceSection,
    /// How often it was true.
    pub when_true: u64,
    /// How often it was false. For an alternative, that is how often another one matched.
    pub when_false: u64,
    /// Whether it is an alternative. That is covered once it has matched, because the last arm of a
    /// `match` cannot fail to.
    #[cfg_attr(feature = "serde", serde(default))]
    pub is_alternative: bool,
}

impl CoverageReport {
    /// The files, sorted by path.
    pub fn files(&self) -> &[FileCoverage] {
        &self.files
    }

    /// For `cargo probe`, which keeps the paths and the order of each list.
    #[doc(hidden)]
    pub fn files_mut(&mut self) -> &mut [FileCoverage] {
        &mut self.files
    }

    /// The file that `name` picks out: its path or a unique suffix of it, with either slash.
    ///
    /// # Errors
    ///
    /// If no file has that name, or several do.
    pub fn file(&self, name: &str) -> Result<&FileCoverage, FileError> {
        let path = files::resolve(name, self.files.iter().map(|file| file.path))?;
        Ok(&self.files[self.files.partition_point(|file| file.path < path)])
    }

    /// The count of a line, or `None` if it has none or its file is not known.
    #[track_caller]
    pub fn line_count(&self, location: impl Into<LineLocation>) -> Option<u64> {
        let location = location.into();
        Some(self.file(location.file()).ok()?.line(location.line())?.count)
    }

    /// The sums over all files.
    pub fn totals(&self) -> Totals {
        self.files.iter().map(FileCoverage::totals).sum()
    }

    /// See [`Totals::lines`].
    pub fn lines(&self) -> Ratio {
        self.totals().lines
    }

    /// See [`Totals::functions`].
    pub fn functions(&self) -> Ratio {
        self.totals().functions
    }

    /// See [`Totals::branches`].
    pub fn branches(&self) -> Ratio {
        self.totals().branches
    }

    /// See [`Totals::conditions`].
    pub fn conditions(&self) -> Ratio {
        self.totals().conditions
    }

    /// See [`Totals::mcdc`].
    pub fn mcdc(&self) -> Ratio {
        self.totals().mcdc
    }

    /// Narrows the report to what starts on the lines that `keep` chooses by path and number. A
    /// decision stays if any of its lines does. Files with nothing left are dropped.
    pub fn retain_lines(&mut self, keep: impl Fn(&str, u32) -> bool) {
        self.files.retain_mut(|file| {
            let starts = |at: SourceSection| keep(file.path, at.line());
            let touches =
                |at: SourceSection| (at.line()..=at.end_line()).any(|line| keep(file.path, line));
            file.lines.retain(|line| keep(file.path, line.number));
            file.functions.retain(|item| starts(item.section));
            file.statements.retain(|item| starts(item.section));
            file.branches.retain(|item| starts(item.section));
            file.conditions.retain(|item| touches(item.section));
            file.decisions.retain(|item| touches(item.section));
            file.unmeasured.retain(|item| touches(item.section));
            *file != FileCoverage { path: file.path, ..FileCoverage::default() }
        });
    }

    /// Forgets the code that is not measured, except what `keep` chooses.
    pub fn retain_unmeasured(&mut self, keep: impl Fn(&Unmeasured) -> bool) {
        self.files.iter_mut().for_each(|file| file.unmeasured.retain(&keep));
    }

    /// The code in all files that is in no total.
    pub fn unmeasured(&self) -> impl Iterator<Item = &Unmeasured> {
        self.files.iter().flat_map(|file| &file.unmeasured)
    }
}

impl FileCoverage {
    /// The line with this number, if it has a count.
    pub fn line(&self, number: u32) -> Option<&Line> {
        self.lines.binary_search_by_key(&number, |line| line.number).ok().map(|at| &self.lines[at])
    }

    /// The sums over the file.
    pub fn totals(&self) -> Totals {
        let outcomes = self.branches.iter().flat_map(|branch| &branch.outcomes);
        Totals {
            lines: Ratio::of(self.lines.iter().map(|line| line.count)),
            functions: Ratio::of(self.functions.iter().map(|function| function.count)),
            branches: Ratio::of(outcomes.map(|outcome| outcome.count)),
            conditions: Ratio::of(self.conditions.iter().flat_map(Condition::required_counts)),
            mcdc: self
                .decisions
                .iter()
                .fold(Ratio::default(), |sum, decision| sum + decision.ratio()),
        }
    }

    /// The coverage of just what starts inside `section`, such as one function.
    #[must_use]
    pub fn within(&self, section: SourceSection) -> FileCoverage {
        fn part<T: Clone>(
            all: &[T],
            of: SourceSection,
            section: fn(&T) -> SourceSection,
        ) -> Vec<T> {
            let before = |position| all.partition_point(|item| section(item).start() < position);
            all.get(before(of.start())..before(of.end())).unwrap_or_default().to_vec()
        }
        let code = FileCoverage {
            path: self.path,
            lines: Vec::new(),
            functions: part(&self.functions, section, |item| item.section),
            statements: part(&self.statements, section, |item| item.section),
            branches: part(&self.branches, section, |item| item.section),
            conditions: part(&self.conditions, section, |item| item.section),
            decisions: part(&self.decisions, section, |item| item.section),
            unmeasured: part(&self.unmeasured, section, |item| item.section),
        };
        FileCoverage { lines: lines::of(&code), ..code }
    }
}

impl Branch {
    /// How often the branch was decided.
    pub fn count(&self) -> u64 {
        self.outcomes.iter().fold(0, |sum, outcome| sum.saturating_add(outcome.count))
    }
}

impl Condition {
    /// How often the operand was evaluated.
    pub fn count(&self) -> u64 {
        self.when_true.saturating_add(self.when_false)
    }

    /// The counts of the outcomes that must have happened for it to be covered.
    pub(super) fn required_counts(&self) -> impl Iterator<Item = u64> + use<> {
        std::iter::once(self.when_true).chain((!self.is_alternative).then_some(self.when_false))
    }
}

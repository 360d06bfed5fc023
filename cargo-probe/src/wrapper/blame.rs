//! Tells which mutants one of the compiler's errors is about.
//!
//! Most errors are in a mutant's own tokens, which have a span of their own. A few others are known to
//! follow from one sort of mutant. For the rest there are only suspects.

use crate::cargo::with_calls;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use probe_syntax::census::{Census, Hazard, Member, Point};
use std::cmp::Reverse;
use std::ops::Range;

/// The errors for a variable that is unset or has been moved from.
const MOVES: [&str; 2] = ["E0381", "E0382"];
/// Those for a block that no longer diverges.
const TYPES: [&str; 2] = ["E0308", "E0317"];

/// An error or a lint about a function with mutants.
pub struct Complaint<'a> {
    diagnostic: &'a Diagnostic,
    pub census: &'a Census,
    /// The first of its spans in the function.
    primary: Range<Point>,
    /// All in that file, with those of its labels and notes.
    all: Vec<Range<Point>>,
}

impl<'a> Complaint<'a> {
    pub fn place(diagnostic: &'a Diagnostic, functions: &'a [Census]) -> Option<Self> {
        let (primary, labels): (Vec<_>, Vec<_>) =
            diagnostic.spans.iter().partition(|it| it.is_primary);
        let notes = diagnostic.children.iter().flat_map(|child| &child.spans);
        let spans =
            Vec::from_iter(primary.into_iter().chain(labels).chain(notes).flat_map(with_calls));
        let at = |span: &&DiagnosticSpan| {
            let own = functions.iter().filter(|it| it.file == span.file_name);
            let around = own.filter(|it| holds(&it.function, &extent(span)));
            let census = around.max_by_key(|it| it.function.start)?;
            let all = spans.iter().filter(|it| it.file_name == census.file).map(|it| extent(it));
            Some(Self { diagnostic, census, primary: extent(span), all: all.collect() })
        };
        // A future that is not `Send` is reported where it is spawned, and explained where it is made.
        let explained = spans.iter().filter_map(at).find(|it| !it.skipped_moves().is_empty());
        explained.or_else(|| spans.iter().find_map(at))
    }

    /// The mutant in whose own tokens it is.
    pub fn anchored(&self) -> Vec<u64> {
        self.keys(|it| self.primary == (it.anchor..it.anchor))
    }

    /// The mutants from which an error of its sort is known to follow.
    pub fn culprits(&self) -> Vec<u64> {
        let has_code = |codes: &[&str]| has_code(self.diagnostic, codes);
        if self.diagnostic.level == DiagnosticLevel::Warning {
            // Such a literal has lost the type that it had from a cast. The other lints are the user's own.
            return if has_code(&["overflowing_literals"]) { self.innermost() } else { Vec::new() };
        }
        let labelled = self.keys(|it| self.all.contains(&(it.anchor..it.anchor)));
        // A note points at the variable of each assignment that may be skipped.
        let reassignments = self.keys(|it| {
            it.hazard == Hazard::Assignment && self.all.iter().any(|at| at.start == it.site.start)
        });
        let endings = self.keys(|it| it.hazard == Hazard::Ending && self.is_near(it));
        first_of([
            labelled,
            if has_code(&MOVES) { reassignments } else { Vec::new() },
            if has_code(&TYPES) { endings } else { Vec::new() },
            if has_code(&MOVES) { Vec::new() } else { self.innermost() },
        ])
    }

    /// The likeliest group of the mutants that are left, or if `is_last`, all of them.
    pub fn suspects(&self, is_last: bool) -> Vec<u64> {
        let is_about_types = has_code(self.diagnostic, &TYPES);
        let likely = if is_about_types { Hazard::Ending } else { Hazard::Assignment };
        match self.diagnostic.level {
            DiagnosticLevel::Warning => Vec::new(),
            _ if is_last => self.keys(|_| true),
            _ => first_of([
                self.skipped_moves(),
                self.keys(|it| it.hazard == Hazard::Expression && self.is_near(it)),
                self.keys(|it| it.hazard == likely),
                self.keys(|it| it.hazard != Hazard::None),
                self.keys(|_| true),
            ]),
        }
    }

    /// The statements that may move a value between the places that an error about a future names: its
    /// variable, and an `.await`. Such an error has no code.
    fn skipped_moves(&self) -> Vec<u64> {
        let own = self.all.iter().filter(|at| holds(&self.census.function, at)).map(|at| at.start);
        let between = own.clone().min().unwrap_or_default()..own.max().unwrap_or_default();
        self.keys(|it| {
            self.diagnostic.code.is_none() && it.hazard == Hazard::Move && holds(&between, &it.site)
        })
    }

    /// Those of the smallest rewritten expression that holds it.
    fn innermost(&self) -> Vec<u64> {
        let expressions = self.census.members.iter().filter(|it| it.hazard == Hazard::Expression);
        let around = expressions.map(|it| &it.site).filter(|site| holds(site, &self.primary));
        let site = around.max_by_key(|site| (site.start, Reverse(site.end)));
        self.keys(|it| it.hazard == Hazard::Expression && Some(&it.site) == site)
    }

    fn is_near(&self, member: &Member) -> bool {
        self.all.iter().any(|at| holds(at, &member.site) || holds(&member.site, at))
    }

    fn keys(&self, test: impl Fn(&Member) -> bool) -> Vec<u64> {
        self.census.members.iter().filter(|it| test(it)).map(|it| it.key).collect()
    }
}

pub fn has_code(diagnostic: &Diagnostic, codes: &[&str]) -> bool {
    diagnostic.code.as_ref().is_some_and(|it| codes.contains(&&*it.code))
}

fn first_of<const N: usize>(groups: [Vec<u64>; N]) -> Vec<u64> {
    groups.into_iter().find(|group| !group.is_empty()).unwrap_or_default()
}

fn extent(span: &DiagnosticSpan) -> Range<Point> {
    let point = |line: usize, column: usize| (line as u32, column as u32);
    point(span.line_start, span.column_start)..point(span.line_end, span.column_end)
}

fn holds(outer: &Range<Point>, inner: &Range<Point>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

//! Finds the mutants that break the build, and leaves them out.
//!
//! Most errors are in a mutant's own tokens, which have a span of their own, so one attempt finds them
//! all. For the others there is a guess, which widens each time that the function fails again.

use super::call::{Attempt, Call, Messages};
use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use probe_syntax::UNBUILT_CFG;
use probe_syntax::census::{Census, Hazard, Member, Point};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The lints that refuse a mutant such as `x / 0` when it is written out. No other lint applies.
const LINTS: [&str; 3] = ["arithmetic_overflow", "overflowing_literals", "unconditional_panic"];

/// After so many guesses, a function loses all its mutants.
const GUESSES: usize = 4;

/// An argument's length is limited.
const KEYS_PER_ARGUMENT: usize = 1000;

/// What has been learnt of one crate.
#[derive(Default)]
pub struct Culling {
    unbuilt: BTreeSet<u64>,
    /// By the file and the start of a function.
    guesses: BTreeMap<(String, Point), usize>,
}

impl Culling {
    /// Like [`Call::attempt`], and tries again for as long as mutants are to blame.
    pub fn attempt(
        &mut self,
        call: &Call,
        may_stand: &mut dyn FnMut(&mut Messages) -> bool,
    ) -> Result<Attempt> {
        loop {
            let mut round = Round::default();
            let mut attempt = self.apply(call.clone()).attempt(|messages| {
                round.take(messages);
                !self.cull(&round) && may_stand(messages)
            })?;
            let Some(messages) = &mut attempt.held else { return Ok(attempt) };
            round.take(messages);
            round.complaints.extend(messages.errors());
            if !self.cull(&round) {
                return Ok(attempt);
            }
        }
    }

    fn apply(&self, mut call: Call) -> Call {
        call.invocation.remove("--cap-lints", |_| true);
        call.invocation.add("--cap-lints", "allow");
        LINTS.iter().for_each(|lint| call.invocation.add("--force-warn", *lint));
        for keys in
            Vec::from_iter(self.unbuilt.iter().map(u64::to_string)).chunks(KEYS_PER_ARGUMENT)
        {
            call.invocation.add("--cfg", format!("{UNBUILT_CFG}=\"{}\"", keys.join(",")));
        }
        call
    }

    /// Returns whether any mutant of `round` is to blame.
    fn cull(&mut self, round: &Round) -> bool {
        let mut by_function = BTreeMap::<_, Vec<Complaint>>::new();
        for diagnostic in &round.complaints {
            if let Some(complaint) = Complaint::place(diagnostic, &round.functions) {
                let Census { file, function, .. } = complaint.census;
                by_function.entry((file.clone(), function.start)).or_default().push(complaint);
            }
        }
        let mut blamed = Vec::new();
        for (function, complaints) in by_function {
            // The other errors may follow from these.
            let mut own = Vec::from_iter(complaints.iter().flat_map(Complaint::anchored));
            if own.is_empty() {
                let guesses = self.guesses.entry(function).or_default();
                own.extend(complaints.iter().flat_map(|it| it.suspects(*guesses >= GUESSES)));
                *guesses += 1;
            }
            blamed.extend(own);
        }
        self.unbuilt.extend(&blamed);
        !blamed.is_empty()
    }
}

/// What one attempt has printed that concerns mutants.
#[derive(Default)]
struct Round {
    functions: Vec<Census>,
    complaints: Vec<Diagnostic>,
}

impl Round {
    /// Takes the censuses and the warnings out of `messages`.
    fn take(&mut self, messages: &mut Messages) {
        messages.0.retain(|line| {
            let census = str::from_utf8(line).ok().and_then(Census::from_line);
            let warning = serde_json::from_slice::<Diagnostic>(line).ok();
            let warning = warning.filter(|it| it.level == DiagnosticLevel::Warning);
            let is_kept = census.is_none() && warning.is_none();
            self.functions.extend(census);
            self.complaints.extend(warning.filter(|it| has_code(it, &LINTS)));
            is_kept
        });
    }
}

/// An error or a lint in a function with mutants.
struct Complaint<'a> {
    diagnostic: &'a Diagnostic,
    census: &'a Census,
    primary: Range<Point>,
    /// Its spans in that file, with those of its labels and notes.
    all: Vec<Range<Point>>,
}

impl<'a> Complaint<'a> {
    fn place(diagnostic: &'a Diagnostic, functions: &'a [Census]) -> Option<Self> {
        let with_calls = |span| {
            std::iter::successors(Some(span), |it: &&DiagnosticSpan| {
                Some(&it.expansion.as_ref()?.span)
            })
        };
        let (primary, labels): (Vec<_>, Vec<_>) =
            diagnostic.spans.iter().partition(|it| it.is_primary);
        let notes = diagnostic.children.iter().flat_map(|child| &child.spans);
        let spans =
            Vec::from_iter(primary.into_iter().chain(labels).chain(notes).flat_map(with_calls));
        let (census, primary) = spans.iter().find_map(|span| {
            let own = functions.iter().filter(|it| it.file == span.file_name);
            let around = own.filter(|it| holds(&it.function, &extent(span)));
            Some((around.max_by_key(|it| it.function.start)?, extent(span)))
        })?;
        let all = spans.into_iter().filter(|it| it.file_name == census.file).map(extent).collect();
        Some(Self { diagnostic, census, primary, all })
    }

    fn anchored(&self) -> Vec<u64> {
        self.keys(|it| self.primary == (it.anchor..it.anchor))
    }

    /// The first of the likely culprits that is still there, or if `is_last`, all of the function's.
    fn suspects(&self, is_last: bool) -> Vec<u64> {
        let is_expression = |it: &Member| it.hazard == Hazard::Expression;
        let around = self.census.members.iter().filter(|it| is_expression(it));
        let around = around.map(|it| &it.site).filter(|site| holds(site, &self.primary));
        let innermost = around.max_by_key(|site| (site.start, std::cmp::Reverse(site.end)));
        let is_innermost = |it: &Member| is_expression(it) && Some(&it.site) == innermost;
        if self.diagnostic.level == DiagnosticLevel::Warning {
            // Such a literal has lost the type that it had from a cast. The others are the user's own.
            return self.keys(|it| {
                is_innermost(it) && has_code(self.diagnostic, &["overflowing_literals"])
            });
        }
        let is_near =
            |it: &Member| self.all.iter().any(|at| holds(at, &it.site) || holds(&it.site, at));
        let is_about_moves = has_code(self.diagnostic, &["E0381", "E0382"]);
        let is_about_types = has_code(self.diagnostic, &["E0308", "E0317"]);
        let guesses: [&dyn Fn(&Member) -> bool; 9] = [
            &|_| is_last,
            &|it| self.all.contains(&(it.anchor..it.anchor)),
            &|it| is_about_moves && it.hazard == Hazard::Assignment && self.is_labelled(it),
            &|it| is_about_types && it.hazard == Hazard::Ending && is_near(it),
            &|it| !is_about_moves && is_innermost(it),
            &|it| is_expression(it) && is_near(it),
            &|it| it.hazard == if is_about_types { Hazard::Ending } else { Hazard::Assignment },
            &|it| it.hazard != Hazard::None,
            &|_| true,
        ];
        guesses
            .into_iter()
            .map(|guess| self.keys(guess))
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// Whether a label points at the variable that the statement assigns.
    fn is_labelled(&self, statement: &Member) -> bool {
        self.all.iter().any(|at| at.start == statement.site.start)
    }

    fn keys(&self, test: impl Fn(&Member) -> bool) -> Vec<u64> {
        self.census.members.iter().filter(|it| test(it)).map(|it| it.key).collect()
    }
}

fn has_code(diagnostic: &Diagnostic, codes: &[&str]) -> bool {
    diagnostic.code.as_ref().is_some_and(|it| codes.contains(&&*it.code))
}

fn extent(span: &DiagnosticSpan) -> Range<Point> {
    (span.line_start as u32, span.column_start as u32)
        ..(span.line_end as u32, span.column_end as u32)
}

fn holds(outer: &Range<Point>, inner: &Range<Point>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

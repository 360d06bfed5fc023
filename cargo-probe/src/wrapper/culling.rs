//! Finds the mutants that break the build, and leaves them out.

use super::blame::{Complaint, has_code};
use super::call::{Attempt, Call, Messages};
use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use probe_syntax::UNBUILT_CFG;
use probe_syntax::census::{Census, Point};
use probe_syntax::model::Presence;
use std::collections::BTreeMap;

/// The lints that refuse a mutant such as `x / 0` when it is written out. No other lint applies.
const LINTS: [&str; 3] = ["arithmetic_overflow", "overflowing_literals", "unconditional_panic"];

/// After so many guesses, a function loses all its mutants.
const GUESSES: usize = 2;

/// An argument's length is limited.
const KEYS_PER_ARGUMENT: usize = 1000;

/// What has been learnt of one crate.
#[derive(Default)]
pub struct Culling {
    unbuilt: BTreeMap<u64, Presence>,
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
        call.silence_lints();
        LINTS.iter().for_each(|lint| call.invocation.add("--force-warn", *lint));
        for presence in [Presence::Suspected, Presence::Refused] {
            let keys =
                self.unbuilt.iter().filter(|it| *it.1 == presence).map(|it| it.0.to_string());
            for keys in Vec::from_iter(keys).chunks(KEYS_PER_ARGUMENT) {
                let value = format!("{presence:?},{}", keys.join(","));
                call.invocation.add("--cfg", format!("{UNBUILT_CFG}=\"{value}\""));
            }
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
        let known = self.unbuilt.len();
        for (function, complaints) in by_function {
            // The other errors may follow from these.
            let mut culprits = Vec::from_iter(complaints.iter().flat_map(Complaint::anchored));
            if culprits.is_empty() {
                culprits.extend(complaints.iter().flat_map(Complaint::culprits));
            }
            if culprits.is_empty() {
                let guesses = self.guesses.entry(function).or_default();
                *guesses += 1;
                let suspects = complaints.iter().flat_map(|it| it.suspects(*guesses > GUESSES));
                self.unbuilt.extend(suspects.map(|key| (key, Presence::Suspected)));
            }
            self.unbuilt.extend(culprits.into_iter().map(|key| (key, Presence::Refused)));
        }
        self.unbuilt.len() > known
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

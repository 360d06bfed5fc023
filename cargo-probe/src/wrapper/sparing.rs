//! Finds the places in macros and `const fn`s where probes break the build, and leaves them out.
//!
//! What a macro does with its arguments, and where it is called, cannot be told beforehand. So the
//! compiler is asked: each failed attempt spares the lines that its errors point at.

use super::call::{Attempt, Call, Messages};
use crate::cargo::with_calls;
use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use probe_syntax::model::UnmeasuredReason;
use probe_syntax::model::table::{Entry, Place, Subject, Table};
use probe_syntax::{Rule, SPARED_CFG};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitStatus;

/// After so many, everything is spared.
const ATTEMPTS: usize = 12;

#[derive(Clone, Default, PartialEq)]
pub struct Spared {
    /// Each with its file, as the compiler spells it.
    lines: BTreeSet<(String, u32)>,
    is_everything: bool,
    /// The crate's own rules that stay as they were written.
    pub unwrapped: BTreeSet<Rule>,
    /// The rules that lack the counts of some expansion.
    named: BTreeMap<Rule, UnmeasuredReason>,
    /// A rule that calls itself needs twice the depth with probes.
    pub recursion_limit: Option<String>,
}

/// `attempt` compiles the crate, whose own wrapped rules are `own`. It is told what to spare, and
/// whether its result may stand.
pub fn compile(
    own: &BTreeSet<Rule>,
    mut attempt: impl FnMut(&Spared, &mut dyn FnMut(&mut Messages) -> bool) -> Result<Attempt>,
) -> Result<ExitStatus> {
    let (mut spared, mut is_our_fault) = (Spared::default(), false);
    for round in 1.. {
        let mut next = spared.clone();
        let Attempt { status, held } = attempt(&spared, &mut |messages| {
            next.take_reports(messages);
            next == spared
        })?;
        let Some(mut messages) = held else { return Ok(status) };
        next.take_reports(&mut messages);
        let errors = messages.errors();
        let has_no_lead = errors.iter().all(|error| error.spans.is_empty());
        if status.success() {
            if next == spared {
                return pass_on(status, &messages);
            }
        } else if next.raise_recursion_limit(&errors) {
        } else if has_no_lead || spared.is_everything {
            return pass_on(status, &messages);
        } else {
            if !is_our_fault {
                let trial = attempt(&spared.everything(own), &mut |_| false)?;
                if let Some(mut messages) = trial.held.filter(|_| !trial.status.success()) {
                    next.take_reports(&mut messages);
                    return pass_on(trial.status, &messages);
                }
                is_our_fault = true;
            }
            if round >= ATTEMPTS || !next.widen(&errors, own) {
                next = next.everything(own);
            }
        }
        spared = next;
    }
    unreachable!("an attempt that spares everything is the last but one")
}

fn pass_on(status: ExitStatus, messages: &Messages) -> Result<ExitStatus> {
    messages.print()?;
    Ok(status)
}

impl Spared {
    /// Tells the attribute and `expansion!` what to leave alone.
    pub fn apply(&self, call: &mut Call) {
        for (file, line) in &self.lines {
            call.invocation.add("--cfg", format!("{SPARED_CFG}=r###\"{file}:{line}\"###"));
        }
        if self.is_everything {
            call.invocation.add("--cfg", SPARED_CFG);
        }
    }

    /// The table of a unit that names the spared rules. An expansion cannot say so itself, because
    /// it may stand where no unit can.
    pub fn table(&self) -> Option<String> {
        let mut table = Table::<String> { is_spliced: true, ..Table::default() };
        let mut rules = self.named.clone();
        rules.extend(self.unwrapped.iter().map(|it| (it.clone(), UnmeasuredReason::BrokeBuild)));
        for (Rule { file, first_line, last_line }, reason) in rules {
            let (start, end) = ((first_line, 1), (last_line, 2));
            let place = Place { file: table.files.len(), start, end };
            table.entries.push(Entry { cfg: None, place, subject: Subject::Unmeasured(reason) });
            table.files.push(file);
        }
        (!table.entries.is_empty()).then(|| table.to_string())
    }

    fn everything(&self, own: &BTreeSet<Rule>) -> Self {
        Self { is_everything: true, unwrapped: own.clone(), ..self.clone() }
    }

    /// Takes out the lines in which expansions have said that they were spared.
    fn take_reports(&mut self, messages: &mut Messages) {
        messages.0.retain(|line| {
            let rule = str::from_utf8(line).ok().and_then(Rule::from_report);
            rule.map(|(rule, reason)| *self.named.entry(rule).or_insert(reason)).is_none()
        });
    }

    /// Takes the limit that the compiler suggests, once.
    fn raise_recursion_limit(&mut self, errors: &[Diagnostic]) -> bool {
        let pattern = Regex::new(r#"#!\[recursion_limit = "(\d+)"\]"#).expect("it is valid");
        let mut hints = errors.iter().flat_map(|error| &error.children);
        let limit = hints.find_map(|hint| Some(pattern.captures(&hint.message)?[1].to_owned()));
        self.recursion_limit.is_none()
            && limit.is_some_and(|it| self.recursion_limit.replace(it).is_none())
    }

    /// Spares the least that is new: the errors' own lines, else all lines that they mention, else
    /// the rules that hold a spared line. Returns whether there was any.
    fn widen(&mut self, errors: &[Diagnostic], own: &BTreeSet<Rule>) -> bool {
        let (before, line_of) =
            (self.clone(), |it: &DiagnosticSpan| (it.file_name.clone(), it.line_start as u32));
        let spans = errors.iter().flat_map(|error| &error.spans);
        self.lines.extend(spans.clone().filter(|span| span.is_primary).map(line_of));
        if *self == before {
            let notes = errors.iter().flat_map(|error| &error.children).flat_map(|it| &it.spans);
            self.lines.extend(spans.chain(notes).flat_map(with_calls).map(line_of));
        }
        if *self == before {
            let is_blamed = |rule: &&Rule| {
                let [first, last] =
                    [rule.first_line, rule.last_line].map(|it| (rule.file.clone(), it));
                self.named.contains_key(rule) || self.lines.range(first..=last).next().is_some()
            };
            self.unwrapped = own.iter().filter(is_blamed).cloned().collect();
        }
        *self != before
    }
}

/// `root`, the text of a crate's root, with this `limit` of recursion.
pub fn with_recursion_limit(root: &str, limit: &str) -> String {
    let (pattern, new) = (r#"\brecursion_limit *= *"\d+""#, format!("recursion_limit=\"{limit}\""));
    let own =
        Regex::new(&format!(r"(?m)^(\u{{feff}}?\s*#!\[[^\]]*){pattern}")).expect("it is valid");
    if own.is_match(root) {
        return own.replace_all(root, format!("${{1}}{new}")).into_owned();
    }
    let (preamble, code) = crate::source::split_preamble(root);
    // A shebang runs to the end of its line.
    let (gap, code) = code.split_at(usize::from(preamble.contains("#!") && !code.is_empty()));
    // The sites of code on that line would move.
    let has_code = code
        .lines()
        .next()
        .is_some_and(|line| line.contains("::probe(") || line.contains("::expansion!"));
    if has_code { root.to_owned() } else { format!("{preamble}{gap}#![{new}]{code}") }
}

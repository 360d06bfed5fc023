//! The mutants as GitHub's workflow commands. Survivors come first, because there is little room.

use super::diff;
use super::tally::{Tally, Unreached};
use super::words::{self, Passed};
use crate::render::annotations::{Annotation, by_level, general};
use crate::report::Report;
use crate::report::mutants::{Mutant, Mutation};
use crate::status::counted;

/// `failures` has a message for each gate that was missed.
pub fn render(
    report: &Report,
    mutation: &Mutation,
    failures: &[String],
    summary_only: bool,
) -> String {
    let errors = failures.iter().map(|it| general("Mutation gate failed", [it.clone()])).collect();
    let mut warnings = Vec::new();
    if !summary_only {
        for (label, title) in [("Survived", "Mutant survived"), ("Undecided", "Mutant undecided")] {
            let mutants = mutation.mutants.iter().filter(|it| words::label(it.verdict) == label);
            warnings.extend(mutants.map(|mutant| of_mutant(report, mutation, mutant, title)));
        }
        warnings.extend(Unreached::by_function(mutation).iter().map(of_unreached));
    }
    let notices = vec![general("Mutants", totals(report, mutation))];
    by_level([errors, warnings, notices], "More about mutants")
}

fn totals(report: &Report, mutation: &Mutation) -> Vec<String> {
    let total = Tally::of(&mutation.mutants);
    let counts = total.columns(total).into_iter().map(|(name, count)| format!("{name} {count}"));
    let mut lines = vec![format!("Score {}: {}", total.score, Vec::from_iter(counts).join(", "))];
    let scope = |revision| format!("Only the lines changed since {revision} count.");
    lines.extend(report.changed_since.as_ref().map(scope));
    lines.extend(words::caveats(mutation).iter().map(|caveat| words::sentence(caveat)));
    lines
}

fn of_mutant(
    report: &Report,
    mutation: &Mutation,
    mutant: &Mutant,
    title: &'static str,
) -> Annotation<'static> {
    let Mutant { id, description, function, section, .. } = mutant;
    let mut message = vec![format!("{description} in {function} [{id}]")];
    message.extend(diff::of(report, mutant).iter().map(ToString::to_string));
    message.extend(Passed::of(mutation, mutant).map(|passed| passed.sentence(str::to_owned)));
    message.extend(words::doubt(mutant.verdict).map(words::sentence));
    Annotation {
        title,
        path: Some(section.file()),
        lines: Some((section.line(), section.line())),
        message,
        in_brief: format!("{} ({description})", words::place(section.file(), mutant)),
    }
}

fn of_unreached(unreached: &Unreached) -> Annotation<'static> {
    let (mutants, line) = (counted(unreached.count, "mutant"), unreached.first.line());
    Annotation {
        title: "Mutants not reached",
        path: Some(unreached.first.file()),
        lines: Some((line, line)),
        message: vec![format!("No test reaches {mutants} in {}.", unreached.function)],
        in_brief: format!("{} ({mutants} not reached)", unreached.place()),
    }
}

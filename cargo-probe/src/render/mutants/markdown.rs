//! The mutants for a pull request, in the Markdown of the coverage summary.

use super::diff;
use super::tally::{Tally, Unreached, by_file};
use super::words::{self, Passed};
use crate::render::markdown::{
    NAME_BYTES, backticks_around, cell, code, folded, gates, row, within,
};
use crate::render::review::{clip, on_one_line};
use crate::report::mutants::{Mutant, Mutation, Verdict};
use crate::report::{Report, Unchanged};
use crate::status::counted;
use std::cmp::Reverse;

// The most bytes for each part. The whole stays below GitHub's 65,536 characters for a comment.
const SURVIVED_BYTES: usize = 28_000;
const UNDECIDED_BYTES: usize = 6_000;
const UNREACHED_BYTES: usize = 8_000;
const TIMED_OUT_BYTES: usize = 4_000;
const UNCHANGED_BYTES: usize = 4_000;
const FILES_BYTES: usize = 10_000;

/// `failures` has a message for each gate that was missed.
pub fn render(
    report: &Report,
    mutation: &Mutation,
    failures: &[String],
    summary_only: bool,
) -> String {
    let total = Tally::of(&mutation.mutants);
    let scope = match &report.changed_since {
        Some(revision) => format!("Changed since {}", cell(&clip(revision, NAME_BYTES))),
        None if mutation.shard.is_some() => "This shard".to_owned(),
        None => "All code".to_owned(),
    };
    let table = heading_row("", total) + &tally_row(&scope, total, total);
    let mut parts = vec!["## Mutants\n".to_owned(), table];
    parts.extend(words::caveats(mutation).iter().map(|it| words::sentence(it) + "\n"));
    parts.extend(gates(failures));
    if !summary_only {
        for (label, bytes) in [("Survived", SURVIVED_BYTES), ("Undecided", UNDECIDED_BYTES)] {
            let diffs = diffs(report, mutation, label, bytes);
            parts.extend(diffs.map(|diffs| format!("### {label}\n\n{diffs}")));
        }
        parts.extend(unreached(mutation, total));
        parts.extend(timed_out(mutation));
        parts.extend(unchanged(report));
        parts.extend(files(mutation, total));
    }
    // The blank line at the end keeps what is appended later apart.
    parts.join("\n") + "\n"
}

fn diffs(report: &Report, mutation: &Mutation, label: &str, bytes: usize) -> Option<String> {
    let item = |mutant: &&Mutant| {
        let diff: String = diff::of(report, mutant).iter().map(|it| format!("{it}\n")).collect();
        let fence = "`".repeat(backticks_around(&diff).max(3));
        let passed = Passed::of(mutation, mutant).map(|it| it.sentence(code) + ".\n\n");
        format!("{}\n\n{fence}diff\n{diff}{fence}\n\n{}", name(mutant), passed.unwrap_or_default())
    };
    let mutants =
        Vec::from_iter(mutation.mutants.iter().filter(|it| words::label(it.verdict) == label));
    let items = within(bytes, mutants.iter().map(item), "Mutants");
    (!mutants.is_empty()).then(|| items.trim_end().to_owned() + "\n")
}

fn name(mutant: &Mutant) -> String {
    let place = code(&words::place(mutant.section.file(), mutant));
    let function = code(&clip(mutant.function, NAME_BYTES));
    format!("{place}: {} in {function} ({})", on_one_line(&mutant.description), code(&mutant.id))
}

fn unreached(mutation: &Mutation, total: Tally) -> Option<String> {
    let item = |it: &Unreached| {
        let function = code(&clip(it.function, NAME_BYTES));
        format!("- {}: {} in {function}\n", code(&it.place()), counted(it.count, "mutant"))
    };
    let functions = Unreached::by_function(mutation);
    let items = within(UNREACHED_BYTES, functions.iter().map(item), "Functions");
    (total.unreached > 0).then(|| folded("Not reached by any test", total.unreached, &items))
}

fn timed_out(mutation: &Mutation) -> Option<String> {
    let item = |mutant: &Mutant| {
        let Verdict::TimedOut(test) = mutant.verdict else { return None };
        Some(format!("- {}, under {}\n", name(mutant), code(&words::test_name(mutation, test))))
    };
    let items = Vec::from_iter(mutation.mutants.iter().filter_map(item));
    let count = items.len();
    let items = within(TIMED_OUT_BYTES, items.into_iter(), "Mutants");
    (count > 0).then(|| folded("Timed out, which counts as caught", count, &items))
}

fn unchanged(report: &Report) -> Option<String> {
    let item = |file: &Unchanged| {
        format!("- {} ({})\n", code(&file.path), code(&clip(&file.reason, NAME_BYTES)))
    };
    let files = &report.unchanged;
    let items = within(UNCHANGED_BYTES, files.iter().map(item), "Files");
    (!files.is_empty()).then(|| folded("Files that are in no score", files.len(), &items))
}

fn files(mutation: &Mutation, total: Tally) -> Option<String> {
    let mut files = Vec::from_iter(by_file(mutation).map(|(path, it)| (path, Tally::of(it))));
    // If the table is cut, it keeps the files that need tests most.
    files.sort_by_key(|(_, tally)| Reverse(tally.score.missed()));
    let rows = files.iter().map(|&(path, tally)| tally_row(&cell(path), tally, total));
    let table = heading_row("File", total) + &within(FILES_BYTES, rows, "Files");
    (!files.is_empty()).then(|| folded("Files", files.len(), &table))
}

fn heading_row(first: &str, total: Tally) -> String {
    let headings = total.columns(total).into_iter().map(|(heading, _)| heading).chain(["Score"]);
    row(first, headings.clone().map(String::from)) + &row(":--", headings.map(|_| "--:".into()))
}

fn tally_row(name: &str, tally: Tally, total: Tally) -> String {
    let counts = tally.columns(total).into_iter().map(|(_, count)| count.to_string());
    row(name, counts.chain([tally.score.to_string()]))
}

//! What the terminal shows at the end: what no test reaches, the table, and notes.

use super::tally::{Tally, Unreached, by_file};
use super::words;
use crate::render::review::on_one_line;
use crate::render::summary::{BOLD, MORE_FILES, note, paint, remark};
use crate::report::Report;
use crate::report::mutants::{Mutation, Verdict};
use crate::status::counted;
use std::fmt::Write;

/// With colour codes. The list, which can be long, comes first so that the table stays in view.
pub fn render(report: &Report, mutation: &Mutation, summary_only: bool) -> String {
    let unreached = if summary_only { String::new() } else { unreached(mutation) };
    let mut parts = vec![unreached, table(mutation), notes(report, mutation)];
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn unreached(mutation: &Mutation) -> String {
    let row = |it: &Unreached| {
        let words = format!("{}: {} in {}", it.place(), counted(it.count, "mutant"), it.function);
        format!("  {}\n", on_one_line(&words))
    };
    let rows: String = Unreached::by_function(mutation).iter().map(row).collect();
    if rows.is_empty() { rows } else { format!("{BOLD}Not reached by any test:{BOLD:#}\n{rows}") }
}

fn table(mutation: &Mutation) -> String {
    let total = Tally::of(&mutation.mutants);
    let files = by_file(mutation).map(|(path, mutants)| (on_one_line(path), Tally::of(mutants)));
    let files = Vec::from_iter(files);
    let name_width = files.iter().map(|(name, _)| name.chars().count()).fold(5, usize::max);
    let scores = files.iter().map(|(_, tally)| tally.score).chain([total.score]);
    let score_width = scores.map(|score| score.to_string().len()).fold(5, usize::max);
    // Every heading is wider than a count can be.
    let cells = |tally: Tally| {
        let cell = |(heading, count): (&str, usize)| format!("  {count:>0$}", heading.len());
        let counts: String = tally.columns(total).into_iter().map(cell).collect();
        format!("{counts}  {}", paint(tally.score, format!("{:>score_width$}", tally.score)))
    };

    let headings: String = total.columns(total).iter().map(|(it, _)| format!("  {it}")).collect();
    let mut table =
        format!("{BOLD}{:name_width$}{headings}  {:>score_width$}{BOLD:#}\n", "File", "Score");
    for (name, tally) in &files {
        let _ = writeln!(table, "{name:name_width$}{}", cells(*tally));
    }
    let _ = writeln!(table, "{BOLD}{:name_width$}{BOLD:#}{}", "TOTAL", cells(total));
    table
}

fn notes(report: &Report, mutation: &Mutation) -> String {
    let scope = match (&report.changed_since, mutation.mutants.is_empty()) {
        (Some(revision), true) => {
            Some(format!("no mutant is in the lines changed since {revision}"))
        }
        (Some(revision), false) => Some(format!("only the lines changed since {revision} count")),
        (None, true) => Some("there are no mutants".to_owned()),
        (None, false) => None,
    };
    let remarks = scope.into_iter().chain(words::caveats(mutation));
    let mut text: String = remarks.map(|words| remark(&on_one_line(&words))).collect();

    let headings =
        [(true, "lost, and in no score"), (false, "built without probes, so they have no mutants")];
    for (is_lost, heading) in headings {
        let files = report.unchanged.iter().filter(|file| file.is_lost() == is_lost);
        let files = files.map(|file| format!("{} ({})", file.path, file.reason));
        note(&mut text, heading, MORE_FILES, files.collect());
    }
    let left_out = report.left_out.iter().map(|it| format!("{} at {}", it.function, it.section));
    let heading = "left out of this build by `cfg`, so they have no mutants";
    note(&mut text, heading, "places; see `cargo probe list`", left_out.collect());

    let was_announced = |verdict| {
        matches!(verdict, Verdict::Survived | Verdict::Undecided(_) | Verdict::TimedOut(_))
    };
    if mutation.mutants.iter().any(|mutant| was_announced(mutant.verdict)) {
        text += &remark("to run one mutant again, use `cargo probe mutants --mutant ID`");
    }
    text
}

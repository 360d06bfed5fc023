//! Single mutants for the terminal: each as it is judged, and the list of all.

use super::diff;
use super::words::{self, Passed};
use crate::render::review::on_one_line;
use crate::render::summary::{ERROR, STATUS, WARNING};
use crate::report::Report;
use crate::report::mutants::{Mutant, Mutation, Verdict};
use anstyle::{AnsiColor, Style};
use std::fmt::Write;

const FAINT: Style = Style::new().dimmed();
/// That of cargo's status words, which end in this column.
const MARGIN: usize = 12;

/// `path` is that of the mutant's file, as the terminal shows it.
pub fn announcement(report: &Report, mutant: &Mutant, path: &str) -> String {
    let no_tests = Mutation::default();
    let mutation = report.mutation.as_ref().unwrap_or(&no_tests);
    let style = match mutant.verdict {
        Verdict::Caught(_) => STATUS,
        Verdict::Survived | Verdict::Unreached => ERROR,
        _ => WARNING,
    };
    let (label, id) = (words::label(mutant.verdict), on_one_line(&mutant.id));
    let name = name(mutant, path);
    let heading = format!("{style}{label:>MARGIN$}{style:#} {name} {FAINT}[{id}]{FAINT:#}");

    let passed = Passed::of(mutation, mutant).map(|passed| passed.sentence(str::to_owned));
    let remarks = match mutant.verdict {
        Verdict::Caught(test) => {
            return format!("{heading} by {}\n", words::test_name(mutation, test));
        }
        Verdict::Unreached | Verdict::Unbuilt | Verdict::Pending => return heading + "\n",
        Verdict::TimedOut(test) => {
            let test = words::test_name(mutation, test);
            vec![format!("{test} ran out of steps or of time, which counts as caught")]
        }
        Verdict::Survived => Vec::from_iter(passed),
        Verdict::Undecided(_) => {
            passed.into_iter().chain(words::doubt(mutant.verdict).map(Into::into)).collect()
        }
    };
    let mut text = heading + "\n";
    text.extend(diff::of(report, mutant).iter().map(painted));
    for remark in remarks {
        let _ = writeln!(text, "{:MARGIN$} {remark}", "");
    }
    text
}

/// A line for each mutant that was built.
pub fn list(mutation: &Mutation) -> String {
    let built = mutation.mutants.iter().filter(|mutant| mutant.verdict != Verdict::Unbuilt);
    built.map(|it| format!("{}  {}\n", on_one_line(&it.id), name(it, it.section.file()))).collect()
}

fn name(mutant: &Mutant, path: &str) -> String {
    let Mutant { description, function, .. } = mutant;
    on_one_line(&format!("{}: {description} in {function}", words::place(path, mutant)))
}

fn painted(line: &diff::Line) -> String {
    let diff::Line { before, changed, after, .. } = line;
    let side = if line.is_added { AnsiColor::Green } else { AnsiColor::Red }.on_default();
    let change = side.bold().underline();
    let number = line.number.map(|number| number.to_string()).unwrap_or_default();
    format!(
        "{FAINT}{number:>MARGIN$}{FAINT:#} {side}{} {before}{side:#}{change}{changed}{change:#}\
         {side}{after}{side:#}\n",
        line.sign()
    )
}

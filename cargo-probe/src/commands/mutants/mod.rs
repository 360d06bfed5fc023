//! `mutants`: builds every mutant in at once, and runs the tests that reach each.

mod baseline;
mod cage;
mod journal;
mod judge;
mod launches;
#[cfg(unix)]
mod orphans;
mod progress;
mod session;
mod signals;
mod suite;
mod tracked;
mod trial;
mod verdicts;

pub use launches::note_if_called;

use crate::cargo_args::CargoArgs;
use crate::cli::Mutants;
use crate::data::mutants::Results;
use crate::report::Report;
use crate::report::mutants::{Mutant, Verdict};
use crate::status;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use baseline::Unsound;
use progress::Progress;

/// cargo-mutants' code for tests that fail, or do not build, without any mutant.
const BASELINE_FAILED: i32 = 4;

/// The file, in our folder, of the last run that ended.
const LAST: &str = "last.mutants";

pub fn mutants(workspace: &Workspace, options: &Mutants, args: &CargoArgs) -> Result<i32> {
    let _lock = workspace.lock()?;
    options.selection.check(&workspace.root)?;
    options.output.check(&workspace.root)?;
    if options.no_run || !options.data.is_empty() {
        return report_again(workspace, options);
    }
    let outcome = session::run(workspace, options, args).map_err(|error| {
        status::error(format_args!("{error:#}"));
        signals::follow();
        if error.is::<Unsound>() { BASELINE_FAILED } else { 1 }
    });
    match outcome {
        Ok(Some(report)) if options.list => options.output.emit_list(&report).map(|()| 0),
        Ok(Some(report)) => options.output.emit(&report, &workspace.mutants()),
        Ok(None) => Ok(BASELINE_FAILED),
        Err(code) => Ok(code),
    }
}

fn report_again(workspace: &Workspace, options: &Mutants) -> Result<i32> {
    let last = [workspace.mutants().join(LAST)];
    let files = if options.data.is_empty() { &last[..] } else { &options.data };
    ensure!(
        !options.data.is_empty() || last[0].exists(),
        "no run of mutants has ended here: run `cargo probe mutants` first"
    );
    let report = Results::report(files, &workspace.root, &options.selection)?;
    for mutant in report.mutation.iter().flat_map(|mutation| &mutation.mutants) {
        announce(&report, mutant, "", options, &Progress::none());
    }
    options.output.emit(&report, &workspace.mutants())
}

/// Prints a mutant that needs a look. One that was asked for by its id comes with its test's `output`.
fn announce(
    report: &Report,
    mutant: &Mutant,
    output: &str,
    options: &Mutants,
    progress: &Progress,
) {
    let needs_a_look =
        matches!(mutant.verdict, Verdict::Survived | Verdict::TimedOut(_) | Verdict::Undecided(_));
    let is_asked_for = !options.ids.is_empty();
    if needs_a_look || is_asked_for && mutant.verdict.is_caught() {
        let output = if is_asked_for { output } else { "" };
        progress.print(
            &(options.output.announce(report, mutant) + output),
            options.output.takes_stdout(),
        );
    }
}

//! From the baseline to the file of results.

use super::journal::Journal;
use super::progress::Progress;
use super::suite::Suite;
use super::tracked::TrackedFiles;
use super::{LAST, announce, trial};
use crate::build::Products;
use crate::cli::Mutants;
use crate::data::Data;
use crate::data::mutants::{self, Results, Scope};
use crate::files;
use crate::report::Report;
use crate::report::mutants::{Mutant, Mutation, Verdict};
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// Judges the mutants of `baseline` that are chosen, and keeps the results.
pub fn conclude(
    workspace: &Workspace,
    options: &Mutants,
    scope: Scope,
    baseline: Data,
    built: Option<(Suite, &Products)>,
) -> Result<Report> {
    let in_build = workspace.used_by_the_build();
    let mut candidates =
        baseline.mutants(&workspace.root, &scope, &options.selection, &in_build)?;
    let mut all = chosen(candidates.report.mutation.take().unwrap_or_default().mutants, options)?;
    let tests = built.iter().flat_map(|(suite, _)| &suite.tests).map(|test| test.runner.clone());
    let (has_doc_tests, shard) = (options.doc_tests, options.shard.map(|it| (it.index, it.count)));
    let mutation = Mutation { mutants: Vec::new(), tests: tests.collect(), has_doc_tests, shard };
    candidates.report.mutation = Some(mutation.clone());
    let is_own = |mutant: &Mutant| options.shard.is_none_or(|shard| shard.has(&mutant.id));

    let (waiting, unbuilt): (Vec<_>, Vec<_>) = (all.iter_mut())
        .filter(|mutant| is_own(mutant) && !options.list)
        .partition(|mutant| mutant.verdict == Verdict::Pending);
    for mutant in unbuilt {
        announce(&candidates.report, mutant, "", options, &Progress::none());
    }
    if let Some((mut suite, products)) = built.filter(|_| !waiting.is_empty()) {
        let state = products.state()?;
        let journal = open_journal(workspace, options, [&suite.state(), &state])?;
        trial::hold(waiting, &candidates, &mut suite, journal, options)?;
        ensure!(
            products.state()? == state,
            "another build has replaced a binary that the tests run; run this again"
        );
    }

    let mut mutation = Mutation { mutants: all, ..mutation };
    if !options.list {
        let results = Results::new(baseline, scope, &mutation);
        let last = options.ids.is_empty().then(|| workspace.mutants().join(LAST));
        last.iter().chain(&options.save).try_for_each(|path| results.save(path))?;
    }
    mutation.mutants.retain(is_own);
    Ok(Report { mutation: Some(mutation), ..candidates.report })
}

fn chosen(mut all: Vec<Mutant>, options: &Mutants) -> Result<Vec<Mutant>> {
    ensure!(
        !all.is_empty() || !options.selection.is_only_filtered(),
        "no mutant passes the filter; --function must match a whole name, such as `app::parse::.*`"
    );
    let named = options.ids.iter().map(|id| Ok(mutants::find(&all, id)?.id.clone()));
    let named: BTreeSet<String> = named.collect::<Result<_>>()?;
    all.retain(|mutant| named.is_empty() || named.contains(&mutant.id));
    Ok(all)
}

/// `built` tells one build of the tests from another.
fn open_journal(workspace: &Workspace, options: &Mutants, built: [&str; 2]) -> Result<Journal> {
    // A mutant is asked for to see it run, which must not cost the progress of a whole run.
    let path = workspace.mutants().join(if options.ids.is_empty() { "journal" } else { "chosen" });
    if options.restart || !options.ids.is_empty() {
        files::remove(&path)?;
    }
    Journal::open(path, &files::key((built, TrackedFiles::state(&workspace.root), &options.limits)))
}

//! Compares a report with a saved run of an earlier version of the source.
//!
//! A run holds the hash of each file, but neither its text nor a commit. So the text is looked up by
//! that hash, on disk and in git's history, and git then tells which lines are still the same.

mod lost;

use super::merge::Sum;
use super::reporting::Found;
use super::{Data, Selection, run_file};
use crate::git::{self, LineMap};
use crate::report::{Baseline, Report};
use crate::source::{self, Treatment};
use anyhow::{Context, Result, ensure};
use probe_tools::CoverageReport;
use probe_tools::coverage::FileCoverage;
use std::collections::BTreeMap;
use std::path::Path;

/// The coverage of all the code at one time, with the text of its files.
struct Version {
    coverage: CoverageReport,
    sources: BTreeMap<String, String>,
}

impl Data {
    /// Adds what lies beyond the changed lines to this data's `report`: the totals of all the code,
    /// and the comparison with the saved run at `baseline`.
    pub fn add_context(
        &self,
        report: &mut Report,
        selection: &Selection,
        baseline: Option<&Path>,
    ) -> Result<()> {
        if report.changed_since.is_none() && baseline.is_none() {
            return Ok(());
        }
        let now = Version::from(Found::gather(&self.0, &report.root, selection)?);
        report.whole = Some(now.coverage.totals());
        if let Some(path) = baseline {
            let comparison = read(path, &self.0, &report.root, selection)
                .and_then(|before| compare(&before, &now, report))
                .with_context(|| format!("cannot compare with the baseline {}", path.display()))?;
            report.baseline = Some(comparison);
        }
        Ok(())
    }
}

fn read(path: &Path, now: &Sum, root: &Path, selection: &Selection) -> Result<Version> {
    let mut sum = Sum::default();
    sum.add(run_file::read(path)?, path)?;
    ensure!(
        sum.run.lacks_hidden_code == now.run.lacks_hidden_code,
        "it was measured by a release that counts different code; measure both with this one"
    );
    let inventory = &mut sum.run.inventory;
    ensure!(
        inventory.include_tests == now.run.inventory.include_tests,
        "only one of the two runs had --include-tests; measure both with the same flags"
    );
    // The selection may name a package that is newer than the baseline.
    for own in &now.run.inventory.crates {
        if inventory.crates.iter().all(|old| old.package != own.package) {
            inventory.crates.push(own.clone());
        }
    }

    let mut sources = BTreeMap::new();
    for (name, file) in inventory.files.iter().filter(|it| it.1.treatment == Treatment::Probed) {
        let (path, is_measured) =
            (root.join(name), |it: &str| source::hash(it.as_bytes()) == file.hash);
        let text = match source::read(&path) {
            Ok(text) if is_measured(&text) => text,
            _ => git::find_version(&path, is_measured)
                .with_context(|| format!("it was measured on another version of {name}"))?
                .with_context(|| {
                    format!(
                        "it was measured on a version of {name} that no commit in this clone has; \
                         fetch the whole history, or save a baseline from a committed source"
                    )
                })?,
        };
        sources.insert(name.clone(), text);
    }
    Ok(Found::with_sources(&sum, root, selection, sources)?.into())
}

fn compare(before: &Version, now: &Version, report: &Report) -> Result<Baseline> {
    let (gone, new) = (before.files_not_in(now), now.files_not_in(before));
    let renamed = git::renames(&before.texts(&gone), &now.texts(&new))?;
    let former_paths: BTreeMap<_, _> =
        renamed.into_iter().map(|(from, to)| (new[to], gone[from])).collect();

    let mut lost = Vec::new();
    for file in now.coverage.files() {
        let Some(old) = before.file(former_paths.get(file.path).unwrap_or(&file.path)) else {
            continue;
        };
        let source = &now.sources[file.path];
        let lines = LineMap::between(&before.sources[old.path], source)?;
        // What `--diff` counts as changed is reported there.
        let changed = report.changed_lines.get(file.path);
        let old_line =
            |line| lines.old_line(line).filter(|_| !changed.is_some_and(|it| it.contains(&line)));
        lost.extend(lost::find(old, file, source, &old_line));
    }
    Ok(Baseline { totals: before.coverage.totals(), lost })
}

impl Version {
    fn file(&self, path: &str) -> Option<&FileCoverage> {
        let files = self.coverage.files();
        files.binary_search_by_key(&path, |file| file.path).ok().map(|at| &files[at])
    }

    fn files_not_in(&self, other: &Self) -> Vec<&'static str> {
        let paths = self.coverage.files().iter().map(|file| file.path);
        paths.filter(|path| other.file(path).is_none()).collect()
    }

    fn texts(&self, paths: &[&str]) -> Vec<&str> {
        paths.iter().map(|&path| &self.sources[path][..]).collect()
    }
}

impl From<Found> for Version {
    fn from(found: Found) -> Self {
        Self { coverage: found.coverage(), sources: found.sources }
    }
}

//! The file of one run of `cargo probe mutants`, or of one shard, and the sum of several.
//!
//! Its fields are stored by their order. See docs/data-format.md before you change one.

use super::Scope;
use crate::data::merge::Sum;
use crate::data::run::Run;
use crate::data::run_file::{self, Container};
use crate::data::{Data, Selection, files_in};
use crate::report::mutants::{Mutation, Verdict};
use crate::report::{Report, Runner};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const FILE: Container = Container { magic: b"probemut", version: 1, maker: "cargo probe mutants" };

#[derive(Serialize, Deserialize)]
pub struct Results {
    baseline: Run,
    scope: Scope,
    tests: Vec<Runner>,
    has_doc_tests: bool,
    /// By id, each chosen mutant's verdict and tests. Those of other shards are pending.
    verdicts: BTreeMap<String, (Verdict, Vec<u32>)>,
}

impl Results {
    pub fn new(baseline: Data, scope: Scope, mutation: &Mutation) -> Self {
        let Mutation { mutants, tests, has_doc_tests, .. } = mutation.clone();
        let verdicts = mutants.into_iter().map(|it| (it.id, (it.verdict, it.tests))).collect();
        Self { baseline: baseline.0.run, scope, tests, has_doc_tests, verdicts }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        FILE.write(path, self)
    }

    /// The report of all the files in `paths`, which may be folders of them.
    pub fn report(paths: &[PathBuf], root: &Path, selection: &Selection) -> Result<Report> {
        let mut files = Vec::new();
        for path in paths {
            let found = if path.is_dir() { files_in(path, "mutants")? } else { vec![path.clone()] };
            ensure!(!found.is_empty(), "there is no .mutants file in {}", path.display());
            files.extend(found);
        }
        let (first, others) = files.split_first().context("there are no results")?;
        let mut all = Self::read(first)?;
        for path in others {
            all.add(Self::read(path)?).with_context(|| {
                format!("{} and {} are no shards of one run", first.display(), path.display())
            })?;
        }

        let Self { baseline, scope, tests, has_doc_tests, mut verdicts } = all;
        let mut sum = Sum::default();
        sum.add(baseline, first)?;
        let scope = scope.within(Scope::new(root, &sum.run.inventory, selection)?);
        let mut report = Data(sum).mutants(root, &scope, selection, &BTreeSet::new())?.report;
        let mut mutants = report.mutation.take().unwrap_or_default().mutants;
        mutants.retain_mut(|mutant| {
            verdicts.remove(&mutant.id).map(|it| (mutant.verdict, mutant.tests) = it).is_some()
        });
        report.mutation = Some(Mutation { mutants, tests, has_doc_tests, shard: None });
        Ok(report)
    }

    fn read(path: &Path) -> Result<Self> {
        FILE.read(path, |_, body| postcard::from_bytes(body).ok().filter(Self::is_consistent))
    }

    fn is_consistent(&self) -> bool {
        let is_test = |index: &u32| (*index as usize) < self.tests.len();
        run_file::is_consistent(&self.baseline)
            && self.verdicts.values().all(|(verdict, tests)| match verdict {
                Verdict::Caught(test) | Verdict::TimedOut(test) if !is_test(test) => false,
                _ => tests.iter().all(is_test),
            })
    }

    fn add(&mut self, other: Self) -> Result<()> {
        let hashes = |run: &Run| Vec::from_iter(run.inventory.files.values().map(|file| file.hash));
        ensure!(hashes(&self.baseline) == hashes(&other.baseline), "their sources differ");
        ensure!(self.tests == other.tests, "they have other tests");
        ensure!(self.verdicts.keys().eq(other.verdicts.keys()), "they have chosen other mutants");
        for (own, new) in self.verdicts.values_mut().zip(other.verdicts.into_values()) {
            // A mutant that was run twice is caught only if it was both times.
            if new.0 != Verdict::Pending && (own.0 == Verdict::Pending || own.0.is_caught()) {
                *own = new;
            }
        }
        Ok(())
    }
}

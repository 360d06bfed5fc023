//! Corrects a survey of the workspace by what was really compiled.

use super::run_file::REMEDY;
use super::unit::Unit;
use crate::imprint::{FileNames, Imprint};
use crate::report::LOST;
use crate::source::{Inventory, SourceFile, Treatment};
use crate::status;
use anyhow::{Result, ensure};
use probe_core::__private::model::table::Table;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// Puts the files of `imprints` over those of `inventory`. They may be newer or older, be generated,
/// or belong to a dependency. Returns the indices of their crates.
pub fn amend(inventory: &mut Inventory, imprints: &[Imprint]) -> Result<BTreeSet<usize>> {
    let mut linked = BTreeSet::new();
    let mut compiled: BTreeMap<&String, SourceFile> = BTreeMap::new();
    for imprint in imprints {
        let index = inventory.index_of(&imprint.inventory.crates[0]);
        linked.insert(index);
        for (path, file) in &imprint.inventory.files {
            let mut file = SourceFile { crates: vec![index], ..file.clone() };
            let old = match compiled.entry(path) {
                Entry::Vacant(entry) => entry.insert(file.clone()),
                Entry::Occupied(entry) => entry.into_mut(),
            };
            if [&old.treatment, &file.treatment] == [&Treatment::Probed; 2] {
                ensure!(
                    old.hash == file.hash && old.exclusions == file.exclusions,
                    "programs built from different versions of {path} have run: {REMEDY}"
                );
                if old.shifts != file.shifts {
                    lose(&mut file, path, "crates that share it name probe-core differently");
                    *old = SourceFile { crates: std::mem::take(&mut old.crates), ..file.clone() };
                }
            }
            join(old, file);
        }
    }
    for (path, mut file) in compiled {
        inventory.files.remove(path).into_iter().for_each(|surveyed| join(&mut file, surveyed));
        inventory.files.insert(path.clone(), file);
    }
    Ok(linked)
}

/// Keeps `old` unless `new` outranks it, with the crates of both.
fn join(old: &mut SourceFile, mut new: SourceFile) {
    if new.treatment.outranks(&old.treatment) && !is_lost(old) {
        std::mem::swap(old, &mut new);
    }
    old.crates.extend(new.crates);
    old.crates.sort_unstable();
    old.crates.dedup();
}

fn is_lost(file: &SourceFile) -> bool {
    matches!(&file.treatment, Treatment::Unchanged(reason) if reason.starts_with(LOST))
}

fn lose(file: &mut SourceFile, path: &str, why: &str) {
    if !is_lost(file) {
        status::warning(format_args!("the counts of {path} are lost, because {why}"));
    }
    file.treatment = Treatment::Unchanged(format!("{LOST}, because {why}"));
}

/// Gives units the paths of reports, and notes in the inventory each file that has none.
pub struct Placer<'a> {
    names: FileNames,
    inventory: &'a mut Inventory,
    candidates: HashMap<String, BTreeSet<String>>,
}

impl<'a> Placer<'a> {
    pub fn new(root: &Path, imprints: &[Imprint], inventory: &'a mut Inventory) -> Self {
        Self { names: FileNames::new(root, imprints), inventory, candidates: HashMap::new() }
    }

    pub fn place(&mut self, unit: &mut Unit) -> Result<()> {
        unit.rename_files(|spelled, table| self.find(spelled, table))
    }

    fn candidates(&mut self, spelled: &str) -> &BTreeSet<String> {
        let entry = self.candidates.entry(spelled.to_owned());
        entry.or_insert_with(|| self.names.candidates(spelled))
    }

    fn find(&mut self, spelled: &str, table: &Table<&str>) -> String {
        // A doc test's own code has no file.
        if spelled.is_empty() {
            return String::new();
        }
        let mut candidates = self.candidates(spelled).clone();
        let mut why = format!("the compiler calls several files `{spelled}`");
        if candidates.len() == 1 {
            return candidates.pop_first().unwrap_or_default();
        } else if candidates.is_empty() {
            // A macro joins code from several files, of which some are not the workspace's.
            if table.is_expansion || table.files.iter().any(|it| !self.candidates(it).is_empty()) {
                return String::new();
            }
            // A dependency that is not measured may have a `#[probe]` of its own.
            if !table.is_spliced && self.names.is_a_file(spelled) {
                return spelled.to_owned();
            }
            candidates.insert(spelled.to_owned());
            why = "no source file is known by that name".to_owned();
        }
        let crates = 0..self.inventory.crates.len();
        for path in candidates {
            let unknown =
                || SourceFile { crates: crates.clone().collect(), ..SourceFile::default() };
            lose(self.inventory.files.entry(path.clone()).or_insert_with(unknown), &path, &why);
        }
        // No file has this name, so the counts show nowhere.
        String::new()
    }
}

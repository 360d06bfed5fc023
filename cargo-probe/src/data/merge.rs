//! Adds runs up. The sum does not depend on their order.

use super::run::{Counts, Run};
use super::run_file::REMEDY;
use super::unit::Unit;
use crate::report::Runner;
use crate::source::{Inventory, NEEDS_STD, SourceFile, Treatment};
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// A report takes memory for each slot, whether it ran or not.
const MAX_SLOTS: u32 = 1 << 26;

#[derive(Default)]
pub struct Sum {
    pub run: Run,
    /// For each source file, the first data file that has it.
    pub origins: BTreeMap<String, PathBuf>,
    first_slots: HashMap<Unit, u32>,
    slots: u32,
}

impl Sum {
    /// Adds the run that was read from `origin`.
    pub fn add(&mut self, run: Run, origin: &Path) -> Result<()> {
        if run.is_incomplete {
            bail!(
                "{} lacks counts that a program could not record: check that its folder is writable, that the disk has room and that no limit on files is too low, then {REMEDY}",
                origin.display()
            );
        }
        if !run.ids.is_disjoint(&self.run.ids) {
            bail!(
                "{} holds a run that has been added already: name each shard once",
                origin.display()
            );
        }
        // The older run's hits in macros and `const fn` would be missing from the sum.
        ensure!(
            self.run.ids.is_empty() || run.lacks_hidden_code == self.run.lacks_hidden_code,
            "{} and the data before it were measured by releases that count different code: report on each alone, or {REMEDY}",
            origin.display()
        );
        self.run.ids.extend(run.ids);
        self.run.lacks_hidden_code = run.lacks_hidden_code;
        self.run.is_whole_suite |= run.is_whole_suite;
        let indices = self.add_inventory(run.inventory, origin)?;
        self.run.linked.extend(run.linked.iter().map(|&index| indices[index]));

        let mut slots = Vec::new();
        for unit in run.units {
            let length = unit.slots;
            let first = self.first_slot(unit, origin)?;
            slots.extend(first..first + length);
        }
        for (runner, counts) in run.counts {
            self.add_counts(
                runner,
                counts.iter().map(|(slot, count)| (slots[slot], count)).collect(),
            );
        }
        Ok(())
    }

    /// Where the slots of `unit` start in the sum, which gains the unit if it is new.
    pub fn first_slot(&mut self, unit: Unit, origin: &Path) -> Result<u32> {
        if let Some(&first) = self.first_slots.get(&unit) {
            return Ok(first);
        }
        let first = self.slots;
        ensure!(
            unit.slots <= MAX_SLOTS - first,
            "{} takes the counters over the limit of {MAX_SLOTS}",
            origin.display()
        );
        self.slots += unit.slots;
        self.run.units.push(unit.clone());
        self.first_slots.insert(unit, first);
        Ok(first)
    }

    pub fn add_counts(&mut self, runner: Runner, mut counts: Vec<(u32, u64)>) {
        let sum = self.run.counts.entry(runner).or_default();
        counts.extend(sum.iter().map(|(slot, count)| (slot as u32, count)));
        *sum = Counts::new(counts);
    }

    /// Returns the index that each of its crates has in the sum.
    fn add_inventory(&mut self, inventory: Inventory, origin: &Path) -> Result<Vec<usize>> {
        let known = &mut self.run.inventory;
        known.include_tests |= inventory.include_tests;
        let indices: Vec<usize> = inventory.crates.iter().map(|new| known.index_of(new)).collect();
        for (path, mut file) in inventory.files {
            file.crates.iter_mut().for_each(|index| *index = indices[*index]);
            let Some(old) = known.files.get_mut(&path) else {
                self.origins.insert(path.clone(), origin.to_owned());
                known.files.insert(path, file);
                continue;
            };
            if let Some(difference) = conflict(old, &file) {
                let (first, second) = (self.origins[&path].display(), origin.display());
                bail!(
                    "{first} and {second} were measured {difference} {path}: merge only runs of one commit, or {REMEDY}"
                );
            }
            join(old, file);
        }
        Ok(indices)
    }
}

/// Makes one account of a file from two that do not conflict, the same whichever came first.
fn join(old: &mut SourceFile, mut new: SourceFile) {
    fn rank(file: &SourceFile) -> impl Ord {
        (file.treatment == Treatment::Probed, &file.treatment, !file.is_conditional, &file.module)
    }
    if rank(&new) > rank(old) {
        std::mem::swap(old, &mut new);
    }
    old.crates.extend(new.crates);
    old.crates.sort_unstable();
    old.crates.dedup();
    if old.hash != new.hash {
        // Tests may be edited between runs that add up. Which version ran is then unknown.
        old.hash = 0;
    }
}

/// Why the counts of two runs cannot be added for this file.
fn conflict(a: &SourceFile, b: &SourceFile) -> Option<&'static str> {
    let needs_std =
        |it: &SourceFile| matches!(&it.treatment, Treatment::Unchanged(why) if why == NEEDS_STD);
    if a.treatment != Treatment::Probed && b.treatment != Treatment::Probed {
        None
    } else if a.hash != b.hash {
        Some("on different versions of")
    } else if needs_std(a) || needs_std(b) {
        // Firmware cannot have run on the host.
        None
    } else {
        let is_alike =
            a.treatment == b.treatment && a.shifts == b.shifts && a.exclusions == b.exclusions;
        (!is_alike).then_some("with different settings for")
    }
}

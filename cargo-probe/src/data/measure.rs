//! Adds runs up, checks them against the source, and makes the report.

use super::Selection;
use super::placing::{self, Files};
use super::run::{Run, Unit};
use super::run_file::REMEDY;
use crate::report::{Report, Unchanged};
use crate::source::{self, Inventory, Treatment};
use anyhow::{Context, Result, anyhow, bail};
use probe_core::__private::decode;
use probe_tools::CoverageReport;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

pub struct Measurement<'a> {
    root: &'a Path,
    inventory: Inventory,
    /// The text of each measured file.
    sources: BTreeMap<String, String>,
    /// Each unit, and where its slots start in `counts`.
    units: HashMap<Unit, usize>,
    counts: Vec<u64>,
}

impl<'a> Measurement<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            inventory: Inventory::default(),
            sources: BTreeMap::new(),
            units: HashMap::new(),
            counts: Vec::new(),
        }
    }

    /// Adds the run that was read from `origin`.
    pub fn add(&mut self, run: Run, origin: &Path) -> Result<()> {
        if run.is_incomplete {
            bail!(
                "{} lacks counts that a program could not record: check that its folder is writable and the disk has room, then {REMEDY}",
                origin.display()
            );
        }
        self.add_inventory(run.inventory, origin)?;
        let mut slots = Vec::new();
        for unit in run.units {
            let length = unit.slots as usize;
            let first = *self.units.entry(unit).or_insert_with(|| {
                self.counts.resize(self.counts.len() + length, 0);
                self.counts.len() - length
            });
            slots.extend(first..first + length);
        }
        for (slot, count) in run.counts.iter().flat_map(|counts| counts.iter()) {
            let sum = &mut self.counts[slots[slot]];
            *sum = sum.saturating_add(count);
        }
        Ok(())
    }

    fn add_inventory(&mut self, inventory: Inventory, origin: &Path) -> Result<()> {
        let origin = origin.display();
        for (path, file) in
            inventory.files.iter().filter(|(_, file)| file.treatment == Treatment::Probed)
        {
            let stale = || format!("{origin} was measured on another version of {path}: {REMEDY}");
            if !self.sources.contains_key(path) {
                self.sources.insert(
                    path.clone(),
                    fs::read_to_string(self.root.join(path)).with_context(stale)?,
                );
            }
            if source::hash(self.sources[path].as_bytes()) != file.hash {
                bail!(stale());
            }
        }

        let known = &mut self.inventory;
        known.include_tests |= inventory.include_tests;
        let mut indices = Vec::new();
        for new in inventory.crates {
            let index = known
                .crates
                .iter()
                .position(|old| (&old.package, &old.root_file) == (&new.package, &new.root_file));
            indices.push(index.unwrap_or(known.crates.len()));
            match index {
                Some(index) => known.crates[index].is_selected |= new.is_selected,
                None => known.crates.push(new),
            }
        }
        for (path, mut file) in inventory.files {
            file.crates.iter_mut().for_each(|index| *index = indices[*index]);
            let old = known.files.entry(path.clone()).or_insert_with(|| file.clone());
            let is_probed = [&old.treatment, &file.treatment].contains(&&Treatment::Probed);
            // Otherwise some of the file's executions would be missing from its counts.
            if is_probed
                && (&old.treatment, &old.shifts, &old.exclusions)
                    != (&file.treatment, &file.shifts, &file.exclusions)
            {
                bail!("{origin} measured {path} with other settings than an earlier run: {REMEDY}");
            }
        }
        Ok(())
    }

    pub fn into_report(mut self, selection: &Selection) -> Result<Report> {
        let wanted = selection.files(self.root, &self.inventory)?;
        let mut files = Files::new(self.root, &self.inventory, &wanted);
        let mut report = Report { root: self.root.to_owned(), ..Report::default() };
        let (mut sites, mut unmeasured, mut linked) =
            (Vec::new(), Vec::new(), HashSet::<usize>::new());

        for (unit, first) in self.units {
            let counts = &self.counts[first..][..unit.slots as usize];
            let table = decode(unit.table.leak(), &unit.cfgs, &unit.type_name)
                .filter(|table| table.sites.iter().all(|(_, slot)| *slot < unit.slots))
                .ok_or_else(|| {
                    anyhow!("the probes of {} cannot be read: {REMEDY}", unit.type_name)
                })?;
            let sections = table.sites.iter().map(|(site, _)| site.section());
            if let Some(section) =
                sections.chain(table.unmeasured.iter().map(|code| code.section)).next()
                && let Some(file) = self.inventory.files.get(files.path_of(section.file()))
            {
                linked.extend(&file.crates);
            }
            let placed = files.place_compiled(table, |slot| counts[slot as usize] > 0);
            sites
                .extend(placed.sites.into_iter().map(|(site, slot)| (site, counts[slot as usize])));
            unmeasured.extend(placed.unmeasured);
        }

        let is_selected = |index: &usize| self.inventory.crates[*index].is_selected;
        for (path, file) in files.probed() {
            let is_linked = file.crates.iter().any(|index| linked.contains(index));
            if is_linked || file.crates.iter().any(is_selected) {
                unmeasured.extend(placing::unreached(path, file));
            }
            if !is_linked && file.crates.iter().any(is_selected) {
                let units = files.place_from_source(path, &self.sources[path], false);
                for (placed, _) in units.into_iter().filter(|(_, is_conditional)| !is_conditional) {
                    report.unlinked.insert(path.to_owned());
                    sites.extend(placed.sites.into_iter().map(|(site, _)| (site, 0)));
                    unmeasured.extend(placed.unmeasured);
                }
            }
        }
        for path in wanted {
            if let Treatment::Unchanged(reason) = &self.inventory.files[path].treatment {
                report.unchanged.push(Unchanged { path: path.to_owned(), reason: reason.clone() });
            }
        }

        report.coverage = CoverageReport::from_sites(
            sites.iter().map(|(site, count)| (site, *count)),
            unmeasured,
        );
        let shown =
            report.coverage.files().iter().filter_map(|file| self.sources.remove_entry(file.path));
        report.sources = shown.collect();
        report.unlinked.retain(|path| report.sources.contains_key(path));
        Ok(report)
    }
}

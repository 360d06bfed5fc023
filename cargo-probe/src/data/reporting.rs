//! Checks the sum of the runs against the source, and makes the report.

use super::merge::Sum;
use super::placing::{Files, Placed};
use super::run::Run;
use super::run_file::REMEDY;
use super::unseen::{Basis, Texts};
use super::{Selection, attribution, templates};
use crate::report::{Report, Unchanged};
use crate::source::{self, Treatment};
use anyhow::{Context, Result, bail, ensure};
use probe_core::__private::model::table::MutantSite;
use probe_core::{DecisionSite, Site, SourceSection, Unmeasured, UnmeasuredReason};
use probe_tools::CoverageReport;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn report(sum: &Sum, root: &Path, selection: &Selection) -> Result<Report> {
    from_found(sum, root, selection, Found::gather(sum, root, selection)?)
}

pub fn from_found(
    sum: &Sum,
    root: &Path,
    selection: &Selection,
    mut found: Found,
) -> Result<Report> {
    // An empty report would pass any gate.
    ensure!(
        selection.probes.is_empty() || !found.is_empty(),
        "no probe passes the filter; --function must match a whole name, such as `app::parse::.*`"
    );
    let mut report = Report {
        root: root.to_owned(),
        coverage: found.coverage(),
        unlinked: found.unlinked,
        unchanged: found.unchanged,
        left_out: found.left_out,
        ..Report::default()
    };
    // A change may well have no code, but where no code is measured at all, gates must fail.
    if report.coverage.lines().total() > 0 {
        selection.narrow_to_changes(&mut report, &found.sources, &found.texts)?;
    }
    report.tests = attribution::of_lines(&sum.run, &found.counted, &report.coverage);
    let shown = report.coverage.files().iter().map(|file| file.path);
    report.sources = shown.filter_map(|path| found.sources.remove_entry(path)).collect();
    report.unlinked.retain(|path| report.sources.contains_key(path));
    Ok(report)
}

/// The text of each measured file, which must be what was measured.
fn read_sources(sum: &Sum, root: &Path) -> Result<BTreeMap<String, String>> {
    let mut sources = BTreeMap::new();
    let files = sum.run.inventory.files.iter();
    for (path, file) in files.filter(|(_, file)| file.treatment == Treatment::Probed) {
        let origin = sum.origins[path].display();
        let stale =
            || format!("{origin} is stale: it was measured on another version of {path}; {REMEDY}");
        let text = source::read(&root.join(path)).with_context(stale)?;
        if source::hash(text.as_bytes()) != file.hash {
            bail!(stale());
        }
        sources.insert(path.clone(), text);
    }
    Ok(sources)
}

/// Everything that goes into the report.
#[derive(Default)]
pub struct Found {
    pub sources: BTreeMap<String, String>,
    texts: Texts,
    /// The sum of each slot over all runners.
    totals: Vec<u64>,
    /// Each site of a linked function, with its slot.
    pub counted: Vec<(Site, usize)>,
    never_linked: Vec<Site>,
    decisions: Vec<(DecisionSite, Vec<u64>)>,
    pub unmeasured: Vec<Unmeasured>,
    pub left_out: Vec<Unmeasured>,
    /// Each with its slot, if its function was linked.
    pub mutants: Vec<(MutantSite, Option<usize>)>,
    unlinked: BTreeSet<String>,
    unchanged: Vec<Unchanged>,
}

impl Found {
    pub fn gather(sum: &Sum, root: &Path, selection: &Selection) -> Result<Self> {
        Self::with_sources(sum, root, selection, read_sources(sum, root)?)
    }

    /// `sources` has the text of each measured file, as it was measured.
    pub fn with_sources(
        sum: &Sum,
        root: &Path,
        selection: &Selection,
        sources: BTreeMap<String, String>,
    ) -> Result<Self> {
        let Run { inventory, linked, lacks_hidden_code, .. } = &sum.run;
        let wanted = selection.files(root, inventory)?;
        let mut files = Files::new(inventory, &wanted, selection.probes.filter());
        files.mutates = selection.mutated.is_some();
        let mut found = Self::new(&sum.run);
        found.add_compiled(&sum.run, &mut files)?;

        let texts = Texts::read(inventory, &sources);
        let basis = if *lacks_hidden_code { Basis::BuildWithoutMacros } else { Basis::Build };
        for (path, file) in files.probed() {
            if !file.crates.iter().any(|index| linked.contains(index)) {
                if !file.crates.iter().any(|&index| inventory.crates[index].is_selected) {
                    continue;
                }
                for (placed, _) in files.place_from_source(path, &sources[path], false) {
                    found.unlinked.insert(path.to_owned());
                    found.add(placed, None);
                }
            }
            for code in texts.unseen(path, &mut files, basis) {
                match code.reason {
                    UnmeasuredReason::LeftOutByCfg => found.left_out.push(code),
                    _ => found.unmeasured.push(code),
                }
            }
        }
        for path in wanted {
            if let Treatment::Unchanged(reason) = &inventory.files[path].treatment {
                found.unchanged.push(Unchanged { path: path.to_owned(), reason: reason.clone() });
            }
        }
        found.check_lines(sum, &sources)?;
        templates::unify_names(&mut found.counted, &texts.regions);
        found.left_out.sort_unstable();
        Ok(Self { sources, texts, ..found })
    }

    fn new(run: &Run) -> Self {
        let mut totals = vec![0u64; run.slots()];
        for (slot, count) in run.counts.values().flat_map(|counts| counts.iter()) {
            totals[slot] = totals[slot].saturating_add(count);
        }
        Self { totals, ..Self::default() }
    }

    fn add_compiled(&mut self, run: &Run, files: &mut Files) -> Result<()> {
        let mut first = 0;
        for unit in &run.units {
            let table = unit.sites()?;
            let placed = files.place_compiled(table, |slot| self.totals[first + slot as usize] > 0);
            self.add(placed, Some(first));
            first += unit.slots as usize;
        }
        Ok(())
    }

    /// `first_slot` is `None` for a unit that was never linked.
    fn add(&mut self, placed: Placed, first_slot: Option<usize>) {
        let in_run = |slot: u32| first_slot.map(|first| first + slot as usize);
        for (site, slot) in placed.sites {
            match in_run(slot) {
                Some(slot) => self.counted.push((site, slot)),
                None => self.never_linked.push(site),
            }
        }
        for (site, slots) in placed.decisions {
            let counts =
                slots.into_iter().map(|slot| in_run(slot).map_or(0, |slot| self.totals[slot]));
            self.decisions.push((site, counts.collect()));
        }
        self.unmeasured.extend(placed.unmeasured);
        for mutant in placed.mutants {
            let slot = in_run(mutant.change.slot);
            self.mutants.push((mutant, slot));
        }
    }

    /// Renderers walk the lines of a section, so these must be in its file.
    fn check_lines(&self, sum: &Sum, sources: &BTreeMap<String, String>) -> Result<()> {
        let lengths = sources.iter().map(|(path, text)| (&path[..], text.split('\n').count()));
        let lengths: BTreeMap<&str, usize> = lengths.collect();
        let sites =
            self.counted.iter().flat_map(|(site, _)| [Some(site.section()), site.pattern()]);
        let decisions = self
            .decisions
            .iter()
            .flat_map(|(site, _)| site.conditions.iter().chain([&site.section]));
        let unmeasured = self.unmeasured.iter().map(|code| code.section);
        let is_outside = |at: &SourceSection| {
            let lines = 1..=lengths[at.file()];
            ![at.line(), at.end_line()].iter().all(|&line| lines.contains(&(line as usize)))
        };
        match sites.flatten().chain(decisions.copied()).chain(unmeasured).find(is_outside) {
            Some(at) => bail!(
                "{} is damaged: it has a probe outside the lines of {}; {REMEDY}",
                sum.origins[at.file()].display(),
                at.file()
            ),
            None => Ok(()),
        }
    }

    fn is_empty(&self) -> bool {
        self.counted.is_empty() && self.never_linked.is_empty() && self.unmeasured.is_empty()
    }

    pub fn coverage(&self) -> CoverageReport {
        let counted = self.counted.iter().map(|(site, slot)| (site, self.totals[*slot]));
        let sites = counted.chain(self.never_linked.iter().map(|site| (site, 0)));
        CoverageReport::from_sites(sites, self.unmeasured.iter().copied())
            .with_decisions(self.decisions.iter().map(|(site, counts)| (site, counts.clone())))
    }
}

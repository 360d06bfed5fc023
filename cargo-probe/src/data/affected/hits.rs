//! Which pieces have probes, and who hit them.

use super::code::{Code, Id};
use crate::data::run::Run;
use crate::report::Runner;
use crate::source::PieceKind;
use anyhow::Result;
use probe_core::{NodeKind, SourceSection};
use std::collections::{BTreeSet, HashMap};

pub struct Hits<'a> {
    run: &'a Run,
    /// The functions that cannot run without being counted.
    measured: BTreeSet<Id>,
    /// For each unit, the pieces that its sites lie in.
    pieces: Vec<BTreeSet<Id>>,
    /// For each unit, the files that they lie in.
    files: Vec<BTreeSet<&'static str>>,
    unit_of_slot: Vec<usize>,
}

impl<'a> Hits<'a> {
    pub fn of(run: &'a Run, code: &Code) -> Result<Self> {
        let mut by_file = HashMap::<&str, Vec<_>>::new();
        for (id, entry) in code.all().filter(|(_, entry)| entry.was_counted) {
            by_file.entry(entry.path).or_default().extend(entry.extent.map(|extent| (extent, id)));
        }
        // The members of a module or an impl come after it, so this finds the innermost.
        let piece_at = |section: SourceSection| {
            let at = run.inventory.files.get(section.file())?.shifts.undo(section.start());
            let pieces = by_file.get(section.file())?;
            let before = &pieces[..pieces.partition_point(|(extent, _)| extent.start <= at)];
            before.iter().rev().find(|(extent, _)| extent.contains(at)).map(|(_, id)| *id)
        };
        let mut hits = Self {
            run,
            measured: BTreeSet::new(),
            pieces: Vec::new(),
            files: Vec::new(),
            unit_of_slot: Vec::new(),
        };
        let mut with_gaps = BTreeSet::new();
        for (index, unit) in run.units.iter().enumerate() {
            let (table, mut pieces) = (unit.sites()?, BTreeSet::new());
            for (site, _) in &table.sites {
                let Some(id) = piece_at(site.section()) else { continue };
                pieces.insert(id);
                let entry = &code.entries[id];
                // A function inside it says nothing of the one around.
                let is_own =
                    site.function().rsplit("::").next().map(|it| it.trim_start_matches("r#"))
                        == Some(&entry.name);
                if site.kind() == NodeKind::Function && entry.kind == PieceKind::Function && is_own
                {
                    hits.measured.insert(id);
                }
            }
            if table.sites.is_empty() {
                with_gaps.extend(table.unmeasured.iter().filter_map(|it| piece_at(it.section)));
            }
            hits.pieces.push(pieces);
            hits.files.push(table.sites.iter().map(|(site, _)| site.section().file()).collect());
            hits.unit_of_slot.extend(std::iter::repeat_n(index, unit.slots as usize));
        }
        hits.measured.retain(|id| !with_gaps.contains(id));
        Ok(hits)
    }

    pub fn is_measured(&self, id: Id) -> bool {
        self.measured.contains(&id)
    }

    /// Each runner that hit a piece which passes `test`, with one such piece.
    pub fn runners_of(&self, test: impl Fn(Id) -> bool) -> Vec<(&'a Runner, Id)> {
        self.runners(&self.pieces, test)
    }

    /// The same for files, whose pieces need not be known.
    pub fn runners_in(
        &self,
        test: impl Fn(&'static str) -> bool,
    ) -> Vec<(&'a Runner, &'static str)> {
        self.runners(&self.files, test)
    }

    fn runners<T: Copy>(
        &self,
        of_units: &[BTreeSet<T>],
        test: impl Fn(T) -> bool,
    ) -> Vec<(&'a Runner, T)> {
        let found =
            Vec::from_iter(of_units.iter().map(|it| it.iter().copied().find(|&it| test(it))));
        let found_at = |(slot, _)| found[self.unit_of_slot[slot]];
        let runners = self.run.counts.iter();
        runners
            .filter_map(|(runner, counts)| Some((runner, counts.iter().find_map(found_at)?)))
            .collect()
    }
}

//! Turns a unit's table into sites in the user's files, without those that are left out.

use super::unseen::Evidence;
use crate::source::{self, Extent, Inventory, Position, SourceFile, Treatment, Why};
use probe_core::__private::model::function_name;
use probe_core::__private::model::table::{MutantSite, Sites, Table};
use probe_core::{
    DecisionSite, NodeKind, Outcome, Site, SourceSection, SyntaxTag, Unmeasured, UnmeasuredReason,
};
use probe_tools::Filter;
use probe_tools::stored::intern;
use std::collections::{HashMap, HashSet};

/// The measured files that a report wants.
pub struct Files<'a> {
    inventory: &'a Inventory,
    wanted: HashMap<&'a str, (&'static str, &'a SourceFile)>,
    /// Of each wanted file, from the tables that were placed.
    evidence: HashMap<&'static str, Evidence>,
    filter: Filter,
    /// Whether what is found from a file's text has mutants.
    pub mutates: bool,
}

#[derive(Default)]
pub struct Placed {
    /// Each site with its slot in the unit.
    pub sites: Vec<(Site, u32)>,
    /// Each decision with the slots of its paths.
    pub decisions: Vec<(DecisionSite, Vec<u32>)>,
    pub unmeasured: Vec<Unmeasured>,
    pub mutants: Vec<MutantSite>,
}

impl<'a> Files<'a> {
    pub fn new(inventory: &'a Inventory, wanted: &[&'a str], filter: Filter) -> Self {
        let wanted = wanted.iter().map(|&path| (path, &inventory.files[path]));
        let probed = wanted.filter(|(_, file)| file.treatment == Treatment::Probed);
        let wanted = probed.map(|(path, file)| (path, (intern(path), file))).collect();
        Self { inventory, wanted, evidence: HashMap::new(), filter, mutates: false }
    }

    pub fn probed(&self) -> Vec<(&'static str, &'a SourceFile)> {
        let mut files: Vec<_> = self.wanted.values().copied().collect();
        files.sort_by_key(|(path, _)| *path);
        files
    }

    /// Places a table from a compiled program. `has_run` tells whether a slot was hit.
    pub fn place_compiled(&mut self, table: Sites, has_run: impl Fn(u32) -> bool) -> Placed {
        let locate = |section: SourceSection| {
            let (path, file) = *self.wanted.get(section.file())?;
            let [start, end] = [section.start(), section.end()].map(|at| file.shifts.undo(at));
            Some((SourceSection::new(path, start, end), file))
        };
        note(&mut self.evidence, &table, |section| Some(locate(section)?.0));
        place(table, &self.filter, has_run, locate)
    }

    /// The sites of a file, found from its text alone, and whether each unit is under a `cfg`.
    /// Unless `cfgs_hold`, all that is under one is left out.
    pub fn place_from_source(
        &mut self,
        path: &'static str,
        text: &str,
        cfgs_hold: bool,
    ) -> Vec<(Placed, bool)> {
        let file = &self.inventory.files[path];
        let units =
            source::units_in(text, file, self.inventory.include_tests, self.mutates).into_iter();
        let placed = units.filter_map(|unit| {
            let is_conditional = file.is_conditional || unit.is_conditional;
            let name = intern(&function_name(&format!("{}::item", unit.name)));
            let table = Table::decode(&unit.table).filter(|_| cfgs_hold || !is_conditional)?;
            let table = table.map(|_| path, intern).sites(name, |_| Some(cfgs_hold))?;
            note(&mut self.evidence, &table, Some);
            Some((place(table, &self.filter, |_| false, |at| Some((at, file))), is_conditional))
        });
        placed.collect()
    }

    /// What has been placed in a file so far.
    pub fn take_evidence(&mut self, path: &str) -> Evidence {
        let mut evidence = self.evidence.remove(path).unwrap_or_default();
        let unreached = &self.inventory.files[path].unreached;
        evidence.explained.extend(unreached.iter().map(|code| code.extent));
        evidence
    }

    pub fn wants(&self, code: &Unmeasured) -> bool {
        self.filter.matches_unmeasured(code)
    }

    /// The code in a file that got no attribute.
    pub fn unreached(&self, path: &'static str) -> Vec<Unmeasured> {
        let unmeasured = |code: &source::Unreached| {
            let section = SourceSection::new(path, code.extent.start, code.extent.end);
            Unmeasured::new(section, intern(&code.name), code.reason())
        };
        self.inventory.files[path].unreached.iter().map(unmeasured).collect()
    }
}

fn note(
    evidence: &mut HashMap<&'static str, Evidence>,
    table: &Sites,
    locate: impl Fn(SourceSection) -> Option<SourceSection>,
) {
    let sites = table.sites.iter().flat_map(|(site, _)| [Some(site.section()), site.pattern()]);
    for section in sites.flatten().filter_map(&locate) {
        evidence.entry(section.file()).or_default().starts.insert(section.start());
    }
    for code in table.unmeasured.iter().filter(|it| it.reason != UnmeasuredReason::LargeDecision) {
        let Some(section) = locate(code.section) else { continue };
        let own = evidence.entry(section.file()).or_default();
        own.starts.insert(section.start());
        own.explained.push(Extent { start: section.start(), end: section.end() });
    }
}

fn place<'a>(
    table: Sites,
    filter: &Filter,
    has_run: impl Fn(u32) -> bool,
    mut locate: impl FnMut(SourceSection) -> Option<(SourceSection, &'a SourceFile)>,
) -> Placed {
    let mut placed = Placed::default();
    // Slots that never ran and lead straight to code that nobody expects to run. Whatever shares
    // such a slot, like the arm of an `unreachable!()`, is no miss either.
    let mut dead_ends = HashSet::new();
    for (site, slot) in table.sites {
        let Some((section, file)) = locate(site.section()) else { continue };
        let pattern = site.pattern().and_then(&mut locate).map(|(pattern, _)| pattern);
        let starts = [Some(section), pattern].into_iter().flatten().map(|section| section.start());
        let why = starts.into_iter().find_map(|start: Position| file.exclusions.why(start));
        let is_unreachable = matches!(site.kind(), NodeKind::Macro | NodeKind::Call)
            && file.exclusions.is_unreachable(section.start());
        let is_dead_end =
            is_unreachable || why == Some(Why::Comment) && site.is_tagged(SyntaxTag::Statement);
        if is_dead_end && !has_run(slot) {
            dead_ends.insert((slot, is_unreachable));
        } else if why.is_none() {
            let site = site.with_section(section);
            placed.sites.push((pattern.into_iter().fold(site, Site::with_pattern), slot));
        }
    }

    let is_dead = |(site, slot): &(Site, u32)| {
        dead_ends.contains(&(*slot, true))
            || site.outcome().is_some() && dead_ends.contains(&(*slot, false))
    };
    let is_operand = |site: &Site| matches!(site.outcome(), Some(Outcome::True | Outcome::False));
    let dead_operands: HashSet<SourceSection> = placed
        .sites
        .iter()
        .filter(|pair| is_operand(&pair.0) && is_dead(pair))
        .map(|(site, _)| site.section())
        .collect();
    // The alternatives of a pattern that leads to a dead end have slots of their own.
    let dead_patterns: Vec<SourceSection> = (placed.sites.iter().filter(|pair| is_dead(pair)))
        .filter_map(|(site, _)| match site.outcome()? {
            Outcome::Then | Outcome::Repeat | Outcome::Matched => Some(site.section()),
            _ => site.pattern(),
        })
        .collect();
    placed.sites.retain(|(site, _)| {
        let alternatives = site.pattern().filter(|_| is_operand(site));
        !alternatives.is_some_and(|all| dead_patterns.iter().any(|dead| dead.contains(&all)))
    });
    placed.sites.retain(|pair| {
        !(is_dead(pair) || is_operand(&pair.0) && dead_operands.contains(&pair.0.section()))
    });
    placed.sites.retain(|(site, _)| filter.matches_site(site));

    for (mut decision, slots) in table.decisions {
        let mut relocate = |section: &mut SourceSection| {
            locate(*section).map(|(found, _)| *section = found).is_some()
        };
        if relocate(&mut decision.section) && decision.conditions.iter_mut().all(relocate) {
            placed.decisions.push((decision, slots));
        }
    }

    for mut mutant in table.mutants {
        let Some((section, file)) = locate(mutant.section) else { continue };
        if file.exclusions.why(section.start()).is_none() {
            mutant.change =
                mutant.change.map(|text| text, |part| locate(part).map_or(part, |it| it.0));
            placed.mutants.push(MutantSite { section, ..mutant });
        }
    }

    for code in table.unmeasured {
        if let Some((section, _)) =
            locate(code.section).filter(|(at, file)| file.exclusions.why(at.start()).is_none())
        {
            placed.unmeasured.push(Unmeasured::new(section, code.function, code.reason));
        }
    }
    placed.unmeasured.retain(|code| filter.matches_unmeasured(code));
    placed
}

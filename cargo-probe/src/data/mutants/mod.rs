//! Finds the mutants in the counts of a baseline, and keeps their verdicts.

mod edits;
mod results;
mod scope;

pub use results::Results;
pub use scope::Scope;

use super::placing::Files;
use super::reporting::{self, Found};
use super::run_file::REMEDY;
use super::{Data, Selection};
use crate::report::mutants::{Doubt, Mutant, Mutation, Verdict};
use crate::report::{Report, Runner};
use crate::source::{self, Evaluated, Inventory};
use anyhow::{Context, Result, bail};
use edits::Editor;
use probe_core::__private::model::Presence;
use probe_core::__private::model::table::MutantSite;
use probe_core::{NodeKind, Site};
use probe_tools::Filter;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The mutants of a baseline, before any has run.
pub struct Candidates {
    /// Its mutants are pending, unless they were not built.
    pub report: Report,
    /// By id.
    pub facts: HashMap<String, Facts>,
    /// The sum of each runner's counts, which is no less than the steps that it took.
    pub steps: HashMap<Runner, u64>,
}

/// What it takes to judge one mutant.
#[derive(Default)]
pub struct Facts {
    /// Crates that share a file may each have their own key for it.
    pub keys: BTreeSet<u64>,
    pub reached_by: BTreeSet<Runner>,
    /// Whether its code may run during the build too.
    pub is_in_build: bool,
}

impl Data {
    /// `in_build` has the packages that build scripts and procedural macros use.
    pub fn mutants(
        &self,
        root: &Path,
        scope: &Scope,
        selection: &Selection,
        in_build: &BTreeSet<String>,
    ) -> Result<Candidates> {
        let (run, mut files) = (&self.0.run, Selection::default());
        files.mutated = Some(scope.files.clone());
        let mut found = Found::gather(&self.0, root, &files)?;
        let mut sites = std::mem::take(&mut found.mutants);
        let mut report = reporting::from_found(&self.0, root, &files, found)?;

        let slots = BTreeSet::from_iter(sites.iter().filter_map(|(_, slot)| *slot));
        let (mut runners, mut steps) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, u64>::new());
        for (runner, counts) in &run.counts {
            for (slot, _) in counts.iter().filter(|(slot, _)| slots.contains(slot)) {
                runners.entry(slot).or_default().push(runner);
            }
            steps.insert(runner.clone(), counts.iter().fold(0, |sum, it| it.1.saturating_add(sum)));
        }

        let filter = selection.probes.filter();
        let spared = report
            .sources
            .iter()
            .map(|(path, text)| (&path[..], source::spared_from_mutants(text)));
        let spared = HashMap::<_, _>::from_iter(spared);
        sites.retain(|(MutantSite { section, function, .. }, _)| {
            scope.has(*section)
                && filter
                    .matches_site(&Site::new(NodeKind::Function, function).with_section(*section))
                && spared
                    .get(section.file())
                    .is_some_and(|all| !all.iter().any(|it| it.contains(section.start())))
        });
        sites.sort_by_key(|(it, _)| {
            (it.section.file(), it.section.start(), it.change.kind, it.change.key as u8)
        });
        let has_const = sites.iter().any(|(site, _)| site.is_const);
        let evaluated =
            if has_const { evaluated_names(root, &run.inventory) } else { BTreeSet::new() };

        let (mut mutants, mut facts) = (Vec::<Mutant>::new(), HashMap::<String, Facts>::new());
        let mut presences = HashMap::<String, Presence>::new();
        for in_file in sites.chunk_by(|a, b| a.0.section.file() == b.0.section.file()) {
            let path = in_file[0].0.section.file();
            let (editor, crates) =
                (Editor::new(&report.sources[path]), &run.inventory.files[path].crates);
            let is_in_build =
                crates.iter().any(|&at| in_build.contains(&run.inventory.crates[at].package));
            for (site, slot) in in_file {
                let mutant = editor.mutant(site);
                let mutant =
                    mutant.with_context(|| format!("a mutant lies outside {path}: {REMEDY}"))?;
                let presence = presences.entry(mutant.id.clone()).or_default();
                *presence = site.change.presence.max(*presence);
                let own = facts.entry(mutant.id.clone()).or_insert_with(|| {
                    mutants.push(mutant);
                    Facts::default()
                });
                own.keys.extend(slot.map(|_| site.change.key));
                own.reached_by
                    .extend(slot.iter().flat_map(|it| runners.get(it)).flatten().copied().cloned());
                let name = site.function.rsplit("::").next().unwrap_or_default();
                own.is_in_build |= is_in_build || site.is_const && evaluated.contains(name);
            }
        }
        for mutant in &mut mutants {
            mutant.verdict = match presences[&mutant.id] {
                Presence::Built => Verdict::Pending,
                Presence::Suspected => Verdict::Undecided(Doubt::Suspected),
                Presence::Refused => Verdict::Unbuilt,
            };
        }
        scope.narrow(&mut report, &mutants);
        report.mutation = Some(Mutation { mutants, ..Mutation::default() });
        Ok(Candidates { report, facts, steps })
    }
}

fn evaluated_names(root: &Path, inventory: &Inventory) -> BTreeSet<String> {
    let mut evaluated = Evaluated::default();
    let texts = inventory.files.keys().flat_map(|path| source::read(&root.join(path)));
    texts.for_each(|text| evaluated.add(&text));
    evaluated.names()
}

/// The one of `mutants` whose id starts with `id`.
pub fn find<'a>(mutants: impl IntoIterator<Item = &'a Mutant>, id: &str) -> Result<&'a Mutant> {
    let matching = mutants.into_iter().filter(|mutant| mutant.id.starts_with(id));
    let mut matching = BTreeMap::from_iter(matching.map(|mutant| (&mutant.id, mutant)));
    match (matching.pop_first(), matching.pop_first()) {
        (Some((_, only)), None) => Ok(only),
        (Some((first, _)), Some((second, _))) => {
            bail!("`{id}` may mean the mutant {first} or {second}")
        }
        _ => bail!(
            "there is no mutant `{id}`; an id changes when its line does, and `cargo probe mutants --list` shows them all"
        ),
    }
}

/// Like [`find`], among the mutants that the source alone shows.
pub fn find_in_source(root: &Path, inventory: &Inventory, id: &str) -> Result<Mutant> {
    let paths = Vec::from_iter(inventory.files.keys().map(String::as_str));
    let (mut files, mut mutants) = (Files::new(inventory, &paths, Filter::new()), Vec::new());
    files.mutates = true;
    for (path, _) in files.probed() {
        let text = source::read(&root.join(path)).with_context(|| format!("cannot read {path}"))?;
        let (editor, units) = (Editor::new(&text), files.place_from_source(path, &text, true));
        mutants
            .extend(units.iter().flat_map(|(it, _)| &it.mutants).flat_map(|it| editor.mutant(it)));
    }
    find(&mutants, id).cloned()
}

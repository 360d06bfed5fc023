//! Which tests a change can affect.
//!
//! Only an edit inside the body of a measured function can be placed. Anything else widens the
//! selection, because a missed test costs more than a needless one.

mod test_set;

pub use test_set::Affected;

use super::run::Run;
use crate::git::Changes;
use crate::report::Runner;
use crate::source::{self, Extent, Parts, SourceFile, Treatment};
use anyhow::Result;
use probe_core::{NodeKind, SourceSection};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Words for items that have effects outside the function that holds them.
const ESCAPING: [&str; 6] =
    ["impl", "macro_export", "no_mangle", "export_name", "link_section", "global_allocator"];

/// The workspace as it is now.
pub struct Checkout<'a> {
    pub root: &'a Path,
    /// The root file of each of its crates.
    pub crates: Vec<&'a Path>,
    /// Files and folders whose changes do not count: builds and the counts themselves.
    pub ignored: Vec<PathBuf>,
}

/// `run` may have been measured at the revision or on the files as they are now.
pub fn find(run: &Run, checkout: &Checkout, changes: &Changes) -> Result<Affected> {
    let root = checkout.root;
    let is_ignored = |path: &str| {
        let path = crate::files::normalize(&root.join(path));
        checkout.ignored.iter().any(|ignored| path.starts_with(ignored))
    };
    let mut search = Search { run, affected: Affected::default(), changed: Vec::new() };
    let read = |path: &str| source::read(&root.join(path)).ok();
    let changed: BTreeMap<&str, _> =
        changes.files.iter().map(|file| (&file.path[..], file)).collect();
    for (&path, file) in changed.iter().filter(|(path, _)| !is_ignored(path)) {
        match (run.inventory.files.get(path), read(path)) {
            (Some(known), Some(new)) => match changes.old_text(file)? {
                Some(old) => search.compare(path, known, &old, &new),
                None => search
                    .affected
                    .widen(search.binaries_of_test_file(known), &format!("{path} is new")),
            },
            (Some(_), None) => search.affected.widen(None, &format!("{path} is gone")),
            (None, _) => {
                search.affected.widen(None, &format!("{path} changed, and is not measured source"))
            }
        }
    }
    for (path, known) in
        run.inventory.files.iter().filter(|(path, _)| !changed.contains_key(&path[..]))
    {
        if source::hash_of_file(&root.join(path)).ok() != Some(known.hash) {
            search.note_stale(path, known);
        }
    }
    // No file that the counts know has to change for Cargo to find a new test program.
    for path in checkout.crates.iter().map(|file| source::display_path(root, file)) {
        let is_known = run.inventory.crates.iter().any(|own| own.root_file == path);
        if !is_known && !changed.contains_key(&path[..]) {
            search
                .affected
                .widen(None, &format!("the counts are older than {path}; measure again"));
        }
    }
    search.place_functions()?;
    search.allow_for_tests_not_run();
    Ok(search.finish())
}

struct Search<'a> {
    run: &'a Run,
    affected: Affected,
    changed: Vec<ChangedFunction<'a>>,
}

struct ChangedFunction<'a> {
    path: String,
    file: &'a SourceFile,
    name: String,
    /// In the version that was measured.
    extent: Extent,
}

impl<'a> Search<'a> {
    fn binaries_of(&self, file: &SourceFile) -> Option<Vec<String>> {
        file.crates
            .iter()
            .map(|&index| self.run.inventory.crates[index].binary_id.clone())
            .collect()
    }

    fn binaries_of_test_file(&self, file: &SourceFile) -> Option<Vec<String>> {
        self.binaries_of(file).filter(|_| file.treatment == Treatment::TestCode)
    }

    fn note_stale(&mut self, path: &str, file: &SourceFile) {
        let why = format!("the counts are from another version of {path}; measure again");
        self.affected.widen(self.binaries_of_test_file(file), &why);
    }

    fn compare(&mut self, path: &str, file: &'a SourceFile, old: &str, new: &str) {
        let Some(measured) =
            [old, new].iter().position(|text| source::hash(text.as_bytes()) == file.hash)
        else {
            return self.note_stale(path, file);
        };
        let [Some(old), Some(new)] =
            [old, new].map(|text| Parts::of(text, self.run.inventory.include_tests))
        else {
            return self
                .affected
                .widen(None, &format!("{path} has a syntax error, or is nested too deeply"));
        };
        self.affected.includes_doc_tests |= old.docs != new.docs;
        let binaries = self.binaries_of(file);
        let tests_changed = format!("test code changed in {path}");
        if old.test_code != new.test_code {
            self.affected.widen(binaries.clone(), &tests_changed);
        }
        let pairs =
            old.functions.iter().zip(&new.functions).filter(|(old, new)| old.tokens != new.tokens);
        let is_placeable = old.declarations == new.declarations;
        match file.treatment {
            _ if is_placeable && pairs.clone().next().is_none() => {}
            Treatment::TestCode => self.affected.widen(binaries, &tests_changed),
            Treatment::Probed if is_placeable => {
                for (old, new) in pairs {
                    let mut tokens = old.tokens.iter().chain(&new.tokens);
                    if let Some(word) = tokens.find(|token| ESCAPING.contains(&&token[..])) {
                        let why = format!("`{}` in {path} changed, and holds `{word}`", new.name);
                        self.affected.widen(None, &why);
                    }
                    let (name, extent) = (new.name.clone(), [old, new][measured].extent);
                    self.changed.push(ChangedFunction {
                        path: path.to_owned(),
                        file,
                        name,
                        extent,
                    });
                }
            }
            Treatment::Probed => {
                let why = format!(
                    "{path} changed outside its function bodies (a type, constant, macro, import or signature)"
                );
                self.affected.widen(None, &why);
            }
            _ => self.affected.widen(None, &format!("{path} changed, and is not measured")),
        }
    }

    /// Selects whoever hit any probe of a changed function, or of something nested in one.
    fn place_functions(&mut self) -> Result<()> {
        let mut function_of_slot = Vec::new();
        let [mut is_measured, mut is_const, mut has_gap] = [const { BTreeSet::new() }; 3];
        for unit in &self.run.units {
            let table = unit.sites()?;
            let changed_at = |section: SourceSection| {
                self.changed.iter().position(|own| {
                    own.path == section.file()
                        && own.extent.contains(own.file.shifts.undo(section.start()))
                })
            };
            // The sites of an expansion lie partly in the macro's rule, and partly at its call.
            let mut function = None;
            for (site, _) in &table.sites {
                let Some(index) = changed_at(site.section()) else { continue };
                function.get_or_insert(index);
                if site.kind() == NodeKind::Function {
                    // What the compiler evaluates reaches tests that never call it.
                    if site.is_const() { &mut is_const } else { &mut is_measured }.insert(index);
                }
            }
            if table.sites.is_empty() {
                has_gap.extend(table.unmeasured.iter().filter_map(|code| changed_at(code.section)));
            }
            function_of_slot.extend(std::iter::repeat_n(function, unit.slots as usize));
        }

        for (index, ChangedFunction { name, path, .. }) in self.changed.iter().enumerate() {
            if is_const.contains(&index) {
                let why = format!("`{name}` in {path} changed, and the compiler may evaluate it");
                self.affected.widen(None, &why);
            } else if !is_measured.contains(&index) || has_gap.contains(&index) {
                self.affected
                    .widen(None, &format!("`{name}` in {path} changed, and is not measured"));
            }
        }
        for (runner, counts) in &self.run.counts {
            let Some(index) = counts.iter().find_map(|(slot, _)| function_of_slot[slot]) else {
                continue;
            };
            match runner {
                Runner::Test { binary, name } => {
                    self.affected.tests.entry(binary.clone()).or_default().insert(name.clone());
                }
                Runner::DocTests => self.affected.includes_doc_tests = true,
                Runner::Unattributed { binary } => {
                    let ChangedFunction { name, path, .. } = &self.changed[index];
                    let why = format!(
                        "`{name}` in {path} changed, and ran unattributed, on a spawned thread or in another process"
                    );
                    self.affected.widen(binary.clone().map(|binary| vec![binary]), &why);
                }
            }
        }
        Ok(())
    }

    /// A test that was filtered out has no counts, and may still reach a changed function.
    fn allow_for_tests_not_run(&mut self) {
        if self.run.is_whole_suite || self.changed.is_empty() {
            return;
        }
        let mut known = BTreeSet::new();
        for (runner, counts) in &self.run.counts {
            let Runner::Test { binary, name } = runner else { continue };
            known.insert(binary.clone());
            if counts.is_empty() {
                self.affected.tests.entry(binary.clone()).or_default().insert(name.clone());
            }
        }
        self.affected.includes_doc_tests |= !self.run.counts.contains_key(&Runner::DocTests);
        self.affected.widen_beyond(known);
    }

    fn finish(mut self) -> Affected {
        let affected = &mut self.affected;
        for runner in self.run.counts.keys() {
            if let Runner::Test { binary, name } = runner
                && affected.has_all_of(binary)
            {
                affected.tests.entry(binary.clone()).or_default().insert(name.clone());
            }
        }
        self.affected
    }
}

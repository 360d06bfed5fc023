//! Turns what has changed into tests: by the counts, or else by programs and packages.

use super::code::{Code, Id};
use super::hits::Hits;
use super::test_set::Affected;
use crate::data::run::Run;
use crate::report::Runner;
use crate::source::{PieceKind, SourceFile, Treatment};
use std::collections::{BTreeMap, BTreeSet};

pub struct Selector<'a> {
    code: &'a Code<'a>,
    pub affected: Affected,
    /// The functions whose tests are selected, each with its cause.
    functions: BTreeMap<Id, String>,
    /// The packages that have changed in a way that cannot be placed, each with its cause.
    packages: BTreeMap<&'a str, String>,
}

impl<'a> Selector<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        Self {
            code,
            affected: Affected::default(),
            functions: BTreeMap::new(),
            packages: BTreeMap::new(),
        }
    }

    pub fn tests_that_ran(&mut self, function: Id, cause: &str) {
        self.functions.entry(function).or_insert_with(|| cause.to_owned());
    }

    /// Selects every test that is built from `package`, or that ran a program which is.
    pub fn package(&mut self, package: &str, why: &str) {
        let dependents = self.code.checkout.dependents(package);
        if dependents.len() == self.code.checkout.members.len() {
            return self.affected.add_everything(why);
        }
        self.affected.add_packages(dependents.iter().map(|it| it.to_string()).collect(), why);
        for dependent in dependents {
            self.packages.entry(dependent).or_insert_with(|| why.to_owned());
        }
    }

    /// Selects every test that is built from `file`.
    pub fn file(&mut self, file: &'a SourceFile, why: &str) {
        self.code_in(file, file.treatment == Treatment::TestCode, why);
    }

    /// Selects every test that is built from that piece.
    pub fn piece(&mut self, id: Id, why: &str) {
        let entry = &self.code.entries[id];
        // `#![cfg(test)]` may be what makes test code of the file.
        let is_for_tests = entry.is_for_tests()
            && !(entry.kind == PieceKind::InnerAttributes
                && entry.has_name("cfg")
                && !entry.is_test_code);
        self.code_in(entry.file, is_for_tests, why);
    }

    fn code_in(&mut self, file: &'a SourceFile, is_for_tests: bool, why: &str) {
        match self.code.binaries_of(file).filter(|_| is_for_tests) {
            Some(binaries) => self.affected.add_binaries(binaries, why),
            None => self.code.packages_of(file).for_each(|package| self.package(package, why)),
        }
    }

    pub fn finish(mut self, run: &Run, hits: &Hits) -> Affected {
        for (runner, id) in hits.runners_of(|id| self.functions.contains_key(&id)) {
            let function = self.code.entries[id].describe();
            self.runner(runner, &function, &self.functions[&id].clone());
        }
        self.add_callers_of_programs(hits);
        if !(self.functions.is_empty() && self.packages.is_empty()) {
            self.allow_for_tests_not_run(run);
        }
        for runner in run.counts.keys() {
            if let Runner::Test { binary, name } = runner
                && self.affected.has_all_of(binary)
            {
                self.affected.add_test(binary, name);
            }
        }
        let targets = &self.code.checkout.targets;
        let was_target =
            |id: &str| run.inventory.crates.iter().any(|it| it.binary_id.as_deref() == Some(id));
        self.affected.retain_binaries(|id| {
            !was_target(id) || targets.iter().any(|it| it.binary_id.as_deref() == Some(id))
        });
        self.affected
    }

    fn runner(&mut self, runner: &Runner, function: &str, cause: &str) {
        let why = || {
            format!(
                "{cause}, and {function} ran unattributed, on a spawned thread or in another process"
            )
        };
        match runner {
            Runner::Test { binary, name } => self.affected.add_test(binary, name),
            Runner::DocTests => self.affected.includes_doc_tests = true,
            Runner::Unattributed { binary: Some(binary) } if self.affected.has_all_of(binary) => {}
            Runner::Unattributed { binary: Some(binary) } => {
                self.affected.add_binaries(vec![binary.clone()], &why())
            }
            Runner::Unattributed { binary: None } => self.affected.add_everything(&why()),
        }
    }

    /// A test can run the program of a package that it does not depend on.
    fn add_callers_of_programs(&mut self, hits: &Hits) {
        let (code, packages) = (self.code, self.packages.clone());
        let macros = Vec::from_iter(code.checkout.targets.iter().filter(|it| it.is_proc_macro));
        let cause_of = |path: &str| {
            let mut own = code.packages_of(code.inventory.files.get(path)?);
            // Only the compiler runs those.
            own.find_map(|it| {
                packages.get(it).filter(|_| !macros.iter().any(|own| own.package == it))
            })
        };
        for (runner, path) in hits.runners_in(|path| cause_of(path).is_some()) {
            self.runner(runner, &format!("code in {path}"), cause_of(path).map_or("", |it| it));
        }
    }

    /// A test that was filtered out has no counts, and may still reach a changed function.
    fn allow_for_tests_not_run(&mut self, run: &Run) {
        if !run.counts.contains_key(&Runner::DocTests) {
            // nextest runs none.
            let may_be_an_example = |text: &str| {
                ["```", "~~~", "     ", "include_str"].iter().any(|it| text.contains(it))
            };
            self.affected.includes_doc_tests |=
                self.code.entries.iter().any(|it| may_be_an_example(&it.remarks));
        }
        if run.is_whole_suite {
            return;
        }
        let mut known = BTreeSet::new();
        for (runner, counts) in &run.counts {
            let Runner::Test { binary, name } = runner else { continue };
            known.insert(binary.clone());
            if counts.is_empty() {
                self.affected.add_test(binary, name);
            }
        }
        self.affected.add_all_but(known);
    }
}

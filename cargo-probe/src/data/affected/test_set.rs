//! The tests that a change selects, and the same as a filter for nextest.

use std::collections::{BTreeMap, BTreeSet};

/// Linux refuses an argument of more than 128 KiB.
const MAX_FILTER_BYTES: usize = 100_000;
/// Of the reasons for one selection.
const MAX_REASONS: usize = 5;
const EVERYTHING: &str = "every test is selected";

#[derive(Default)]
pub struct Affected {
    /// By what was selected beyond the tests of the changed code, the reasons for it.
    reasons: BTreeMap<String, BTreeSet<String>>,
    /// The paths in the ignore list that the build reads.
    pub(super) ignored_in_vain: BTreeSet<String>,
    /// The paths that the ignore list could spare.
    pub(super) ignorable: BTreeSet<String>,
    pub includes_doc_tests: bool,
    is_everything: bool,
    whole_packages: BTreeSet<String>,
    whole_binaries: BTreeSet<String>,
    /// If the counts may lack whole binaries, those that they have.
    known_binaries: Option<BTreeSet<String>>,
    /// The selected tests whose names are known, by binary.
    pub tests: BTreeMap<String, BTreeSet<String>>,
}

impl Affected {
    /// The selection as a filter for `cargo nextest run -E`. Where it has widened, the filter
    /// takes in tests that are newer than the recorded runs too.
    pub fn nextest_filter(&self) -> String {
        let escaped =
            |name: &str| name.replace('\\', "\\\\").replace(')', "\\)").replace(',', "\\,");
        let binary_id = |binary: &String| format!("binary_id(={})", escaped(binary));
        let packages = self.whole_packages.iter().map(|it| format!("package(={})", escaped(it)));
        let binaries = self.whole_binaries.iter().filter(|it| !self.has_package_of(it));
        let whole = packages.chain(binaries.map(binary_id));
        let unknown = self.known_binaries.iter().map(|known| {
            format!("not ({})", known.iter().map(binary_id).collect::<Vec<_>>().join(" | "))
        });
        let parts = self.tests.iter().filter(|(binary, _)| !self.has_all_of(binary));
        let parts = parts.map(|(binary, names)| {
            let tests: Vec<String> =
                names.iter().map(|name| format!("test(={})", escaped(name))).collect();
            format!("(binary_id(={}) & ({}))", escaped(binary), tests.join(" | "))
        });
        match whole.chain(parts).chain(unknown).collect::<Vec<_>>().join(" | ") {
            _ if self.is_everything => "all()".to_owned(),
            none if none.is_empty() => "none()".to_owned(),
            filter => filter,
        }
    }

    /// Selects whole binaries if the filter would be too long for a command line.
    pub fn shorten_filter(&mut self) {
        if self.nextest_filter().len() > MAX_FILTER_BYTES {
            let binaries = self.tests.keys().cloned().collect();
            self.add_binaries(binaries, "a filter of so many names would not fit in a command");
        }
    }

    /// Why the selection is as wide as it is, and how to narrow it.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let matters = |what: &str| !self.is_everything || what == EVERYTHING;
        for (what, reasons) in self.reasons.iter().filter(|(what, _)| matters(what)) {
            notes.extend(reasons.iter().take(MAX_REASONS).map(|why| format!("{what}: {why}")));
            if reasons.len() > MAX_REASONS {
                notes.push(format!("{what} for {} more reasons", reasons.len() - MAX_REASONS));
            }
        }
        notes.extend(self.ignored_in_vain.iter().map(|path| {
            format!("{path} is in `affected-ignore`, but the build reads it, and that still counts")
        }));
        if !self.ignorable.is_empty() {
            let globs = self.ignorable.iter().take(MAX_REASONS).map(|path| globset::escape(path));
            notes.push(format!(
                "a file that no test reads as it runs can go into the root's Cargo.toml:\n\n    \
                 [workspace.metadata.probe]\n    affected-ignore = {}\n",
                toml_edit::Array::from_iter(globs)
            ));
        }
        notes
    }

    /// Whether the filter can take in tests that the list lacks.
    pub fn reaches_unknown_tests(&self) -> bool {
        self.is_everything
            || self.known_binaries.is_some()
            || !(self.whole_packages.is_empty() && self.whole_binaries.is_empty())
    }

    pub(super) fn has_all_of(&self, binary: &str) -> bool {
        self.is_everything || self.whole_binaries.contains(binary) || self.has_package_of(binary)
    }

    /// A binary's id starts with the name of its package.
    fn has_package_of(&self, binary: &str) -> bool {
        binary.split("::").next().is_some_and(|package| self.whole_packages.contains(package))
    }

    pub(super) fn explain(&mut self, what: &str, why: &str) {
        self.reasons.entry(what.to_owned()).or_default().insert(why.to_owned());
    }

    pub(super) fn add_test(&mut self, binary: &str, name: &str) {
        self.tests.entry(binary.to_owned()).or_default().insert(name.to_owned());
    }

    /// Selects every binary that is not among `known`.
    pub(super) fn add_all_but(&mut self, known: BTreeSet<String>) {
        let why = "the counts are from a filtered, failed or interrupted run";
        if known.is_empty() {
            return self.add_everything(why);
        }
        self.explain("every test without counts is selected", why);
        self.known_binaries = Some(known);
    }

    pub(super) fn add_binaries(&mut self, binaries: Vec<String>, why: &str) {
        if !binaries.is_empty() {
            self.explain(&format!("all of {} is selected", binaries.join(" and ")), why);
            self.whole_binaries.extend(binaries);
        }
    }

    pub(super) fn add_packages(&mut self, packages: Vec<String>, why: &str) {
        self.explain(&format!("the tests of {} are selected", packages.join(", ")), why);
        self.whole_packages.extend(packages);
        self.includes_doc_tests = true;
    }

    pub(super) fn add_everything(&mut self, why: &str) {
        self.explain(EVERYTHING, why);
        (self.is_everything, self.includes_doc_tests) = (true, true);
    }

    /// Forgets the binaries that are gone. nextest refuses a filter that names one.
    pub(super) fn retain_binaries(&mut self, exists: impl Fn(&str) -> bool) {
        self.whole_binaries.retain(|binary| exists(binary));
        self.tests.retain(|binary, _| exists(binary));
    }
}

#[cfg(test)]
mod tests {
    use super::Affected;

    fn filter(names: impl IntoIterator<Item = String>) -> String {
        let tests = [("app".to_owned(), names.into_iter().collect())].into();
        let mut affected = Affected { tests, ..Affected::default() };
        affected.shorten_filter();
        affected.nextest_filter()
    }

    #[test]
    fn a_name_cannot_end_its_matcher() {
        assert_eq!(filter([r"f(a,b\)".into()]), r"(binary_id(=app) & (test(=f(a\,b\\\))))");
    }

    #[test]
    fn a_filter_too_long_for_a_command_takes_whole_binaries() {
        assert_eq!(filter((0..9000).map(|n| format!("case_{n}"))), "binary_id(=app)");
    }
}

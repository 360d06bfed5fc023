//! The tests that a change selects, and the same as a filter for nextest.

use std::collections::{BTreeMap, BTreeSet};

/// Linux refuses an argument of more than 128 KiB.
const MAX_FILTER_BYTES: usize = 100_000;

#[derive(Default)]
pub struct Affected {
    /// Why the selection is wider than the tests of the changed functions.
    pub reasons: BTreeSet<String>,
    pub includes_doc_tests: bool,
    is_everything: bool,
    whole_binaries: BTreeSet<String>,
    /// If the counts may lack whole binaries, those that they have.
    known_binaries: Option<BTreeSet<String>>,
    /// The selected tests that the recorded runs know, by binary.
    pub tests: BTreeMap<String, BTreeSet<String>>,
}

impl Affected {
    /// The selection as a filter for `cargo nextest run -E`. Where it has widened, the filter
    /// takes in tests that are newer than the recorded runs too.
    pub fn nextest_filter(&self) -> String {
        let escaped =
            |name: &str| name.replace('\\', "\\\\").replace(')', "\\)").replace(',', "\\,");
        let binary_id = |binary: &String| format!("binary_id(={})", escaped(binary));
        let whole = self.whole_binaries.iter().map(binary_id);
        let unknown = self.known_binaries.iter().map(|known| {
            format!("not ({})", known.iter().map(binary_id).collect::<Vec<_>>().join(" | "))
        });
        let parts = self.tests.iter().filter(|(binary, _)| !self.whole_binaries.contains(*binary));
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
            self.widen(Some(binaries), "a filter of so many names would not fit in a command");
        }
    }

    pub(super) fn has_all_of(&self, binary: &str) -> bool {
        self.is_everything || self.whole_binaries.contains(binary)
    }

    /// Selects every binary that is not among `known`.
    pub(super) fn widen_beyond(&mut self, known: BTreeSet<String>) {
        let why = "the counts are from a filtered, failed or interrupted run";
        if known.is_empty() {
            return self.widen(None, why);
        }
        self.reasons.insert(format!("every test without counts is selected: {why}"));
        self.known_binaries = Some(known);
    }

    /// Selects whole binaries, or every test if they are not known.
    pub(super) fn widen(&mut self, binaries: Option<Vec<String>>, why: &str) {
        let Some(binaries) = binaries else {
            self.reasons.insert(format!("every test is selected: {why}"));
            (self.is_everything, self.includes_doc_tests) = (true, true);
            return;
        };
        self.reasons.insert(format!("all of {} is selected: {why}", binaries.join(" and ")));
        self.whole_binaries.extend(binaries);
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

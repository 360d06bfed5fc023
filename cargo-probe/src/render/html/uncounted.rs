//! What is in no total: files without counts, code that is not measured, and what `cfg` left out.

use super::{by_turns, page_name};
use crate::report::{Report, Unchanged};
use probe_core::Unmeasured;
use probe_tools::coverage::FileCoverage;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Uncounted<'a> {
    pub files: &'a [Unchanged],
    pub unmeasured: Vec<Reason>,
    pub left_out: Vec<Item>,
}

/// The code that is not measured for one reason.
#[derive(Serialize)]
pub struct Reason {
    /// Prose and code by turns.
    words: Vec<String>,
    pub items: Vec<Item>,
}

#[derive(Serialize)]
pub struct Item {
    pub name: &'static str,
    pub path: &'static str,
    pub line: u32,
    /// A file that a `cfg` left out has none.
    pub page: Option<String>,
}

impl<'a> Uncounted<'a> {
    pub fn in_report(report: &'a Report) -> Self {
        let code = Self::new(report, report.coverage.unmeasured(), report.left_out.iter());
        Self { files: &report.unchanged, ..code }
    }

    pub fn in_file(report: &Report, file: &FileCoverage, left_out: &[&Unmeasured]) -> Self {
        Self::new(report, file.unmeasured.iter(), left_out.iter().copied())
    }

    fn new<'b>(
        report: &Report,
        unmeasured: impl Iterator<Item = &'b Unmeasured>,
        left_out: impl Iterator<Item = &'b Unmeasured>,
    ) -> Self {
        let item = |code: &Unmeasured| {
            let path = code.section.file();
            let file = report.coverage.files().binary_search_by_key(&path, |file| file.path);
            let page = file.is_ok().then(|| page_name(path));
            Item { name: code.function, path, line: code.section.line(), page }
        };
        let mut by_reason = BTreeMap::<_, Vec<Item>>::new();
        unmeasured.for_each(|code| by_reason.entry(code.reason).or_default().push(item(code)));
        let reasons = by_reason
            .into_iter()
            .map(|(reason, items)| Reason { words: by_turns(&reason.to_string()), items });
        Self { files: &[], unmeasured: reasons.collect(), left_out: left_out.map(item).collect() }
    }
}

/// What a `cfg` left out, by file.
pub struct LeftOut<'a>(BTreeMap<&'static str, Vec<&'a Unmeasured>>);

impl<'a> LeftOut<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for code in &report.left_out {
            by_file.entry(code.section.file()).or_default().push(code);
        }
        Self(by_file)
    }

    pub fn in_file(&self, path: &str) -> &[&'a Unmeasured] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }
}

//! The file of `profile --save`. It goes by names, so that it outlasts edits.

use crate::cli::Reach;
use crate::{files, status};
use anyhow::{Context, Result, ensure};
use probe_agent::protocol::Selection;
use probe_tools::Profile;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Saved {
    profile_format: u32,
    /// The program succeeded, and every process left its results.
    pub is_whole: bool,
    pub filter: Selection,
    pub reach: Reach,
    pub functions: BTreeMap<String, Row>,
}

/// The sums of all functions and spans with one name.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Row {
    pub calls: u64,
    /// `None` unless every call was timed.
    pub self_nanos: Option<u64>,
}

impl Saved {
    pub fn new(profile: &Profile, filter: Selection, reach: Reach, is_whole: bool) -> Self {
        let mut functions = BTreeMap::new();
        for function in profile.functions() {
            let empty = Row { calls: 0, self_nanos: Some(0) };
            let row = functions.entry(function.name().to_owned()).or_insert(empty);
            let time = function.self_time().filter(|_| function.skipped_calls() == 0);
            row.calls += function.calls();
            row.self_nanos = row.self_nanos.zip(time).map(|(sum, it)| sum + it.as_nanos() as u64);
        }
        Self { profile_format: FORMAT, is_whole, filter, reach, functions }
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            profile_format: u32,
        }
        let (text, name) = (files::read(path)?, path.display());
        let json = text.trim_start_matches('\u{feff}');
        let Head { profile_format } = serde_json::from_str(json)
            .with_context(|| format!("{name} is not a whole file from `profile --save`"))?;
        ensure!(
            profile_format == FORMAT,
            "{name} has format {profile_format}, so it needs a newer `cargo probe`"
        );
        serde_json::from_str(json).with_context(|| format!("{name} is damaged"))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::replace(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())?;
        status::step("Saved", path.display());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = r#"{"profile_format": 1, "is_whole": true,
        "filter": {"functions": ["a"], "files": [], "lines": [{"start": 1, "end": 2}], "ids": [],
            "tags": ["Function"], "labels": [], "excluded_functions": [], "excluded_files": []},
        "reach": {"dep_coverage": ["b"], "stable_only": false},
        "functions": {"a": {"calls": 3, "self_nanos": null}}}"#;

    #[test]
    fn format_1_opens_even_after_an_editor_has_saved_it_and_a_later_one_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |text: String| {
            std::fs::write(&file, text).unwrap();
            Saved::read(file.path()).map_err(|error| error.to_string())
        };
        let saved = read(format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).unwrap();
        assert_eq!((saved.functions["a"].calls, saved.filter.lines), (3, vec![1..=2]));
        let later = read(FORMAT_1.replacen('1', "2", 1)).err().unwrap();
        assert!(later.ends_with("has format 2, so it needs a newer `cargo probe`"), "{later}");
        assert!(read(FORMAT_1[..50].into()).err().unwrap().contains("is not a whole file"));
    }
}

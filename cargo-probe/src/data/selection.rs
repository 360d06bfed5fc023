//! The flags that narrow a report to some files and probes.

use super::unseen::Texts;
use crate::filter_flags::FilterFlags;
use crate::git::Changes;
use crate::report::Report;
use crate::source::Inventory;
use anyhow::{Result, bail};
use globset::Glob;
use regex::Regex;
use std::collections::BTreeMap;
use std::path::Path;

/// What a report covers.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "What is reported")]
pub struct Selection {
    /// Leave out the files whose path matches, from the workspace's root or in full
    #[arg(long, value_name = "PATTERN")]
    ignore_filename_regex: Vec<Regex>,

    /// Leave out this package's files; its tests still run
    #[arg(long, value_name = "SPEC")]
    exclude_from_report: Vec<Glob>,

    /// Report and gate only the lines changed since this git revision, uncommitted work included
    #[arg(long, value_name = "REV")]
    diff: Option<String>,

    #[command(flatten)]
    pub(super) probes: FilterFlags,
}

impl Selection {
    /// Fails now for what would otherwise fail only after the tests have run.
    pub fn check(&self, root: &Path) -> Result<()> {
        self.diff.iter().try_for_each(|revision| Changes::since(root, revision).map(drop))
    }

    pub(super) fn is_diff(&self) -> bool {
        self.diff.is_some()
    }

    pub(super) fn narrow_to_changes(
        &self,
        report: &mut Report,
        sources: &BTreeMap<String, String>,
        texts: &Texts,
    ) -> Result<()> {
        self.diff
            .iter()
            .try_for_each(|revision| super::diff::narrow(report, sources, texts, revision))
    }

    /// The paths of the files in `inventory` that are wanted.
    pub(super) fn files<'a>(&self, root: &Path, inventory: &'a Inventory) -> Result<Vec<&'a str>> {
        let mut is_excluded = vec![false; inventory.crates.len()];
        for spec in &self.exclude_from_report {
            let matcher = spec.compile_matcher();
            let matching = inventory
                .crates
                .iter()
                .enumerate()
                .filter(|(_, own)| matcher.is_match(&own.package));
            if matching.map(|(index, _)| is_excluded[index] = true).count() == 0 {
                bail!("--exclude-from-report: no package of the workspace is named `{spec}`");
            }
        }
        let is_ignored = |path: &str| {
            let full = root.join(path);
            let mut patterns = self.ignore_filename_regex.iter();
            patterns
                .any(|pattern| pattern.is_match(path) || pattern.is_match(&full.to_string_lossy()))
        };
        let wanted = inventory.files.iter().filter(|(path, file)| {
            !is_ignored(path) && file.crates.iter().any(|&index| !is_excluded[index])
        });
        Ok(wanted.map(|(path, _)| &path[..]).collect())
    }
}

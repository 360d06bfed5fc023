//! The flags that narrow a report to some files and probes.

use super::unseen::Texts;
use crate::filter_flags::FilterFlags;
use crate::git::Changes;
use crate::report::Report;
use crate::source::Inventory;
use anyhow::{Result, bail};
use globset::{Glob, GlobMatcher};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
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
    exclude_from_report: Vec<String>,

    /// Report and gate only the lines changed since this git revision, uncommitted work included
    #[arg(long, value_name = "REV")]
    pub(super) diff: Option<String>,

    #[command(flatten)]
    pub(super) probes: FilterFlags,

    /// The values of Cargo's `--exclude`, which need not match any package.
    #[arg(skip)]
    excluded: Vec<String>,

    /// The values of `report -p`.
    #[arg(skip)]
    only: Vec<String>,

    /// For `mutants`, the only files that are wanted.
    #[arg(skip)]
    pub(super) mutated: Option<BTreeSet<String>>,
}

impl Selection {
    pub fn exclude<'a>(&mut self, specs: impl Iterator<Item = &'a OsStr>) {
        self.excluded = specs.map(|spec| spec.to_string_lossy().into_owned()).collect();
    }

    pub fn keep_only<'a>(&mut self, specs: impl Iterator<Item = &'a OsStr>) {
        self.only = specs.map(|spec| spec.to_string_lossy().into_owned()).collect();
    }

    /// Fails now for what would otherwise fail only after the tests have run.
    pub fn check(&self, root: &Path) -> Result<()> {
        self.exclude_from_report.iter().try_for_each(|spec| names_in(spec).map(drop))?;
        self.diff.iter().try_for_each(|revision| Changes::since(root, revision).map(drop))
    }

    /// Whether filter flags choose a part of all the code.
    pub fn is_only_filtered(&self) -> bool {
        !self.probes.is_empty() && self.diff.is_none()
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
        let mut is_excluded = vec![!self.only.is_empty(); inventory.crates.len()];
        let choices = [
            (&self.only, false, Some("--package")),
            (&self.exclude_from_report, true, Some("--exclude-from-report")),
            (&self.excluded, true, None),
        ];
        for (specs, excludes, strict_flag) in choices {
            for spec in specs {
                let names = names_in(spec)?;
                let crates = inventory.crates.iter().zip(&mut is_excluded);
                let matching = crates.filter(|(own, _)| names.is_match(&own.package));
                if let (0, Some(flag)) = (matching.map(|it| *it.1 = excludes).count(), strict_flag)
                {
                    bail!("{flag}: no package of the workspace is named `{spec}`");
                }
            }
        }
        let is_ignored = |path: &str| {
            let full = root.join(path);
            let mut patterns = self.ignore_filename_regex.iter();
            patterns
                .any(|pattern| pattern.is_match(path) || pattern.is_match(&full.to_string_lossy()))
        };
        let wanted = inventory.files.iter().filter(|(path, file)| {
            self.mutated.as_ref().is_none_or(|mutated| mutated.contains(*path))
                && !is_ignored(path)
                && file.crates.iter().any(|&index| !is_excluded[index])
        });
        Ok(wanted.map(|(path, _)| &path[..]).collect())
    }
}

/// Matches the names that `spec` means. It is a glob, or one of Cargo's package IDs: `NAME@VERSION`,
/// `URL#NAME@VERSION`, or a URL that ends in the name. A workspace has one version of each name.
fn names_in(spec: &str) -> Result<GlobMatcher> {
    let (url, fragment) = spec.split_once('#').unwrap_or((spec, ""));
    let has_name = fragment.starts_with(|first: char| !first.is_ascii_digit());
    let last = if has_name { fragment } else { url.rsplit('/').next().unwrap_or(url) };
    Ok(Glob::new(last.split(['@', ':']).next().unwrap_or(last))?.compile_matcher())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_package_may_be_spelled_in_any_of_cargos_ways() {
        let urls = ["path+file:///ws/app#0.1.0", "file:///ws/folder#app@0.1.0", "file:///ws/app"];
        for spec in ["app", "a?p", "app@0.1", "app:0.1.0"].into_iter().chain(urls) {
            let names = super::names_in(spec).unwrap();
            assert!(names.is_match("app") && !names.is_match("apps"), "{spec}");
        }
    }
}

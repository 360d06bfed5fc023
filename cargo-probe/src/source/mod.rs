//! Reads the user's source: which files there are, where the attribute goes, and what is left out.

use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// One crate of the workspace, from `cargo metadata`.
#[derive(Clone, Debug)]
pub struct Target {
    pub package: String,
    /// The crate's name, with underscores.
    pub name: String,
    /// The absolute path of its root file.
    pub root_file: PathBuf,
    /// The path by which this crate's attributes reach probe-core, such as `::probe_core`.
    pub runtime: String,
    /// A test, benchmark or example.
    pub is_test_code: bool,
    /// Whether the command line selects its package. Only then is it missed if nothing links it.
    pub is_selected: bool,
    /// Why it must be built without probes, if it must.
    pub unchanged_because: Option<String>,
}

/// What the user wants measured.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Matches the files to leave out, by their path from the workspace's root.
    pub excluded_files: globset::GlobSet,
    pub include_tests: bool,
}

/// The workspace's source files as one run sees them.
#[derive(Debug, Default)]
pub struct Survey {
    /// The text with attributes of each file that gets any, by its path from the workspace's root.
    pub spliced: BTreeMap<PathBuf, String>,
}

pub fn survey(_root: &Path, _targets: &[Target], _wanted: &Wanted) -> Result<Survey> {
    anyhow::bail!("not written yet")
}

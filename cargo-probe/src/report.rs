//! The one data model from which every format is rendered.

use probe_tools::CoverageReport;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Paths in a report are relative to `root`, with forward slashes.
#[derive(Debug, Default)]
pub struct Report {
    /// The root of the user's workspace.
    pub root: PathBuf,
    pub coverage: CoverageReport,
    /// The text of each file in `coverage`, as it was measured.
    pub sources: BTreeMap<String, String>,
    /// Files that no program linked. They show as not run. Only their source is known, so code
    /// under a `cfg` is left out of them.
    pub unlinked: BTreeSet<String>,
    /// Files that were built without probes, and are in no total.
    pub unchanged: Vec<Unchanged>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unchanged {
    pub path: String,
    pub reason: String,
}

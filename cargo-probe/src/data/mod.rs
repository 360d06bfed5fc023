//! Stores the counts of runs, and turns them into a report.

use crate::report::Report;
use crate::source::Survey;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The variable that tells probe-core, when it is compiled, where to record.
pub const RECORD_VARIABLE: &str = "PROBE_RECORD_DIR";

/// Which files a report covers.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store in `folder`, which need not exist yet.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The value for [`RECORD_VARIABLE`].
    pub fn recordings(&self) -> PathBuf {
        self.folder.join("recordings")
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        anyhow::bail!("not written yet")
    }

    /// Call before Cargo runs anything.
    pub fn begin_run(&self, _survey: &Survey) -> Result<()> {
        anyhow::bail!("not written yet")
    }

    /// Call after Cargo has ended, whatever its status.
    pub fn finish_run(&self) -> Result<()> {
        anyhow::bail!("not written yet")
    }

    /// The sum of the stored runs.
    pub fn report(&self, _root: &Path, _selection: &Selection) -> Result<Report> {
        anyhow::bail!("not written yet")
    }
}

/// Prints for `cargo probe list` each probe, and what is not measured and why.
pub fn list(_root: &Path, _survey: &Survey, _selection: &Selection) -> Result<String> {
    anyhow::bail!("not written yet")
}

//! Stores the counts of runs, and turns them into a report.
//!
//! While Cargo runs, each process keeps its counters in a file under `recordings/`. Afterwards they
//! are packed into one run file under `runs/`, which is all that a report reads.

mod affected;
mod attribution;
mod baseline;
mod compiled;
mod diff;
mod dumps;
mod format_1;
mod list;
mod merge;
pub mod mutants;
mod parcel;
mod placing;
mod process;
mod recordings;
mod reporting;
mod run;
mod run_file;
mod runners;
mod selection;
mod store;
mod templates;
mod unit;
mod unseen;

pub use affected::{Affected, Checkout};
pub use attribution::who;
pub use list::list;
pub use parcel::Parcel;
pub use recordings::Recordings;
pub use selection::Selection;
pub use store::{SHELL_FILE, Store};
pub use unseen::read_ahead;

use crate::git::Changes;
use crate::report::Report;
use crate::source::{Inventory, Survey};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use merge::Sum;
use std::fs;
use std::path::{Path, PathBuf};

/// The counts of one or more runs.
#[derive(Default)]
pub struct Data(Sum);

impl Data {
    /// That of a run in which nothing was built.
    pub fn without_counts(inventory: Inventory) -> Result<Self> {
        let mut sum = Sum::default();
        sum.add(run::Run::new(inventory), "the survey".as_ref())?;
        Ok(Self(sum))
    }

    /// Adds the dumps in `file`. Those of firmware need its `program`.
    pub fn add_dumps(
        &mut self,
        workspace: &Workspace,
        file: &Path,
        program: Option<&Path>,
    ) -> Result<()> {
        self.0.add(dumps::run_of(workspace, file, program)?, file)
    }

    pub fn report(&self, root: &Path, selection: &Selection) -> Result<Report> {
        reporting::report(&self.0, root, selection)
    }

    /// Like [`list`], with what only a build can tell, if these counts are from the same source.
    pub fn list(&self, root: &Path, survey: &Survey, selection: &Selection) -> Result<String> {
        let built = reporting::Found::gather(&self.0, root, selection).ok();
        list::with_build(root, survey, selection, built.map(|found| (&self.0.run, found)))
    }

    /// Writes everything as one file, which [`Store::load`] takes as a shard.
    pub fn save(&self, path: &Path) -> Result<()> {
        run_file::write(path, &self.0.run)
    }

    /// The tests that the changes since `revision` can affect.
    pub fn affected(&self, checkout: &Checkout, revision: &str) -> Result<Affected> {
        affected::find(&self.0.run, checkout, &Changes::since(&checkout.root, revision)?)
    }
}

/// The files in `folder` that have `extension`, sorted.
fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.with_context(|| format!("cannot list {}", folder.display()))?;
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    Ok(files)
}

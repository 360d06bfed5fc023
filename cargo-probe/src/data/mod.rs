//! Stores the counts of runs, and turns them into a report.
//!
//! While Cargo runs, each process keeps its counters in a file under `recordings/`. Afterwards they
//! are packed into one run file under `runs/`, which is all that a report reads.

mod affected;
mod attribution;
mod diff;
mod list;
mod measure;
mod merge;
mod placing;
mod recordings;
mod run;
mod run_file;
mod runners;
mod selected;
mod selection;

pub use affected::Checkout;
pub use attribution::who;
pub use list::list;
pub use selected::Affected;
pub use selection::Selection;

use crate::files::{create_folder, remove};
use crate::git::Changes;
use crate::report::Report;
use crate::source::Survey;
use anyhow::{Context, Result, ensure};
use merge::Sum;
use run::Run;
use std::fs;
use std::path::{Path, PathBuf};

/// The variable that tells probe-core, when it is compiled, where to record.
pub const RECORD_VARIABLE: &str = "PROBE_RECORD_DIR";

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

    fn runs(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// The run that has begun, still without counts.
    fn pending(&self) -> PathBuf {
        self.folder.join("pending.probe")
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        remove(&self.pending())?;
        remove(&self.recordings())?;
        remove(&self.runs())
    }

    /// Call before Cargo runs anything.
    pub fn begin_run(&self, survey: &Survey) -> Result<()> {
        self.finish_run()?;
        remove(&self.recordings())?;
        for folder in [self.recordings(), self.runs()] {
            create_folder(&folder)?;
        }
        run_file::write(&self.pending(), &Run::new(survey.inventory.clone()))
    }

    /// Call after Cargo has ended, whatever its status. If this process is killed first, the next
    /// command does it.
    pub fn finish_run(&self) -> Result<()> {
        if !self.pending().exists() {
            return Ok(());
        }
        let mut run = run_file::read(&self.pending())?;
        if self.recordings().exists() {
            recordings::add_to(&mut run, &self.recordings())?;
        }
        // The name was fixed when the run began, so packing it twice does not count it twice.
        let name = format!("{:016x}.probe", run.ids.first().unwrap_or(&0));
        run_file::write(&self.runs().join(name), &run)?;
        remove(&self.pending())?;
        // The folder stays, for a process that outlives its test.
        remove(&self.recordings())?;
        create_folder(&self.recordings())
    }

    /// Call instead of [`Self::finish_run`] if Cargo ran nothing, as when the build failed.
    pub fn abandon_run(&self) -> Result<()> {
        remove(&self.pending())
    }

    /// The sum of the saved files in `shards`, or without any, of the stored runs.
    pub fn load(&self, shards: &[PathBuf]) -> Result<Data> {
        let mut files = Vec::new();
        for shard in shards {
            let found =
                if shard.is_dir() { files_in(shard, "probe")? } else { vec![shard.clone()] };
            ensure!(!found.is_empty(), "there is no .probe file in {}", shard.display());
            files.extend(found);
        }
        if shards.is_empty() {
            self.finish_run()?;
            files =
                if self.runs().exists() { files_in(&self.runs(), "probe")? } else { Vec::new() };
            ensure!(
                !files.is_empty(),
                "there are no counts in {}: run `cargo probe test` first",
                self.folder.display()
            );
        }
        let mut sum = Sum::default();
        files.iter().try_for_each(|file| sum.add(run_file::read(file)?, file))?;
        Ok(Data(sum))
    }
}

/// The counts of one or more runs.
pub struct Data(Sum);

impl Data {
    pub fn report(&self, root: &Path, selection: &Selection) -> Result<Report> {
        measure::report(&self.0, root, selection)
    }

    /// Writes everything as one file, which [`Store::load`] takes as a shard.
    pub fn save(&self, path: &Path) -> Result<()> {
        run_file::write(path, &self.0.run)
    }

    /// The tests that the changes since `revision` can affect.
    pub fn affected(&self, checkout: &Checkout, revision: &str) -> Result<Affected> {
        affected::find(&self.0.run, checkout, &Changes::since(checkout.root, revision)?)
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

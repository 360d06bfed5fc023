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
mod unit;

pub use affected::Checkout;
pub use attribution::who;
pub use list::list;
pub use selected::Affected;
pub use selection::Selection;

use crate::files::{create_folder, discard, remove};
use crate::git::Changes;
use crate::mirror::Mirror;
use crate::report::Report;
use crate::source::{Survey, display_path};
use crate::status;
use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use merge::Sum;
use probe_core::__private::recording::RUN_VARIABLE;
use run::Run;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The variable that tells probe-core, when it is compiled, where to record.
pub const RECORD_VARIABLE: &str = "PROBE_RECORD_DIR";

pub struct Store {
    folder: PathBuf,
    root: PathBuf,
    mirror: Mirror,
}

impl Store {
    pub fn of(workspace: &Workspace) -> Self {
        Self::new(&workspace.folder, &workspace.root)
    }

    /// The store of the workspace at `root`. It lies beside the mirror in `folder`, which need not
    /// exist yet.
    pub fn new(folder: &Path, root: &Path) -> Self {
        Self { folder: folder.join("data"), root: root.to_owned(), mirror: Mirror::inside(folder) }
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

    /// The path in reports of a file that the compiler named.
    fn path_in_reports(&self, spelled: &str) -> String {
        let in_mirror = self.mirror.users_path(&self.root, spelled);
        in_mirror.unwrap_or_else(|| display_path(&self.root, &self.root.join(spelled)))
    }

    /// Tells the processes that `command` starts which run they belong to. The folder is part of
    /// the name, because one `cargo probe` may run inside another.
    fn name_run(&self, command: &mut Command, name: &str) {
        command.env(&*RUN_VARIABLE.to_string_lossy(), self.recordings().join(name));
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        if self.folder.is_symlink() {
            remove(&self.pending())?;
            return [self.recordings(), self.runs()].iter().try_for_each(|part| discard(part));
        }
        // All go at once, so that an interruption leaves no part that would pass for the whole.
        discard(&self.folder)
    }

    /// Call before `cargo` runs anything.
    pub fn begin_run(&self, survey: &Survey, cargo: &mut Command) -> Result<()> {
        self.recover()?;
        let run = Run::new(survey.inventory.clone());
        recordings::prepare(&self.recordings(), &run)?;
        create_folder(&self.runs())?;
        self.name_run(cargo, &run.name());
        run_file::write(&self.pending(), &run)
    }

    /// Call after Cargo has ended, whatever its status.
    pub fn finish_run(&self, is_whole_suite: bool) -> Result<()> {
        let mut run = Run { is_whole_suite, ..run_file::read(&self.pending())? };
        recordings::add_to(&mut run, self)?;
        run_file::write(&self.file_of(&run), &run)?;
        remove(&self.pending())?;
        discard(&self.recordings())?;
        // A process that outlives the run needs a place for the counters of its forks.
        create_folder(&self.recordings())
    }

    /// The name is fixed when a run begins, so packing it twice does not count it twice.
    fn file_of(&self, run: &Run) -> PathBuf {
        self.runs().join(run.name()).with_extension("probe")
    }

    /// Finishes a run whose `cargo probe` was killed.
    fn recover(&self) -> Result<()> {
        if !self.pending().exists() {
            return Ok(());
        }
        let run = run_file::read(&self.pending())?;
        if self.file_of(&run).exists() || recordings::are_absent(&self.recordings(), &run) {
            return self.abandon_run();
        }
        status::warning("the last run was interrupted, and has only the counts up to then");
        self.finish_run(false)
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
            self.recover()?;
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

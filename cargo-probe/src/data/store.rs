//! The folder of the stored runs, and the life of a run from its start to its file.
//!
//! Between the runs of `cargo probe`, the recordings belong to the *shell* if `show-env` has opened
//! one. Its run has no end: each report reads what has been recorded so far.

use super::merge::Sum;
use super::recordings::Recordings;
use super::run::Run;
use super::{Data, files_in, run_file};
use crate::files::{create_folder, discard, remove};
use crate::source::Inventory;
use crate::status;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use probe_core::__private::recording::{COMMON_SEAL, RUN_VARIABLE};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The file, in our folder, of the shell's run without its counts.
pub const SHELL_FILE: &str = "shell.probe";
const SHELL_SEAL: &str = "shell";

pub struct Store {
    folder: PathBuf,
    root: PathBuf,
}

impl Store {
    pub fn of(workspace: &Workspace) -> Self {
        Self::new(&workspace.folder, &workspace.root)
    }

    /// The baseline of `cargo probe mutants`, whose functions have other slots than for coverage.
    pub fn of_mutants(workspace: &Workspace) -> Self {
        Self::new(&workspace.mutants(), &workspace.root)
    }

    /// The store of the workspace at `root`. It lies in `folder`, which need not exist yet.
    pub fn new(folder: &Path, root: &Path) -> Self {
        Self { folder: folder.join("data"), root: root.to_owned() }
    }

    /// Where processes record.
    pub fn recordings(&self) -> PathBuf {
        self.folder.join("recordings")
    }

    /// Whether a WebAssembly module of the run that has begun has left its counts, or tried to.
    pub fn has_dumps(&self) -> bool {
        super::dumps::files_in(&self.recordings()).is_ok_and(|files| !files.is_empty())
    }

    /// A file that is written anew whenever recording starts afresh.
    pub fn renewed_for_each_run(&self) -> PathBuf {
        self.recordings().join(COMMON_SEAL)
    }

    /// The folder is part of a run's name, because one `cargo probe` may run inside another.
    fn recordings_of(&self, name: &str) -> Recordings {
        Recordings { folder: self.recordings(), seal: self.recordings().join(name) }
    }

    fn runs(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// The run that has begun, still without counts.
    fn pending(&self) -> PathBuf {
        self.folder.join("pending.probe")
    }

    /// It outlasts [`Self::clear`], as the variables in the user's shell do.
    fn shell(&self) -> PathBuf {
        self.folder.with_file_name(SHELL_FILE)
    }

    /// Forgets every run.
    pub fn clear(&self) -> Result<()> {
        if self.folder.is_symlink() {
            remove(&self.pending())?;
            [self.recordings(), self.runs()].iter().try_for_each(|part| discard(part))?;
        } else {
            // All go at once, so that an interruption leaves no part that would pass for the whole.
            discard(&self.folder)?;
        }
        self.restart_shell()
    }

    /// Call before `cargo` runs anything.
    pub fn begin_run(&self, inventory: Inventory, cargo: &mut Command) -> Result<()> {
        cargo.env(run_variable(), self.begin(inventory)?);
        Ok(())
    }

    /// Like [`Self::begin_run`], and returns the seal that the run's processes must be given.
    pub fn begin(&self, inventory: Inventory) -> Result<PathBuf> {
        self.recover()?;
        if let Some(run) = self.run_of_shell()? {
            run_file::write(&self.file_of(&run), &run)?;
        }
        let run = Run::new(inventory);
        let recordings = self.recordings_of(&run.name());
        recordings.prepare()?;
        create_folder(&self.runs())?;
        run_file::write(&self.pending(), &run).map(|()| recordings.seal)
    }

    /// Call after Cargo has ended, whatever its status, with a newer `inventory` if there is one.
    /// Returns the packages that the run knows.
    pub fn finish_run(
        &self,
        inventory: Option<Inventory>,
        is_whole_suite: bool,
    ) -> Result<BTreeSet<String>> {
        let begun = run_file::read(&self.pending())?;
        let mut run =
            Run { is_whole_suite, inventory: inventory.unwrap_or(begun.inventory), ..begun };
        self.recordings_of(&run.name()).add_to(&mut run, &self.root)?;
        run_file::write(&self.file_of(&run), &run)?;
        self.abandon_run()?;
        Ok(run.inventory.crates.into_iter().map(|own| own.package).collect())
    }

    /// Call instead of [`Self::finish_run`] if Cargo ran nothing, as when the build failed.
    pub fn abandon_run(&self) -> Result<()> {
        remove(&self.pending())?;
        discard(&self.recordings())?;
        // A process that outlives the run needs a place for the counters of its forks.
        create_folder(&self.recordings())?;
        self.restart_shell()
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
        if self.file_of(&run).exists() || self.recordings_of(&run.name()).are_absent() {
            return self.abandon_run();
        }
        status::warning("the last run was interrupted, and has only the counts up to then");
        self.finish_run(None, false).map(drop)
    }

    /// Lets processes record between runs, or gives a shell that is open a newer `inventory`.
    /// Returns the variable that those processes must have.
    pub fn open_shell(&self, inventory: Inventory) -> Result<(&'static str, PathBuf)> {
        self.recover()?;
        let recordings = self.recordings_of(SHELL_SEAL);
        let mut run = Run::new(inventory);
        match self.shell_as_begun()? {
            Some(begun) => run.ids = begun.ids,
            None => recordings.prepare()?,
        }
        run_file::write(&self.shell(), &run)?;
        Ok((run_variable(), recordings.seal))
    }

    /// The survey with which the shell was opened, if one is open.
    pub fn shell_inventory(&self) -> Result<Option<Inventory>> {
        Ok(self.shell_as_begun()?.map(|run| run.inventory))
    }

    /// Whether this very process has the shell's variables.
    pub fn is_in_shell(&self) -> bool {
        std::env::var_os(run_variable()).is_some_and(|it| it == self.recordings_of(SHELL_SEAL).seal)
    }

    fn shell_as_begun(&self) -> Result<Option<Run>> {
        self.shell().exists().then(|| run_file::read(&self.shell())).transpose()
    }

    fn restart_shell(&self) -> Result<()> {
        let Some(begun) = self.shell_as_begun()? else { return Ok(()) };
        self.recordings_of(SHELL_SEAL).prepare()?;
        run_file::write(&self.shell(), &Run::new(begun.inventory))
    }

    /// What has been recorded in the shell, if anything has.
    fn run_of_shell(&self) -> Result<Option<Run>> {
        let recordings = self.recordings_of(SHELL_SEAL);
        let Some(mut run) = self.shell_as_begun()? else { return Ok(None) };
        // A command that was killed may have stored it already, or taken the folder for its run.
        if self.file_of(&run).exists() || !recordings.seal.exists() {
            return self.restart_shell().map(|()| None);
        }
        if recordings.are_absent() {
            return Ok(None);
        }
        recordings.add_to(&mut run, &self.root)?;
        Ok(Some(run).filter(|run| run.is_incomplete || !run.units.is_empty()))
    }

    /// The sum of the runs that have ended, if there are any. It needs no lock.
    pub fn finished_runs(&self) -> Option<Data> {
        self.load(&[self.runs()]).ok()
    }

    /// The sum of the saved files in `shards`, or without any, of the stored runs.
    pub fn load(&self, shards: &[PathBuf]) -> Result<Data> {
        let (mut files, mut sum) = (Vec::new(), Sum::default());
        for shard in shards {
            let found =
                if shard.is_dir() { files_in(shard, "probe")? } else { vec![shard.clone()] };
            ensure!(!found.is_empty(), "there is no .probe file in {}", shard.display());
            files.extend(found);
        }
        if shards.is_empty() {
            self.recover()?;
            let of_shell = self.run_of_shell()?;
            files =
                if self.runs().exists() { files_in(&self.runs(), "probe")? } else { Vec::new() };
            ensure!(
                !files.is_empty() || of_shell.is_some(),
                "there are no counts in {}: run `cargo probe test` first",
                self.folder.display()
            );
            of_shell.map_or(Ok(()), |run| sum.add(run, &self.recordings()))?;
        }
        files.iter().try_for_each(|file| sum.add(run_file::read(file)?, file))?;
        Ok(Data(sum))
    }
}

fn run_variable() -> &'static str {
    RUN_VARIABLE.to_str().expect("it is ASCII")
}

//! The folder in which the agents find a request and leave their answers.

use crate::files;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use probe_agent::protocol::{Message, Process, REQUEST, RESULTS, Request, Results, STARTED};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a process may take to begin writing after a signal that has already ended Cargo.
const GRACE: Duration = Duration::from_secs(2);

pub struct Exchange {
    folder: PathBuf,
}

/// What one process left. It can be read until the next request.
pub struct Answer {
    pub process: Process,
    results: PathBuf,
}

impl Answer {
    /// `None` if the process has not written them.
    pub fn results(&self) -> Result<Option<Results>> {
        load(&self.results)
    }
}

impl Exchange {
    /// Removes the request that an interrupted run has left.
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let folder = workspace.exchange();
        files::discard(&folder)?;
        Ok(Self { folder })
    }

    /// The answers of the processes that `run` starts, in the order in which they started.
    pub fn ask<T>(
        &self,
        request: &Request,
        run: impl FnOnce() -> Result<T>,
        was_stopped: impl FnOnce(&T) -> bool,
    ) -> Result<(T, Vec<Answer>)> {
        files::discard(&self.folder)?;
        files::create_folder(&self.folder)?;
        let file = self.folder.join(REQUEST);
        request.save(&file).with_context(|| format!("cannot write {}", file.display()))?;
        let outcome = run();
        files::remove(&file)?;

        let entries = self.folder.read_dir();
        let entries = entries.with_context(|| format!("cannot list {}", self.folder.display()))?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == STARTED));
        paths.sort();
        let grace = if outcome.as_ref().is_ok_and(was_stopped) { GRACE } else { Duration::ZERO };
        let deadline = Instant::now() + grace;
        paths.iter().for_each(|path| await_results(path, deadline));
        let mut answers = Vec::new();
        for path in paths {
            let results = path.with_extension(RESULTS);
            answers.extend(load(&path)?.map(|process| Answer { process, results }));
        }
        Ok((outcome?, answers))
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next run, which reports a failure.
        let _ = files::discard(&self.folder);
    }
}

/// `cargo test` and other parents die of Ctrl-C at once, while their children are still writing.
fn await_results(started: &Path, deadline: Instant) {
    let is_writing = || {
        let lock = File::open(started).map(|file| fs4::FileExt::try_lock(&file));
        matches!(lock, Ok(Err(fs4::TryLockError::WouldBlock)))
    };
    while !started.with_extension(RESULTS).exists() && (Instant::now() < deadline || is_writing()) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn load<T: Message>(path: &Path) -> Result<Option<T>> {
    T::load(path).with_context(|| format!("cannot read {}", path.display()))
}

//! The folder in which the agents find a request and leave their answers.

use crate::agent::request::{NOTES, PLACES, REQUEST, RESULTS, Request, SHORT, STARTED, UNMATCHED};
use crate::files;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a process may take to begin writing after a signal that has already ended Cargo.
const GRACE: Duration = Duration::from_secs(2);

pub struct Exchange {
    folder: PathBuf,
}

/// What one process left.
pub struct Answer {
    pub program: String,
    pub process: u32,
    /// When it started, in nanoseconds since the epoch.
    pub start: u64,
    /// `None` if it ended without writing them.
    pub results: Option<String>,
    pub notes: String,
    /// The names of the functions whose time the probes dominate, one a line.
    pub short_functions: String,
    /// Its encoded replies, if it was asked about the places of breakpoints.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only `debug` reads it"))]
    pub places: Vec<u8>,
    pub is_unmatched: bool,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (process {})", self.program, self.process)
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
        files::write_if_changed(&self.folder.join(REQUEST), &request.encode())?;
        let outcome = run();
        files::remove(&self.folder.join(REQUEST))?;

        let entries = self.folder.read_dir();
        let entries = entries.with_context(|| format!("cannot list {}", self.folder.display()))?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == STARTED));
        paths.sort();
        let grace = if outcome.as_ref().is_ok_and(was_stopped) { GRACE } else { Duration::ZERO };
        let deadline = Instant::now() + grace;
        paths.iter().for_each(|path| await_results(path, deadline));
        let answers = paths.iter().map(|path| read(path)).collect::<Result<_>>()?;
        files::discard(&self.folder)?;
        Ok((outcome?, answers))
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

fn read(started: &Path) -> Result<Answer> {
    let part = |extension| {
        let path = started.with_extension(extension);
        path.exists().then(|| files::read(&path)).transpose()
    };
    let stem = started.file_stem().unwrap_or_default().to_string_lossy();
    let (start, process) = stem.split_once('-').unwrap_or_default();
    Ok(Answer {
        program: without_hash(&files::read(started)?).to_owned(),
        process: process.parse().unwrap_or_default(),
        start: start.parse().unwrap_or_default(),
        results: part(RESULTS)?,
        notes: part(NOTES)?.unwrap_or_default(),
        short_functions: part(SHORT)?.unwrap_or_default(),
        places: std::fs::read(started.with_extension(PLACES)).unwrap_or_default(),
        is_unmatched: part(UNMATCHED)?.is_some(),
    })
}

/// Cargo names a test's program `name-0123456789abcdef`.
pub fn without_hash(program: &str) -> &str {
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    program.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(program, |(name, _)| name)
}

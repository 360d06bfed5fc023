//! Notes each verdict as it is found, so that an interrupted run can go on.

use crate::files;
use crate::report::mutants::Verdict;
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

pub struct Journal {
    path: PathBuf,
    file: File,
    /// By id, from the runs that were interrupted.
    pub known: HashMap<String, Verdict>,
}

impl Journal {
    /// Keeps what the file holds only if it was written in the same `state`.
    pub fn open(path: PathBuf, state: &str) -> Result<Self> {
        let old = files::read(&path).unwrap_or_default();
        let kept = old.strip_prefix(state).unwrap_or_default();
        // The last line may have been cut short.
        let known = kept.lines().flat_map(serde_json::from_str).collect();
        files::replace(&path, format!("{state}{kept}\n").as_bytes())?;
        let file = File::options().append(true).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, file, known })
    }

    pub fn note(&self, id: &str, verdict: Verdict) -> Result<()> {
        let line = serde_json::to_string(&(id, verdict))? + "\n";
        let written = (&self.file).write_all(line.as_bytes());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// A run that has ended is not taken up again, because the tests may read files that have changed.
    pub fn close(self) -> Result<()> {
        files::remove(&self.path)
    }
}

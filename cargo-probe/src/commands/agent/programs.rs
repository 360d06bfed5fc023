//! Names processes after their targets. A test's file has a hash in its name.

use probe_agent::protocol::Process;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// The name of the target of each program that Cargo built, by the program's real path.
#[derive(Clone, Default)]
pub struct Programs(BTreeMap<PathBuf, String>);

pub struct NamedProcess {
    pub id: u32,
    pub program: String,
}

impl Programs {
    pub fn add(&mut self, executable: &Path, target: String) {
        self.0.insert(real_path(executable), target);
    }

    /// A program that this build did not make, such as a copy, goes by the name of its file.
    pub fn name(&self, process: &Process) -> NamedProcess {
        let path = real_path(process.executable.as_ref());
        let file = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        NamedProcess { id: process.id, program: self.0.get(&path).cloned().unwrap_or_else(file) }
    }
}

fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

impl fmt::Display for NamedProcess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (process {})", self.program, self.id)
    }
}

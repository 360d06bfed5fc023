//! Remembers what was worked out from a source file, for the other processes of this run and for
//! later runs. Reading a large file's tokens is most of what the command itself costs.

use crate::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::OnceLock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Until this is called, nothing is remembered. No other build of this program may use `folder`.
pub fn keep_in(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

pub fn is_kept() -> bool {
    FOLDER.get().is_some()
}

/// The result of `work`, which must depend on `facts` alone. Each `subject` keeps only its last.
pub fn recall<T: Serialize + DeserializeOwned>(
    subject: impl Debug,
    facts: impl Debug,
    work: impl FnOnce() -> T,
) -> T {
    let Some(folder) = FOLDER.get() else { return work() };
    let (file, facts) = (folder.join(files::key(subject)), files::key(facts));
    let stored = std::fs::read(&file).unwrap_or_default();
    let known = stored.strip_prefix(facts.as_bytes()).map(postcard::from_bytes);
    if let Some(Ok(known)) = known {
        return known;
    }
    let result = work();
    if let Ok(bytes) = postcard::to_extend(&result, facts.into_bytes()) {
        // A memo that cannot be written costs only time.
        let _ = files::replace(&file, &bytes);
    }
    result
}

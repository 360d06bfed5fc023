//! Remembers what was worked out from a source file, or asked of the compiler, for the other
//! processes of this run and for later runs. Those two are most of what the command itself costs.

use crate::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::convert::Infallible;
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
    let Ok(result) = try_recall(subject, facts, || Ok::<_, Infallible>(work()));
    result
}

/// Like [`recall`], but a failure is not remembered.
pub fn try_recall<T: Serialize + DeserializeOwned, E>(
    subject: impl Debug,
    facts: impl Debug,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let Some(memo) = Memo::new(subject, facts) else { return work() };
    memo.read().map_or_else(|| work().inspect(|result| memo.write(result)), Ok)
}

/// The place of one subject's result.
pub struct Memo {
    file: PathBuf,
    facts: String,
}

impl Memo {
    /// `None` unless memos are kept.
    pub fn new(subject: impl Debug, facts: impl Debug) -> Option<Self> {
        Some(Self { file: FOLDER.get()?.join(files::key(subject)), facts: files::key(facts) })
    }

    /// What was last written, if that was for the same facts.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let stored = std::fs::read(&self.file).ok()?;
        postcard::from_bytes(stored.strip_prefix(self.facts.as_bytes())?).ok()
    }

    pub fn write(&self, result: &impl Serialize) {
        if let Ok(bytes) = postcard::to_extend(result, self.facts.clone().into_bytes()) {
            // A memo that cannot be written costs only time.
            let _ = files::replace(&self.file, &bytes);
        }
    }
}

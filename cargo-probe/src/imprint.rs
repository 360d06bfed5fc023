//! What each crate says of itself from inside the programs that link it.
//!
//! The compiler's wrapper leaves an imprint in every crate, as the table of a unit without probes.
//! Counts are therefore placed by what was really compiled, whoever built it and whenever.

use crate::source::{Inventory, Spelling, display_path};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const START: &str = "recorded\nimprint ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imprint {
    pub role: Role,
    pub has_libtest: bool,
    /// Of this one crate.
    pub inventory: Inventory,
    pub spelling: Spelling,
    /// The folder that keeps what procedural macros counted while the crate was compiled.
    pub expansions: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Library,
    /// A binary or an example.
    Program,
    /// A test program, as nextest names it.
    Tests(String),
    BuildScript,
    ProcMacro,
}

/// The text that marks a file as built with the probes of the workspace at `root`.
pub fn signature(root: &Path) -> String {
    format!("{START}{:016x} ", xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes()))
}

impl Imprint {
    pub fn to_table(&self, root: &Path) -> Result<String> {
        Ok(format!("{}{}\n", signature(root), serde_json::to_string(self)?))
    }

    pub fn is_table(table: &str) -> bool {
        table.starts_with(START)
    }

    pub fn from_table(table: &str) -> Option<Self> {
        let (_signature, json) = table.strip_prefix(START)?.split_once(' ')?;
        Self::parse(json.as_bytes())
    }

    /// Those in the contents of a built file.
    pub fn all_in(contents: &[u8], root: &Path) -> Vec<Self> {
        let signature = signature(root);
        let starts = memchr::memmem::find_iter(contents, &signature);
        starts.filter_map(|start| Self::parse(&contents[start + signature.len()..])).collect()
    }

    fn parse(start: &[u8]) -> Option<Self> {
        let imprint: Self = serde_json::Deserializer::from_slice(start).into_iter().next()?.ok()?;
        (imprint.inventory.crates.len() == 1).then_some(imprint)
    }
}

/// Turns the compiler's names for files into those of reports.
pub struct FileNames {
    root: PathBuf,
    /// The files that were compiled with each spelling.
    files: BTreeMap<Spelling, BTreeSet<String>>,
}

impl FileNames {
    pub fn new(root: &Path, imprints: &[Imprint]) -> Self {
        let mut files = BTreeMap::<_, BTreeSet<_>>::new();
        for Imprint { spelling, inventory, .. } in imprints {
            files.entry(spelling.clone()).or_default().extend(inventory.files.keys().cloned());
        }
        Self { root: root.to_owned(), files }
    }

    /// The files of the imprints that the compiler may have `spelled` so.
    pub fn candidates(&self, spelled: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        for (spelling, known) in &self.files {
            let paths =
                spelling.meanings(Path::new(spelled)).map(|it| display_path(&self.root, &it));
            found.extend(paths.filter(|path| known.contains(path)));
        }
        found
    }

    /// Whether `spelled` may mean any file on the disk.
    pub fn is_a_file(&self, spelled: &str) -> bool {
        self.files.keys().flat_map(|it| it.meanings(Path::new(spelled))).any(|path| path.is_file())
    }

    /// The one file that was `spelled` so, or else that very name.
    pub fn path(&self, spelled: &str) -> String {
        let mut candidates = self.candidates(spelled);
        candidates.pop_first().filter(|_| candidates.is_empty()).unwrap_or_else(|| spelled.into())
    }

    /// An end of the compiler's name for `file`, which is absolute.
    pub fn spelled(&self, file: &Path) -> PathBuf {
        let path = file.strip_prefix(&self.root).unwrap_or(file);
        let mut names = self.files.keys().map(|spelling| spelling.apply(path));
        names.find(|name| name != path).unwrap_or_else(|| path.to_owned())
    }
}

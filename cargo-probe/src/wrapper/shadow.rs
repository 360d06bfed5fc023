//! The view of the disk from which the compiler reads one crate.
//!
//! It has the shape of the real disk. The spliced files are in it, inside real folders, and each of
//! their neighbours is a link to the original. So any relative path keeps its meaning. It lasts
//! only while the compiler runs.

use crate::files;
use crate::source::Spelling;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// What the view holds, by paths that lead through no link.
#[derive(Clone, Default)]
pub struct Layout {
    folders: BTreeSet<PathBuf>,
    texts: BTreeMap<PathBuf, Vec<u8>>,
    /// The user's links that lead to those folders and texts.
    inner_links: BTreeMap<PathBuf, PathBuf>,
    /// Names of our own for originals.
    outer_links: BTreeMap<PathBuf, PathBuf>,
}

impl Layout {
    /// Keeps the absolute `route` inside the view, and returns the real path of its end.
    pub fn open(&mut self, route: &Path) -> PathBuf {
        let mut place = PathBuf::new();
        for component in route.components() {
            self.folders.extend(place.ancestors().filter(|it| it.is_dir()).map(Path::to_owned));
            if component == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(component);
            if let Some(real) = place.is_symlink().then(|| place.canonicalize().ok()).flatten() {
                self.folders.extend(real.ancestors().skip(1).map(Path::to_owned));
                self.inner_links.insert(std::mem::replace(&mut place, real.clone()), real);
            }
        }
        place
    }

    pub fn write(&mut self, file: &Path, text: Vec<u8>) {
        let real = self.open(file);
        self.texts.insert(real, text);
    }

    pub fn link(&mut self, name: &Path, original: &Path) {
        let real = self.open(name);
        self.outer_links.insert(real, original.to_owned());
    }
}

pub struct Shadow {
    top: PathBuf,
}

impl Shadow {
    /// `top` must be the same for each build of a crate, or incremental compilation starts afresh.
    pub fn at(top: PathBuf) -> Self {
        Self { top }
    }

    /// Replaces what the view holds. `start` is where the compiler's relative paths start.
    pub fn fill(&self, mut layout: Layout, start: &Path) -> Result<()> {
        let start = layout.open(&start.join("."));
        layout.folders.insert(start.clone());
        files::remove(&self.top)?;
        for folder in &layout.folders {
            files::create_folder(&self.path_of(folder))?;
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if !layout.folders.contains(&path) && !layout.texts.contains_key(&path) {
                    let inner = layout.inner_links.get(&path).map(|real| self.path_of(real));
                    files::link(inner.as_ref().unwrap_or(&path), &self.path_of(&path))?;
                }
            }
        }
        for (path, text) in &layout.texts {
            let path = self.path_of(path);
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        for (name, original) in &layout.outer_links {
            files::link(original, &self.path_of(name))?;
        }
        files::link(&self.path_of(&start), &self.path_of(Path::new("")))
    }

    /// The compiler is given relative and absolute paths under different folders, so that each can
    /// be spelled as before.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        let (folder, rest) = match path.strip_prefix("/") {
            Ok(rest) => ("root", rest),
            Err(_) => ("here", path),
        };
        self.top.join(folder).components().chain(rest.components()).collect()
    }

    /// Each prefix of the view with what the plain build would have in its place.
    pub fn remaps<'a>(&self, spelling: &'a Spelling) -> impl Iterator<Item = (PathBuf, &'a Path)> {
        let own = ["/", ""].map(|path| (Path::new(path), Path::new(path)));
        let users = spelling.remaps.iter().map(|(from, to)| (&**from, &**to));
        own.into_iter().chain(users).map(|(from, to)| (self.path_of(from), to))
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        // Its links lead all over the disk, and must not be left for whatever archives `target/`.
        let _ = files::remove(&self.top);
    }
}

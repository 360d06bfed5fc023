//! The view of the disk from which the compiler reads one crate.
//!
//! It has the shape of the real disk. The spliced files are in it, inside real folders, and each of
//! their neighbours is a link to the original. So any relative path keeps its meaning. It lasts
//! only while the compiler runs.
//!
//! On Windows, links need a privilege. There it has copies of the files that the plain crate reads.

use crate::files;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf, Prefix};

pub const HAS_LINKS: bool = cfg!(unix);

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
    /// One that shows these originals, which are absolute.
    pub fn showing(originals: &[PathBuf]) -> Self {
        let mut layout = Self::default();
        originals.iter().for_each(|file| layout.link(file, file));
        layout
    }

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
            if let Some(real) =
                (HAS_LINKS && place.is_symlink()).then(|| place.canonicalize()).and_then(Result::ok)
            {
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
    /// Where the compiler's relative paths start.
    start: PathBuf,
}

impl Shadow {
    /// `top` must be the same for each build of a crate, or incremental compilation starts afresh.
    pub fn at(top: PathBuf, start: &Path) -> Self {
        Self { top, start: start.to_owned() }
    }

    /// Replaces what the view holds.
    pub fn fill(&self, mut layout: Layout) -> Result<()> {
        let start = layout.open(&self.start);
        layout.folders.insert(start);
        files::remove(&self.top)?;
        files::create_folder(&self.top.join(HERE))?;
        // Links come last. Where letter case is ignored, one could else take the name of a folder
        // or a text, and the text would be written through it into the user's file.
        layout.folders.iter().try_for_each(|folder| files::create_folder(&self.path_of(folder)))?;
        for (path, text) in &layout.texts {
            let path = self.path_of(path);
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let link = |original: &Path, name: &Path| {
            let name = self.path_of(name);
            let is_taken = || name.symlink_metadata().is_ok();
            files::link(original, &name).or_else(|error| is_taken().then_some(()).ok_or(error))
        };
        layout.outer_links.iter().try_for_each(|(name, original)| link(original, name))?;
        layout.inner_links.iter().try_for_each(|(name, real)| link(&self.path_of(real), name))?;
        let folders = layout.folders.iter().filter(|_| HAS_LINKS);
        let mut neighbours = folders.flat_map(fs::read_dir).flatten().flatten().map(|it| it.path());
        neighbours.try_for_each(|path| link(&path, &path))
    }

    /// The compiler is given relative and absolute paths under different prefixes, so that each can
    /// be spelled as before.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        if path.has_root() {
            return below(self.top.clone(), path);
        }
        join(below(self.top.join(HERE).join(".."), &self.start), path)
    }

    /// The roots of `paths`, and the empty path at which relative ones start.
    pub fn starts<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
        Vec::from_iter(BTreeSet::from_iter(paths.map(root_of).chain([Path::new("")])))
    }
}

/// An empty folder, through which relative paths lead.
const HERE: &str = "here";

pub fn root_of(path: &Path) -> &Path {
    path.ancestors().last().unwrap_or(path)
}

/// The place of the absolute `path` in a view at `top`.
fn below(top: PathBuf, path: &Path) -> PathBuf {
    let disk = match path.components().next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("{}", letter as char),
            other => files::key(other),
        },
        _ => "root".to_owned(),
    };
    join(top.join(disk), path.strip_prefix(root_of(path)).unwrap_or(path))
}

/// It keeps the separators of `rest`, and adds none at the end.
fn join(folder: PathBuf, rest: &Path) -> PathBuf {
    if rest.as_os_str().is_empty() { folder } else { folder.join(rest) }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        // Its links lead all over the disk, and must not be left for whatever archives `target/`.
        let _ = files::remove(&self.top);
    }
}

//! Makes the mirror match its plan with as few writes as possible, since Cargo rebuilds by time.
//!
//! An index lists what we put there. Anything else was written by a test or a build script, and
//! stays, as it would in the user's own folder.

use super::Mirror;
use super::plan::{Entry, Plan};
use crate::files;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use xxhash_rust::xxh3::xxh3_64;

/// The stamps of an original and of its copy when it was made, by the original's path.
type Index = BTreeMap<PathBuf, (u64, u64)>;

pub fn apply(plan: &Plan, mirror: &Mirror, index_file: &Path) -> Result<()> {
    let old =
        fs::read(index_file).ok().and_then(|bytes| postcard::from_bytes::<Index>(&bytes).ok());
    if old.is_none() {
        files::remove(&mirror.folder)?;
    }
    let old = old.unwrap_or_default();
    // If this update is cut short, the next finds no index and starts afresh.
    files::remove(index_file)?;

    for gone in old.keys().filter(|path| !plan.contains_key(*path)) {
        // A vanished folder takes its contents with it, and nothing is removed through a link.
        if matches!(gone.parent().and_then(|it| plan.get(it)), Some(Entry::Folder)) {
            let path = mirror.path_of(gone);
            if path.parent().is_some_and(|folder| is_real(folder, mirror)) {
                files::remove(&path)?;
            }
        }
    }
    let mut index = Index::new();
    for (original, entry) in plan {
        let path = mirror.path_of(original);
        let stamps = update(original, entry, &path, old.get(original)).with_context(|| {
            format!("cannot mirror {} as {}", original.display(), path.display())
        })?;
        // The index holds only UTF-8; any other file is copied each time.
        if original.to_str().is_some() {
            index.insert(original.clone(), stamps);
        }
    }
    fs::write(index_file, postcard::to_stdvec(&index)?)
        .with_context(|| format!("cannot write {}", index_file.display()))
}

fn is_real(folder: &Path, mirror: &Mirror) -> bool {
    folder.ancestors().take_while(|it| mirror.holds(it)).all(|it| !it.is_symlink())
}

/// Whatever is in the way is removed first, so that nothing is written through a link.
fn update(
    original: &Path,
    entry: &Entry,
    path: &Path,
    old: Option<&(u64, u64)>,
) -> Result<(u64, u64)> {
    let present = fs::symlink_metadata(path).ok();
    let is_file = present.as_ref().is_some_and(fs::Metadata::is_file);
    match entry {
        Entry::Folder if present.as_ref().is_some_and(fs::Metadata::is_dir) => {}
        Entry::Folder => {
            files::remove(path)?;
            fs::create_dir_all(path)?;
        }
        Entry::Link(to) if fs::read_link(path).is_ok_and(|it| it == *to) => {}
        Entry::Link(to) => {
            files::remove(path)?;
            link(to, path, original)?;
        }
        Entry::Text(text) if is_file && fs::read(path)? == text.as_bytes() => {}
        Entry::Text(text) => {
            files::remove(path)?;
            fs::write(path, text)?;
        }
        Entry::Copy | Entry::Seed => {
            let is_seed = matches!(entry, Entry::Seed);
            let source = stamp(original);
            let is_current =
                old.is_some_and(|old| old.0 == source && (is_seed || old.1 == stamp(path)));
            if !(is_file && is_current) {
                files::remove(path)?;
                if is_seed {
                    // Cargo must be able to write it, even if the original is read-only.
                    fs::write(path, fs::read(original)?)?;
                } else {
                    copy(original, path, present.is_some())?;
                }
            }
            return Ok((source, stamp(path)));
        }
    }
    Ok((0, 0))
}

fn copy(original: &Path, path: &Path, replaces: bool) -> io::Result<()> {
    match fs::copy(original, path) {
        Ok(_) => {}
        Err(_) if !original.exists() => return Ok(()),
        // It may be of no concern to the build. If it is, it fails there as it would have.
        Err(error)
            if error.kind() == ErrorKind::PermissionDenied && File::open(original).is_err() =>
        {
            return link(original, path, original);
        }
        Err(error) => return Err(error),
    }
    // `make` compares the times of files, so they are kept. But Cargo must see a file as new if it
    // may have built another text under that name.
    let is_new = replaces || original.extension().is_some_and(|extension| extension == "rs");
    let time = if is_new { SystemTime::now() } else { fs::metadata(original)?.modified()? };
    // Windows cannot set the time of a read-only file.
    let file = File::options().write(true).open(path).or_else(|_| File::open(path))?;
    file.set_modified(time).or_else(|error| if cfg!(windows) { Ok(()) } else { Err(error) })
}

/// Changes when the file is written or its permissions are.
fn stamp(path: &Path) -> u64 {
    let facts = fs::metadata(path).map(|it| (it.len(), it.modified().ok(), it.permissions()));
    xxh3_64(format!("{:?}", facts.ok()).as_bytes())
}

#[cfg(unix)]
fn link(to: &Path, path: &Path, _original: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(to, path)
}

/// Links need a privilege here. Without it a file is copied, and a folder is left out.
#[cfg(windows)]
fn link(to: &Path, path: &Path, original: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if original.is_dir() {
        let _ = symlink_dir(to, path);
    } else if symlink_file(to, path).is_err() {
        let _ = fs::copy(original, path);
    }
    Ok(())
}

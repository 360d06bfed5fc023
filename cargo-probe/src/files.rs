//! Paths, writes and locks that several parts share.

use crate::status;
use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// The name of a program's file on this system.
macro_rules! program_name {
    ($stem:literal) => {
        if cfg!(windows) { concat!($stem, ".exe") } else { $stem }
    };
}
pub(crate) use program_name;

/// Resolves `.` and `..` without looking at the disk, as Cargo does for a manifest's paths.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.has_root() || normal.file_name().is_some() => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}

/// Resolves `.` and `..` as the system does. A link keeps its name unless a `..` leaves it on Unix.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if cfg!(unix) && component == Component::ParentDir && resolved.is_symlink() {
            resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
        }
        resolved.push(component);
        if matches!(component, Component::ParentDir | Component::CurDir) {
            resolved = normalize(&resolved);
        }
    }
    resolved
}

/// Spells the names at the end of `path` as they are in `real`, as long as only their case differs.
pub fn in_case_of(path: &Path, real: &Path) -> PathBuf {
    let fold = |name: &Component| name.as_os_str().to_string_lossy().to_lowercase();
    let mut names = Vec::from_iter(path.components());
    let pairs = names.iter_mut().rev().zip(real.components().rev());
    pairs.take_while(|(own, real)| fold(own) == fold(real)).for_each(|(own, real)| *own = real);
    names.into_iter().collect()
}

/// A short name for a file or folder that belongs to `facts`.
pub fn key(facts: impl std::fmt::Debug) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{facts:?}").as_bytes()))
}

pub fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("Cargo needs a UTF-8 path, not {}", path.display()))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Fails with [`ErrorKind::FileTooLarge`] for more than `limit` bytes, which is a number of MiB.
pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    // A pipe or a device does not tell its size.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        let why = format!("it is over the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, why));
    }
    Ok(bytes)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

/// A new folder that only its owner can read. On Windows, each user has such a temporary folder.
pub fn private_folder(parent: &Path) -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let made = builder.prefix("cargo-probe-").tempdir_in(parent);
    made.with_context(|| format!("cannot create a folder in {}", parent.display()))
}

/// Leaves a file that already holds `text` alone, since Cargo judges freshness by its time.
pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    replace(path, text.as_bytes())
}

/// Leaves either the old file or the new one, whoever else reads or writes `path`.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let create = |path: &Path| File::create_new(path);
        let mut draft = tempfile::Builder::new().suffix(".draft").make_in(folder, create)?;
        draft.as_file_mut().write_all(bytes)?;
        // On Windows, `persist` takes no long path and replaces no file that is open.
        fs::rename(draft.path(), path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_if_changed(path, &serde_json::to_string(value)?)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).with_context(|| format!("{} is damaged", path.display()))
}

/// Gives the file at `from` the name `to` as well, or a copy if that is on another disk.
pub fn duplicate(from: &Path, to: &Path) -> Result<()> {
    let link_or_copy = |draft: &Path| match fs::hard_link(from, draft) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(from, draft).map(drop),
        linked => linked,
    };
    let folder = to.parent().unwrap_or(Path::new(""));
    let draft = tempfile::Builder::new().suffix(".draft").make_in(folder, link_or_copy);
    // Renaming onto another name of the same file leaves the draft, which its drop removes.
    draft
        .and_then(|draft| fs::rename(draft.path(), to))
        // Windows does not replace a library that a compiler has loaded.
        .or_else(|error| {
            if fs::read(from)? == fs::read(to).unwrap_or_default() { Ok(()) } else { Err(error) }
        })
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

pub fn copy_with_time(from: &Path, to: &Path) -> Result<()> {
    let copy = || {
        let mut copy = File::create(to)?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.set_modified(fs::metadata(from)?.modified()?)
    };
    copy().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// The length and the time of a file, by which a change is noticed.
pub type Stamp = Option<(u64, SystemTime)>;

pub fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

pub fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program's own file")
}

/// Makes a symbolic link at `path`. Windows allows few users that, so there it copies the file.
pub fn link(to: &Path, path: &Path) -> Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(to, path);
    #[cfg(not(unix))]
    let linked = File::open(to)
        .and_then(|mut from| io::copy(&mut from, &mut File::create_new(path)?))
        .map(drop);
    linked.with_context(|| format!("cannot link {} to {}", path.display(), to.display()))
}

/// Removes whatever is at `path`, if anything is. Links are not followed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| {
        // Windows removes a link to a folder as it does a folder.
        if found.is_dir() || (cfg!(windows) && path.is_dir()) {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        }
    });
    match removed {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(())
        }
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Removes a folder all at once, even while other processes create files in it.
pub fn discard(folder: &Path) -> Result<()> {
    // What a process still writes or has mapped stays there, until a later call removes it.
    let aside = folder.with_extension("discarded");
    let _ = remove(&aside);
    if fs::rename(folder, &aside).is_err() {
        // Windows lets a mapped file move, but neither go nor have its folder move.
        let move_files = || create_folder(&aside).map(|()| move_files(folder, &aside));
        remove(folder).or_else(|_| move_files().and_then(|()| remove(folder)))?;
    }
    let _ = remove(&aside);
    Ok(())
}

/// Moves each file at any depth in `folder` that can be moved.
fn move_files(folder: &Path, to: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            move_files(&entry.path(), to);
        } else {
            let _ = fs::rename(entry.path(), to.join(entry.file_name()));
        }
    }
}

/// The file in a folder that [`lock`] holds.
pub const LOCK_FILE: &str = ".lock";

/// Keeps other runs out of `folder` until the result is dropped or the process dies.
pub fn lock(folder: &Path) -> Result<File> {
    create_folder(folder)?;
    let path = folder.join(LOCK_FILE);
    let file = File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
    // Like Cargo, go on without a lock where the file system has none.
    if let Err(fs4::TryLockError::WouldBlock) = fs4::FileExt::try_lock(&file) {
        status::step("Blocking", format_args!("waiting for another run in {}", folder.display()));
        fs4::FileExt::lock(&file).with_context(|| format!("cannot lock {}", path.display()))?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    #[test]
    fn names_take_the_case_of_the_disk_up_to_a_link() {
        let spelled = |path, real| in_case_of(Path::new(path), Path::new(real));
        assert_eq!(spelled("Src/Über.rs", "/ws/src/über.rs"), Path::new("src/über.rs"));
        assert_eq!(spelled("../A/Link/B.rs", "/a/other/b.rs"), Path::new("../A/Link/b.rs"));
    }

    #[test]
    fn a_folder_is_discarded_while_files_keep_arriving() {
        let top = tempfile::tempdir().unwrap();
        let (folder, is_over) = (top.path().join("busy"), AtomicBool::new(false));
        let round = |_| {
            create_folder(&folder)?;
            while folder.read_dir()?.count() < 20 {}
            discard(&folder).map(|()| folder.exists())
        };
        let stayed: Result<Vec<bool>> = std::thread::scope(|threads| {
            threads.spawn(|| {
                for name in (0u64..).take_while(|_| !is_over.load(Relaxed)) {
                    let _ = File::create(folder.join(name.to_string()));
                }
            });
            let stayed = (0..50).map(round).collect();
            is_over.store(true, Relaxed);
            stayed
        });
        assert_eq!(stayed.unwrap(), [false; 50]);
        discard(&folder).unwrap();
        assert_eq!(top.path().read_dir().unwrap().count(), 0);
    }
}

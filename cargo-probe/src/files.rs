//! Paths, writes and locks that the mirror and the runtime share.

use crate::status;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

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

/// Leaves a file that already holds `text` alone, since Cargo judges freshness by its time.
pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_folder)?;
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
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
    let aside = folder.with_extension("discarded");
    remove(&aside)?;
    if fs::rename(folder, &aside).is_err() {
        return remove(folder);
    }
    // A file whose creation had begun can still arrive. The next call removes it.
    remove(&aside).or_else(|error| match error.downcast_ref().map(io::Error::kind) {
        Some(ErrorKind::DirectoryNotEmpty) => Ok(()),
        _ => Err(error),
    })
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

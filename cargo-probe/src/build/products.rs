//! Takes probed binaries out of `target/debug` and its like after a run, and puts the plain back.
//!
//! During the run they must be there, where tests and scripts look for them.

use crate::files::{self, Stamp, stamp};
use crate::workspace::Workspace;
use crate::{imprint, status};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// The folder, in ours, that holds the plain files meanwhile.
const KEPT: &str = "plain";
const LIST: &str = "list.json";
/// The argument that makes this program a watchman.
const WATCH: &str = "--restore-plain-files";

/// Until it is dropped, Cargo may replace the products.
pub struct Products {
    folder: PathBuf,
    /// Restores them if this process is killed.
    watchman: Child,
}

#[derive(Serialize, Deserialize)]
struct List {
    targets: BTreeSet<PathBuf>,
    /// The names of the workspace's crates.
    names: BTreeSet<String>,
    signature: String,
    /// Each product as it was, and where it is kept.
    plain: BTreeMap<PathBuf, (Stamp, PathBuf)>,
}

impl Products {
    /// The caller holds the workspace's lock.
    pub fn keep(workspace: &Workspace) -> Result<Self> {
        let (folder, kept) = (workspace.folder.clone(), workspace.folder.join(KEPT));
        put_back(&folder)?;
        files::create_folder(&kept)?;
        let crates = workspace.members().iter().flat_map(|package| &package.targets);
        let mut list = List {
            targets: workspace.target_folders().into(),
            names: crates.map(|target| target.name.replace('-', "_")).collect(),
            signature: imprint::signature(&workspace.root),
            plain: BTreeMap::new(),
        };
        for (number, path) in list.products().into_iter().enumerate() {
            let copy = kept.join(number.to_string());
            // Cargo replaces a binary, but writes over a list of sources.
            if path.extension().is_some_and(|extension| extension == "d") {
                files::copy_with_time(&path, &copy)?;
            } else {
                files::duplicate(&path, &copy)?;
            }
            list.plain.insert(path.clone(), (stamp(&path), copy));
        }
        files::write_json(&kept.join(LIST), &list)?;

        let mut watchman = Command::new(files::this_program()?);
        watchman
            .arg(WATCH)
            .arg(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut watchman, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut watchman,
            windows_sys::Win32::System::Threading::DETACHED_PROCESS,
        );
        Ok(Self { folder, watchman: watchman.spawn().context("cannot start this program again")? })
    }

    /// A value that changes if a build replaces one of the probed binaries.
    pub fn state(&self) -> Result<String> {
        let list: List = files::read_json(&self.folder.join(KEPT).join(LIST))?;
        let probed = list.changed().into_iter().filter(|path| list.is_probed(path));
        Ok(files::key(BTreeMap::from_iter(probed.map(|path| (path.clone(), stamp(&path))))))
    }
}

impl Drop for Products {
    fn drop(&mut self) {
        if let Err(error) = put_back(&self.folder) {
            status::warning(format_args!("probed binaries may be left behind: {error:#}"));
        }
        let _ = self.watchman.stdin.take().map(|mut pipe| pipe.write_all(b"done"));
        let _ = self.watchman.wait();
    }
}

/// If `words` ask for a watchman, waits until the command has ended, and does what it left undone.
pub fn restore_if_called(words: &[OsString]) -> Option<Result<i32>> {
    let [_, flag, folder] = words else { return None };
    (flag == WATCH).then(|| {
        let folder = Path::new(folder);
        if std::io::stdin().read_to_end(&mut Vec::new())? == 0 && folder.exists() {
            let _lock = files::lock(folder)?;
            put_back(folder)?;
        }
        Ok(0)
    })
}

/// Undoes what a run did to the products. The caller holds the lock of `folder`, which is ours.
pub fn put_back(folder: &Path) -> Result<()> {
    let kept = folder.join(KEPT);
    if let Ok(list) = files::read_json::<List>(&kept.join(LIST)) {
        let changed = list.changed();
        // A binary takes along the files that describe it, such as `app.d`.
        let probed =
            changed.iter().filter(|path| list.is_probed(path)).map(|it| it.with_extension(""));
        let probed: BTreeSet<PathBuf> = probed.collect();
        for path in changed.iter().filter(|path| probed.contains(&path.with_extension(""))) {
            match list.plain.get(path) {
                Some((_, copy)) => files::duplicate(copy, path)?,
                None => files::remove(path)?,
            }
        }
    }
    files::remove(&kept)
}

impl List {
    /// Cargo documents the folders `[TRIPLE/]PROFILE/[examples/]`, and files named after crates.
    fn products(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for target in &self.targets {
            // One is ours, and the other the tests'.
            let upper = inside(target).filter(|it| !it.ends_with("probe") && !it.ends_with("tmp"));
            let upper: Vec<PathBuf> = upper.collect();
            let lower = upper.iter().flat_map(|it| inside(it)).filter(|it| it.is_dir());
            let folders: BTreeSet<PathBuf> = (upper.iter().cloned().chain(lower))
                .flat_map(|folder| [folder.join("examples"), folder])
                .collect();
            let paths = folders.iter().flat_map(|folder| inside(folder));
            found.extend(
                paths.filter(|path| self.is_named(path) && !path.is_symlink() && path.is_file()),
            );
        }
        found
    }

    fn changed(&self) -> Vec<PathBuf> {
        let is_changed =
            |path: &PathBuf| self.plain.get(path).is_none_or(|old| old.0 != stamp(path));
        self.products().into_iter().filter(is_changed).collect()
    }

    fn is_named(&self, path: &Path) -> bool {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        [Some(&*stem), stem.strip_prefix("lib")].iter().flatten().any(|it| self.names.contains(*it))
    }

    fn is_probed(&self, path: &Path) -> bool {
        let holds =
            |bytes: Vec<u8>| memchr::memmem::find(&bytes, self.signature.as_bytes()).is_some();
        fs::read(path).is_ok_and(holds)
    }
}

fn inside(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

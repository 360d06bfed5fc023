//! What a nextest archive must carry for its programs' counts to be placed on another machine.
//!
//! It follows the archive's own data as a skippable frame (RFC 8878), which every reader of
//! Zstandard passes over. The frame ends in the parcel's length and [`MARK`].

use crate::files;
use crate::imprint::Imprint;
use crate::source::Inventory;
use anyhow::{Context, Result, ensure};
use probe_core::__private::recording::COMPILER_VARIABLE;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

const SKIPPABLE_FRAME: u32 = 0x184D_2A50;
const MARK: &[u8; 8] = b"probearc";
/// The recordings of the programs are private to one version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Among a run's recordings, the file that has the root at which its programs were built.
const ORIGIN: &str = "origin.json";
const EXPANSIONS: &str = "expansions";

#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub root: PathBuf,
    /// Where the programs record unless they are told otherwise.
    recordings: PathBuf,
    pub inventory: Inventory,
    /// The recordings of procedural macros: the name of the folder and of the file, and its bytes.
    expansions: Vec<([String; 2], Vec<u8>)>,
}

impl Parcel {
    pub fn pack(
        root: &Path,
        recordings: &Path,
        inventory: Inventory,
        expansions: Option<&Path>,
    ) -> Result<Self> {
        let (root, recordings) = (root.to_owned(), recordings.to_owned());
        let mut parcel = Self { root, recordings, inventory, expansions: Vec::new() };
        let folders = expansions.filter(|it| it.exists()).map(fs::read_dir).transpose()?;
        for folder in folders.into_iter().flatten() {
            let folder = folder?;
            for file in fs::read_dir(folder.path())? {
                let file = file?;
                let names = [&folder, &file].map(|it| it.file_name().to_string_lossy().into());
                parcel.expansions.push((names, fs::read(file.path())?));
            }
        }
        Ok(parcel)
    }

    pub fn append_to(&self, archive: &Path) -> Result<()> {
        let body = postcard::to_stdvec(&(VERSION, self))?;
        let length = u32::try_from(body.len())?.to_le_bytes();
        let content = [&body[..], &length, MARK].concat();
        let header = [SKIPPABLE_FRAME, u32::try_from(content.len())?].map(u32::to_le_bytes);
        let file = File::options().append(true).open(archive);
        file.and_then(|mut file| file.write_all(&[header.as_flattened(), &content].concat()))
            .with_context(|| format!("cannot write {}", archive.display()))
    }

    pub fn read_from(archive: &Path) -> Result<Self> {
        let name = archive.display();
        let remedy = "make it with `cargo probe nextest-archive`";
        let mut file = File::open(archive).with_context(|| format!("cannot read {name}"))?;
        let body = last_frame(&mut file)
            .with_context(|| format!("{name} has no probes, or is cut short; {remedy}"))?;
        let damaged = || format!("{name} is damaged; {remedy}");
        let (version, rest) = postcard::take_from_bytes::<&str>(&body).with_context(damaged)?;
        ensure!(
            version == VERSION,
            "{name} is from cargo-probe {version}, not {VERSION}; {remedy}"
        );
        let parcel: Self = postcard::from_bytes(rest).with_context(damaged)?;
        let is_plain = |name: &String| Path::new(name).file_name().is_some_and(|it| it == &**name);
        ensure!(parcel.expansions.iter().flat_map(|it| &it.0).all(is_plain), damaged());
        Ok(parcel)
    }

    /// Prepares the `recordings` of the run that `command` starts. Returns whether its programs
    /// were built for another folder.
    pub fn unpack(&self, recordings: &Path, command: &mut Command) -> Result<bool> {
        files::write_json(&recordings.join(ORIGIN), &self.root)?;
        for ([folder, name], bytes) in &self.expansions {
            let folder = recordings.join(EXPANSIONS).join(folder);
            files::create_folder(&folder)?;
            files::replace(&folder.join(name), bytes)?;
        }
        let has_moved = recordings != self.recordings;
        command.envs(has_moved.then_some((COMPILER_VARIABLE.to_str()?, recordings)));
        Ok(has_moved)
    }
}

fn last_frame(file: &mut File) -> Option<Vec<u8>> {
    let mut before_end = |distance: u64, length: u64| -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::End(-(distance as i64)))?;
        Read::take(&mut *file, length).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let trailer = (size_of::<u32>() + MARK.len()) as u64;
    let length = before_end(trailer, trailer).ok()?.strip_suffix(MARK)?.try_into().ok()?;
    let length = u64::from(u32::from_le_bytes(length));
    before_end(length + trailer, length).ok()
}

/// Makes `imprint` speak of the workspace at `root`, if the `recordings` are from an archive.
pub(super) fn adopt(imprint: &mut Imprint, recordings: &Path, root: &Path) -> Result<()> {
    let file = recordings.join(ORIGIN);
    if !file.exists() {
        return Ok(());
    }
    let origin: PathBuf = files::read_json(&file)?;
    let spelling = &mut imprint.spelling;
    for path in spelling.folder.iter_mut().chain(spelling.remaps.iter_mut().map(|it| &mut it.0)) {
        if let Ok(rest) = path.strip_prefix(&origin) {
            *path = root.join(rest);
        }
    }
    if let Some(folder) = &mut imprint.expansions {
        *folder = recordings.join(EXPANSIONS).join(folder.file_name().unwrap_or_default());
    }
    Ok(())
}

//! A run as a file: eight bytes of magic, the version and the checksum of the rest as little-endian 64-bit
//! numbers, and then the run in postcard's encoding.

use super::format_1;
use super::run::Run;
use super::unit::Unit;
use crate::files;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const VERSION: u64 = 2;
const RUN: Container = Container { magic: b"proberun", version: VERSION, maker: "cargo probe" };
const MAX_BYTES: u64 = 1 << 30;

pub const REMEDY: &str = "run `cargo probe clean`, then measure again";

/// A sort of file that starts like a run's.
pub struct Container {
    pub magic: &'static [u8; 8],
    pub version: u64,
    /// The command that writes it.
    pub maker: &'static str,
}

impl Container {
    pub fn write(&self, path: &Path, contents: &impl Serialize) -> Result<()> {
        let body = postcard::to_stdvec(contents)?;
        let [version, checksum] = [self.version, xxh3_64(&body)].map(u64::to_le_bytes);
        let (bytes, name) =
            ([&self.magic[..], &version, &checksum, &body].concat(), path.display());
        ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} would be over the limit of 1 GiB");
        files::replace(path, &bytes)
    }

    /// `decode` is given the file's version and its contents.
    pub fn read<T>(&self, path: &Path, decode: impl FnOnce(u64, &[u8]) -> Option<T>) -> Result<T> {
        let (name, Self { version: newest, maker, .. }) = (path.display(), self);
        let bytes =
            files::read_at_most(path, MAX_BYTES).with_context(|| format!("cannot read {name}"))?;
        let damaged = || anyhow!("{name} is truncated or damaged: {REMEDY}");
        let (magic, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
        if magic != self.magic {
            bail!("{name} is not a data file of `{maker}`: remove it, or {REMEDY}");
        }
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u64::from_le_bytes(*version);
        if version > *newest {
            bail!(
                "{name} has the newer format {version}, and this `cargo probe` reads up to {newest}: update cargo-probe, or {REMEDY}"
            );
        }
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(damaged());
        }
        decode(version, body).ok_or_else(damaged)
    }
}

pub fn write(path: &Path, run: &Run) -> Result<()> {
    RUN.write(path, run)
}

pub fn read(path: &Path) -> Result<Run> {
    RUN.read(path, |version, body| {
        let run = match version {
            1 => format_1::decode(body),
            VERSION => postcard::from_bytes(body).ok(),
            _ => None,
        };
        run.filter(is_consistent)
    })
}

/// Whether every index is in range, and no length promises more than the file holds.
pub fn is_consistent(run: &Run) -> bool {
    let slots: usize = run.slots();
    let crates = run.inventory.files.values().flat_map(|file| &file.crates);
    !run.ids.is_empty()
        && run.units.iter().all(Unit::is_plausible)
        && run.counts.values().all(|counts| counts.iter().all(|(slot, _)| slot < slots))
        && crates.chain(&run.linked).all(|&index| index < run.inventory.crates.len())
}

//! A run as a file: `MAGIC`, the version and the checksum of the rest as little-endian 64-bit
//! numbers, and then the run in postcard's encoding.

use super::format_1;
use super::run::Run;
use super::unit::Unit;
use crate::files;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"proberun";
const VERSION: u64 = 2;
const MAX_BYTES: u64 = 1 << 30;

pub const REMEDY: &str = "run `cargo probe clean`, then measure again";

pub fn write(path: &Path, run: &Run) -> Result<()> {
    let body = postcard::to_stdvec(run)?;
    let bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat();
    let name = path.display();
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} would be over the limit of 1 GiB");
    files::replace(path, &bytes)
}

pub fn read(path: &Path) -> Result<Run> {
    let name = path.display();
    let bytes =
        files::read_at_most(path, MAX_BYTES).with_context(|| format!("cannot read {name}"))?;
    let damaged = || anyhow!("{name} is truncated or damaged: {REMEDY}");
    let (magic, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    if magic != MAGIC {
        bail!("{name} is not a data file of `cargo probe`: remove it, or {REMEDY}");
    }
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u64::from_le_bytes(*version);
    if version > VERSION {
        bail!(
            "{name} has the newer format {version}, and this `cargo probe` reads up to {VERSION}: update cargo-probe, or {REMEDY}"
        );
    }
    let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    if u64::from_le_bytes(*checksum) != xxh3_64(body) {
        return Err(damaged());
    }
    let run = match version {
        1 => format_1::decode(body),
        VERSION => postcard::from_bytes(body).ok(),
        _ => None,
    };
    run.filter(is_consistent).ok_or_else(damaged)
}

/// Whether every index is in range, and no length promises more than the file holds.
fn is_consistent(run: &Run) -> bool {
    let slots: usize = run.slots();
    let crates = run.inventory.files.values().flat_map(|file| &file.crates);
    !run.ids.is_empty()
        && run.units.iter().all(Unit::is_plausible)
        && run.counts.values().all(|counts| counts.iter().all(|(slot, _)| slot < slots))
        && crates.chain(&run.linked).all(|&index| index < run.inventory.crates.len())
}

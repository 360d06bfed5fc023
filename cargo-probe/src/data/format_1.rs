//! Reads the runs of format 1.

use super::run::{Counts, Run};
use super::unit::Unit;
use crate::report::Runner;
use crate::source::Inventory;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize)]
struct OldRun {
    ids: BTreeSet<u64>,
    inventory: Inventory,
    units: Vec<Unit>,
    counts: BTreeMap<Runner, Counts>,
    is_incomplete: bool,
    is_whole_suite: bool,
}

pub fn decode(body: &[u8]) -> Option<Run> {
    let OldRun { ids, inventory, units, counts, is_incomplete, is_whole_suite } =
        postcard::from_bytes(body).ok()?;
    // No function of such a run had probes in another crate's file.
    let files = units.iter().filter_map(|unit| inventory.files.get(unit.first_file()?));
    let linked = files.flat_map(|file| &file.crates).copied().collect();
    let lacks_hidden_code = true;
    Some(Run {
        ids,
        inventory,
        units,
        counts,
        is_incomplete,
        is_whole_suite,
        linked,
        lacks_hidden_code,
    })
}

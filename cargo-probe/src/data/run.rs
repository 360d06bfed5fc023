//! What one run of Cargo measured. It has no absolute path of the workspace, so it can be reported
//! in another checkout.
//!
//! These types, and all that they hold, are the data format: fields and variants are stored by
//! their order. See docs/data-format.md before you change one.

use super::unit::Unit;
use crate::report::Runner;
use crate::source::Inventory;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// A random number for each run of Cargo in this one, so that none is added twice.
    pub ids: BTreeSet<u64>,
    pub inventory: Inventory,
    /// Each function that some program linked. Their slots are numbered in this order.
    pub units: Vec<Unit>,
    /// Each runner has only the slots that it hit.
    pub counts: BTreeMap<Runner, Counts>,
    /// Whether some process could not record all its counts.
    pub is_incomplete: bool,
    /// Whether one of its runs is known to have run every test to its end.
    pub is_whole_suite: bool,
    /// The indices of the crates that some program linked.
    pub linked: BTreeSet<usize>,
    /// Whether it was measured as format 1 was: without probes in macros and `const fn`.
    pub lacks_hidden_code: bool,
}

impl Run {
    pub fn new(inventory: Inventory) -> Self {
        let id = RandomState::new().hash_one(SystemTime::now());
        Self { ids: [id].into(), inventory, ..Self::default() }
    }

    pub fn name(&self) -> String {
        format!("{:016x}", self.ids.first().unwrap_or(&0))
    }

    pub fn slots(&self) -> usize {
        self.units.iter().map(|unit| unit.slots as usize).sum()
    }
}

/// The slots that ran, in order. Each is stored as its distance from the one before, which is short.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    steps: Vec<(u32, u64)>,
}

impl Counts {
    /// Adds up `counts`, which may name a slot several times and in any order.
    pub fn new(mut counts: Vec<(u32, u64)>) -> Self {
        counts.sort_unstable();
        let mut previous = 0;
        let step = |same: &[(u32, u64)]| {
            let sum = same.iter().fold(0, |sum: u64, (_, count)| sum.saturating_add(*count));
            (same[0].0 - std::mem::replace(&mut previous, same[0].0), sum)
        };
        Self { steps: counts.chunk_by(|a, b| a.0 == b.0).map(step).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        self.steps.iter().scan(0, |slot: &mut usize, &(distance, count)| {
            *slot = slot.saturating_add(distance as usize);
            Some((*slot, count))
        })
    }
}

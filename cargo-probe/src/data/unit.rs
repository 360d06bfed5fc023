//! A function's probes as they are stored.

use super::run_file::REMEDY;
use anyhow::{Context, Result, ensure};
use probe_core::__private::{Table, decode};
use probe_core::DecisionSite;
use serde::{Deserialize, Serialize};

/// Each site gets a copy of the labels, so memory grows with their product.
const MAX_LABELS: usize = 64;
/// The attribute measures no larger decision. MC/DC takes time by the square of the paths.
const MAX_CONDITIONS: usize = 16;
const MAX_PATHS: usize = 4096;

/// One function as the attribute declared it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    pub type_name: String,
    /// The site table, with the paths that reports use.
    pub table: String,
    pub cfgs: Vec<bool>,
    pub slots: u32,
}

impl Unit {
    /// Whether its table is long enough to name every slot. Readers allocate by the slot.
    pub fn is_plausible(&self) -> bool {
        self.slots as usize <= self.table.len()
    }

    /// Whether `cargo probe` inserted its probes, and not the user.
    pub fn is_spliced(&self) -> bool {
        self.table.starts_with("recorded\n")
    }

    /// Replaces each path in the table.
    pub fn rename_files(&mut self, mut rename: impl FnMut(&str) -> String) {
        let record = |record: &str| match record.strip_prefix("file ") {
            Some(path) => format!("file {}\n", rename(path)),
            None => format!("{record}\n"),
        };
        self.table = self.table.split_terminator('\n').map(record).collect();
    }

    pub fn sites(&self) -> Result<Table> {
        let name = &self.type_name;
        let labels = self.table.split('\n').filter(|record| record.starts_with("label")).count();
        ensure!(labels <= MAX_LABELS, "{name} has {labels} labels, and the limit is {MAX_LABELS}");
        let fits = |(site, _): &(DecisionSite, _)| {
            site.conditions.len() <= MAX_CONDITIONS && site.paths.len() <= MAX_PATHS
        };
        decode(self.table.clone().leak(), &self.cfgs, name)
            .filter(|table| table.slots().all(|slot| slot < self.slots))
            .filter(|table| table.decisions.iter().all(fits))
            .with_context(|| format!("the probes of {name} are damaged: {REMEDY}"))
    }
}

//! A function's probes as they are stored.

use super::run_file::REMEDY;
use anyhow::{Context, Result, ensure};
use probe_core::__private::model::function_name;
use probe_core::__private::model::table::{Sites, Table};
use probe_core::DecisionSite;
use probe_tools::stored::intern;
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

    pub fn first_file(&self) -> Option<&str> {
        Table::decode(&self.table)?.files.first().copied()
    }

    /// Replaces each path in the table. `rename` is also shown the table.
    pub fn rename_files(
        &mut self,
        mut rename: impl FnMut(&str, &Table<&str>) -> String,
    ) -> Result<()> {
        let table = Table::decode(&self.table).with_context(|| self.damaged())?;
        self.table = table.clone().map(|path| rename(path, &table), str::to_owned).to_string();
        Ok(())
    }

    pub fn sites(&self) -> Result<Sites> {
        let table = Table::decode(&self.table).with_context(|| self.damaged())?;
        let (name, labels) = (&self.type_name, table.labels.len());
        ensure!(labels <= MAX_LABELS, "{name} has {labels} labels, and the limit is {MAX_LABELS}");
        let fits = |(site, _): &(DecisionSite, _)| {
            site.conditions.len() <= MAX_CONDITIONS && site.paths.len() <= MAX_PATHS
        };
        let holds = |cfg| self.cfgs.get(cfg as usize).copied();
        (table.map(intern, intern).sites(intern(&function_name(name)), holds))
            .filter(|found| found.slots().all(|slot| slot < self.slots))
            .filter(|found| found.decisions.iter().all(fits))
            .with_context(|| self.damaged())
    }

    fn damaged(&self) -> String {
        format!("the probes of {} are damaged: {REMEDY}", self.type_name)
    }
}

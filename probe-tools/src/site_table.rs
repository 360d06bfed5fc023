//! Takes probes from one process to another, where their ids mean nothing.

use probe_core::{Probe, Site};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

/// The sites that a stored trace or profile names, by their ids in the process that wrote it.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct SiteTable(BTreeMap<u32, StoredSite>);

#[derive(Serialize, Deserialize)]
struct StoredSite(#[serde(with = "crate::stored")] Site);

/// The probe of this process for each id in a [`SiteTable`].
pub(crate) struct LocalProbes(BTreeMap<u32, Probe>);

impl SiteTable {
    /// Returns the id under which `probe` is stored.
    pub(crate) fn add(&mut self, probe: Probe) -> u32 {
        let id = probe.id().get();
        self.0.entry(id).or_insert_with(|| StoredSite(probe.site().clone()));
        id
    }

    /// Finds a probe with each site, and inserts one where this process has none.
    pub(crate) fn into_probes(self) -> LocalProbes {
        // Two readers must not each insert a probe for one site, or their data would not add up.
        static INSERTING: Mutex<()> = Mutex::new(());
        let _turn = crate::lock(&INSERTING);
        let all = probe_core::probes();
        let mut by_site: HashMap<_, _> = all.iter().map(|&probe| (probe.site(), probe)).collect();
        let find = |(id, StoredSite(site))| {
            // A macro can give several probes equal sites. In the same program, the id tells which.
            let same = all.get(id as usize).filter(|probe| *probe.site() == site);
            let probe = same.or_else(|| by_site.get(&site)).copied();
            let probe = probe.unwrap_or_else(|| probe_core::insert_probe(site));
            by_site.insert(probe.site(), probe);
            (id, probe)
        };
        LocalProbes(self.0.into_iter().map(find).collect())
    }
}

impl LocalProbes {
    pub(crate) fn get(&self, id: u32) -> Result<Probe, &'static str> {
        self.0.get(&id).copied().ok_or("a probe is missing from the table of sites")
    }
}

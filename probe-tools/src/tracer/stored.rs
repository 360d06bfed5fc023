//! The serialised form of a [`Trace`], in which each site is written once.

use super::{Entry, Trace};
use crate::Captured;
use crate::site_table::{LocalProbes, SiteTable};
use probe_core::{CallId, EventKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::borrow::Cow;
use std::time::Duration;

/// A kind is stored as its index here, so new ones go at the end.
const KINDS: [EventKind; 10] = {
    use EventKind::*;
    [Enter, Return, Unwind, Suspend, Resume, Cancel, ErrorReturn, Occur, Begin, End]
};

#[derive(Serialize, Deserialize)]
struct StoredTrace<'a> {
    sites: SiteTable,
    entries: Vec<StoredEntry<'a>>,
    dropped: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry<'a> {
    kind: usize,
    probe: u32,
    call: Option<u64>,
    thread: u32,
    depth: usize,
    call_site: Option<u32>,
    arguments: Cow<'a, [Captured]>,
    value: Option<Cow<'a, Captured>>,
    time: Duration,
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut sites = SiteTable::default();
        let entries = self.entries.iter().map(|entry| StoredEntry::new(entry, &mut sites));
        let entries = entries.collect::<Result<_, _>>().map_err(ser::Error::custom)?;
        StoredTrace { sites, entries, dropped: self.dropped }.serialize(output)
    }
}

/// A site for which this process has no probe gets an [inserted](probe_core::insert_probe) one.
impl<'de> Deserialize<'de> for Trace {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let StoredTrace { sites, entries, dropped } = StoredTrace::deserialize(input)?;
        let probes = sites.into_probes();
        let entries = entries.into_iter().map(|entry| entry.restore(&probes));
        Ok(Self { entries: entries.collect::<Result<_, _>>().map_err(de::Error::custom)?, dropped })
    }
}

impl<'a> StoredEntry<'a> {
    const UNKNOWN_KIND: &'static str = "an entry has an unknown kind of event";

    fn new(entry: &'a Entry, sites: &mut SiteTable) -> Result<Self, &'static str> {
        Ok(Self {
            kind: KINDS.iter().position(|&kind| kind == entry.kind).ok_or(Self::UNKNOWN_KIND)?,
            probe: sites.add(entry.probe),
            call: entry.call.map(CallId::get),
            thread: entry.thread,
            depth: entry.depth,
            call_site: entry.call_site.map(|probe| sites.add(probe)),
            arguments: Cow::Borrowed(&entry.arguments),
            value: entry.value.as_ref().map(Cow::Borrowed),
            time: entry.time,
        })
    }

    fn restore(self, probes: &LocalProbes) -> Result<Entry, &'static str> {
        Ok(Entry {
            kind: *KINDS.get(self.kind).ok_or(Self::UNKNOWN_KIND)?,
            probe: probes.get(self.probe)?,
            call: self.call.map(CallId::restored),
            thread: self.thread,
            depth: self.depth,
            call_site: self.call_site.map(|id| probes.get(id)).transpose()?,
            arguments: self.arguments.into_owned(),
            value: self.value.map(Cow::into_owned),
            time: self.time,
        })
    }
}

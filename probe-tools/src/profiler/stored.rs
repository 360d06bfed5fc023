//! The serialised form of a [`Profile`], in which each site is written once.

use super::function::Sums;
use super::profile::{Counts, Timeline};
use super::tree::PathSums;
use super::zone::Packed;
use super::{Note, Profile, ThreadProfile};
use crate::site_table::{LocalProbes, SiteTable};
use probe_core::Probe;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

#[derive(Serialize, Deserialize)]
struct StoredProfile<'a> {
    sites: SiteTable,
    functions: Vec<(u32, Cow<'a, Sums>)>,
    /// Each with its probe.
    paths: Vec<(u32, PathSums)>,
    timelines: Vec<StoredTimeline<'a>>,
    counts: Counts,
    zone_cost: Duration,
}

#[derive(Serialize, Deserialize)]
struct StoredTimeline<'a> {
    process: Option<(u32, String)>,
    origin: SystemTime,
    threads: Vec<StoredThread<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredThread<'a> {
    number: u32,
    name: String,
    zones: Cow<'a, [Packed]>,
    /// The zone, probe and text of each.
    notes: Vec<(usize, u32, Cow<'a, str>)>,
}

impl Serialize for Profile {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        StoredProfile::new(self).serialize(output)
    }
}

/// A site for which this process has no probe gets an [inserted](probe_core::insert_probe) one.
impl<'de> Deserialize<'de> for Profile {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        StoredProfile::deserialize(input)?.restore().map_err(de::Error::custom)
    }
}

impl<'a> StoredProfile<'a> {
    fn new(profile: &'a Profile) -> Self {
        let mut sites = SiteTable::default();
        let functions = (profile.functions.values())
            .map(|function| (sites.add(function.probe), Cow::Borrowed(&*function.sums)))
            .collect();
        let paths = profile.tree.sums().map(|(probe, sums)| (sites.add(probe), sums)).collect();
        let timelines = profile.timelines.iter().map(|timeline| StoredTimeline {
            process: timeline.process.clone(),
            origin: timeline.origin,
            threads: timeline
                .threads
                .values()
                .map(|it| StoredThread::new(it, &mut sites))
                .collect(),
        });
        let timelines = timelines.collect();
        let Profile { counts, zone_cost, .. } = *profile;
        Self { sites, functions, paths, timelines, counts, zone_cost }
    }

    fn restore(self) -> Result<Profile, &'static str> {
        let probes = self.sites.into_probes();
        let mut profile =
            Profile { counts: self.counts, zone_cost: self.zone_cost, ..Profile::default() };
        for (id, sums) in &self.functions {
            profile.add_function(probes.get(*id)?, sums);
        }
        let mut paths = Vec::new();
        for (id, sums) in self.paths {
            if sums.caller.is_some_and(|caller| caller >= paths.len()) {
                return Err("a call path comes before its caller");
            }
            paths.push((probes.get(id)?, sums));
        }
        profile.tree.add(paths, usize::MAX);
        let all = probe_core::probes().into();
        for StoredTimeline { process, origin, threads } in self.timelines {
            let threads = threads.into_iter().map(|it| Ok((it.number, it.restore(&probes, &all)?)));
            let threads = threads.collect::<Result<_, &str>>()?;
            profile.timelines.push(Timeline { process, origin, threads });
        }
        Ok(profile)
    }
}

impl<'a> StoredThread<'a> {
    fn new(thread: &'a ThreadProfile, sites: &mut SiteTable) -> Self {
        thread.zones().for_each(|zone| _ = sites.add(zone.probe()));
        let note = |note: &'a Note| (note.zone, sites.add(note.probe), Cow::from(&note.text));
        Self {
            number: thread.number,
            name: thread.name.clone(),
            zones: Cow::Borrowed(&thread.zones),
            notes: thread.notes.iter().map(note).collect(),
        }
    }

    fn restore(
        self,
        probes: &LocalProbes,
        all: &Arc<[Probe]>,
    ) -> Result<ThreadProfile, &'static str> {
        let mut zones = self.zones.into_owned();
        for (later_zones, zone) in zones.iter_mut().rev().enumerate() {
            if !zone.is_well_formed(later_zones) {
                return Err("a zone is malformed");
            }
            zone.probe = probes.get(zone.probe)?.id().get();
        }
        let note = |(zone, id, text): (_, _, Cow<str>)| {
            Ok(Note { zone, probe: probes.get(id)?, text: text.into_owned() })
        };
        let notes = self.notes.into_iter().map(note).collect::<Result<_, &str>>()?;
        Ok(ThreadProfile {
            number: self.number,
            name: self.name,
            zones,
            notes,
            probes: all.clone(),
        })
    }
}

//! The handle to one probe.

use crate::counting::UnitRef;
use crate::leaked::Leaked;
use crate::{NodeKind, Site, SourceSection, SyntaxTag};
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::{cmp, fmt};

/// A probe's number. Ids count up from 0 without gaps, and mean nothing to another process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProbeId(pub(crate) u32);

impl ProbeId {
    /// The number, which is the probe's index in [`probes`](crate::probes).
    #[inline]
    pub fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for ProbeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A point in the program whose executions are counted and can be listened to.
///
/// Probes live as long as the process, and compare by id.
#[derive(Clone, Copy)]
pub struct Probe(pub(crate) Leaked<ProbeData>);

pub(crate) struct ProbeData {
    pub(crate) id: ProbeId,
    pub(crate) site: Site,
    pub(crate) unit: UnitRef,
    pub(crate) slot: u32,
    pub(crate) listeners: Listeners,
}

/// Where events keep a probe's listeners.
#[derive(Default)]
pub(crate) struct Listeners {
    /// Null, or a boxed list that is not empty.
    pub(crate) list: AtomicPtr<()>,
    pub(crate) next_serial: AtomicU32,
}

/// What a unit points at once the registry has read its table.
struct UnitProbes {
    sorted_by_slot: Box<[Probe]>,
}

impl UnitRef {
    /// Only the registry calls this, once.
    pub(crate) fn set_probes(self, sorted_by_slot: Box<[Probe]>) {
        self.probes.store(Box::into_raw(Box::new(UnitProbes { sorted_by_slot })).cast(), Release);
    }

    /// The probes that share `slot`, in the order in which they run.
    #[inline]
    pub(crate) fn probes_in(self, slot: u32) -> &'static [Probe] {
        let probes = self.all_probes();
        let start = if slot == 0 { 0 } else { probes.partition_point(|it| it.0.slot < slot) };
        let length = probes[start..].iter().take_while(|probe| probe.0.slot == slot).count();
        &probes[start..start + length]
    }

    /// That of the function or the event, which has the first slot.
    #[inline]
    pub(crate) fn first_probe(self) -> Option<Probe> {
        self.all_probes().first().copied()
    }

    #[inline]
    fn all_probes(self) -> &'static [Probe] {
        // SAFETY: it is null, or the box of `set_probes`, which is never freed.
        let probes = unsafe { self.probes.load(Acquire).cast::<UnitProbes>().as_ref() };
        probes.map_or(&[], |probes| &probes.sorted_by_slot)
    }
}

impl Probe {
    /// The probe's number in this process.
    pub fn id(self) -> ProbeId {
        self.0.id
    }

    /// The probe's whole description.
    pub fn site(self) -> &'static Site {
        &self.0.get().site
    }

    /// See [`Site::section`].
    pub fn section(self) -> SourceSection {
        self.site().section()
    }

    /// See [`Site::function`].
    pub fn function(self) -> &'static str {
        self.site().function()
    }

    /// See [`Site::kind`].
    pub fn kind(self) -> NodeKind {
        self.site().kind()
    }

    /// See [`Site::is_tagged`].
    pub fn is_tagged(self, tag: SyntaxTag) -> bool {
        self.site().is_tagged(tag)
    }

    /// Whether every execution was counted. If not, [`unmeasured`](crate::unmeasured) lists it.
    pub fn is_measured(self) -> bool {
        !self.0.unit.counts_lost.load(Relaxed)
    }
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Probe {}

impl PartialOrd for Probe {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Probe {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.id().cmp(&other.id())
    }
}

impl Hash for Probe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Probe({}: {})", self.id(), self.site())
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site().fmt(f)
    }
}

//! The handle to one probe.

use crate::events::{Call, Listeners, Value};
use crate::leaked::Leaked;
use crate::unit::UnitRef;
use crate::{NodeKind, Site, SourceSection, SyntaxTag};
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;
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

    /// Records one execution of a probe that was [inserted at run time](crate::insert_probe).
    /// For a function, listeners hear a call that returns at once.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe: only its own code may count it.
    #[inline]
    #[track_caller]
    pub fn hit(self) {
        if self.kind() == NodeKind::Function {
            drop(self.enter());
        } else {
            self.run_time_unit().frame().hit::<0>();
        }
    }

    /// Like [`hit`](Self::hit), for a function of a guest language: listeners hear that the call
    /// has ended when the returned guard is dropped.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe.
    #[inline]
    #[track_caller]
    pub fn enter(self) -> Call {
        self.run_time_unit().enter()
    }

    /// Like [`enter`](Self::enter), with arguments for listeners to see.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe.
    #[track_caller]
    pub fn enter_with(self, arguments: &[Value<'_>]) -> Call {
        let unit = self.run_time_unit();
        if unit.frame().count_heard_entry() {
            unit.announce_call(arguments)
        } else {
            Call::unheard()
        }
    }

    #[inline]
    #[track_caller]
    fn run_time_unit(self) -> UnitRef {
        let unit = self.0.unit;
        assert!(unit.table.is_empty(), "only a probe from `insert_probe` can be hit by hand");
        unit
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

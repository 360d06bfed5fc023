//! The list of all probes, and the listeners that hear of new ones.
//!
//! One lock orders each new probe against each new listener. Whichever comes second makes the
//! call, after unlocking, so a listener hears of a probe exactly once.

use crate::binding::{self, Gate};
use crate::counting::{self, Storage, UnitRef};
use crate::decision::{Decision, DecisionData};
use crate::guarded::Guarded;
use crate::leaked::Leaked;
use crate::probe::{Listeners, ProbeData};
use crate::{Binding, Probe, ProbeId, Site, Unmeasured, UnmeasuredReason, without_events};
use probe_model::table::{self, Table};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Hears of every probe in the process. Closures that take a [`Probe`] are listeners too.
pub trait ProbeListener: Send + Sync + 'static {
    /// Called once for each probe: by [`add_probe_listener`] for those that exist, and later by
    /// the thread that inserts one.
    fn new_probe_inserted(&self, probe: Probe);
}

impl<F: Fn(Probe) + Send + Sync + 'static> ProbeListener for F {
    fn new_probe_inserted(&self, probe: Probe) {
        self(probe);
    }
}

/// Tells `listener` of every existing probe now, and of each new one until the binding is dropped.
pub fn add_probe_listener(listener: impl ProbeListener) -> Binding {
    let gate = Arc::<Gate>::default();
    let own_gate = gate.clone();
    let tell_each = move |probes: &[Probe]| {
        probes.iter().for_each(|&probe| own_gate.pass(|| listener.new_probe_inserted(probe)));
    };
    subscribe(gate, Arc::new(tell_each))
}

/// Hears of probes in batches. It must not panic.
type Subscriber = Arc<dyn Fn(&[Probe]) + Send + Sync>;

pub(crate) fn subscribe(gate: Arc<Gate>, subscriber: Subscriber) -> Binding {
    HAS_HAD_LISTENERS.store(true, SeqCst);
    let existing = with_registry(|registry| {
        registry.subscribers.push(subscriber.clone());
        registry.probes.clone()
    });
    without_events(|| subscriber(&existing));
    // The binding's copy outlives the lock, so that the listener's destructor runs unlocked.
    Binding::new(gate, move || {
        REGISTRY.lock().subscribers.retain(|other| !Arc::ptr_eq(other, &subscriber));
        drop(subscriber);
    })
}

/// Every probe in the process, in order of id.
pub fn probes() -> Vec<Probe> {
    with_registry(|registry| registry.probes.clone())
}

impl ProbeId {
    /// The probe that has this id.
    pub fn probe(self) -> Probe {
        with_registry(|registry| registry.probes[self.get() as usize])
    }
}

/// The probe that has this id, unless that means waiting for the lock.
pub(crate) fn try_find(id: ProbeId) -> Option<Probe> {
    REGISTRY.try_lock()?.probes.get(id.get() as usize).copied()
}

/// Every decision in the process whose paths are all counted.
pub fn decisions() -> Vec<Decision> {
    let is_measured = |decision: &Decision| !decision.0.unit.counts_lost.load(SeqCst);
    with_registry(|registry| registry.decisions.iter().copied().filter(is_measured).collect())
}

/// The annotated code in the process that has no counts, with the reasons.
pub fn unmeasured() -> Vec<Unmeasured> {
    with_registry(|registry| {
        let lost = registry.probes.chunk_by(|a, b| a.0.unit == b.0.unit).map(|unit| unit[0]);
        let lost = lost.filter(|probe| !probe.is_measured()).map(|probe| {
            Unmeasured::new(probe.section(), probe.function(), UnmeasuredReason::CountsLost)
        });
        registry.unmeasured.iter().copied().chain(lost).collect()
    })
}

/// Makes a probe at run time, for an interpreter's guest language or for generated code.
///
/// Call [`Probe::hit`] or [`Probe::enter`] each time that the code runs; tools treat it like any
/// other probe. A probe is never freed, so insert one for each place, not for each execution.
pub fn insert_probe(site: Site) -> Probe {
    let unit = Box::leak(Box::new(Storage::<1>::new("", &[], counting::no_constructor))).unit();
    unit.number("");
    with_registry_then_tell(|registry| registry.add(unit, vec![(site, 0)]));
    unit.probes_in(0)[0]
}

/// Announces the units of a library that is loaded while listeners are attached.
pub(crate) fn unit_registered() {
    if HAS_HAD_LISTENERS.load(SeqCst) {
        with_registry_then_tell(|_| ());
    }
}

static HAS_HAD_LISTENERS: AtomicBool = AtomicBool::new(false);
static REGISTRY: Guarded<Registry> = Guarded::new(Registry {
    probes: Vec::new(),
    decisions: Vec::new(),
    unmeasured: Vec::new(),
    subscribers: Vec::new(),
    newest_read: None,
});

struct Registry {
    probes: Vec<Probe>,
    decisions: Vec<Decision>,
    unmeasured: Vec<Unmeasured>,
    subscribers: Vec<Subscriber>,
    newest_read: Option<UnitRef>,
}

fn with_registry<T>(read: impl FnOnce(&mut Registry) -> T) -> T {
    with_registry_then_tell(|_| ());
    without_events(|| read(&mut REGISTRY.lock()))
}

/// Reads the units that have registered since the last call, lets `add` add more, and announces
/// all the new probes.
fn with_registry_then_tell(add: impl FnOnce(&mut Registry)) {
    without_events(|| {
        let mut registry = REGISTRY.lock();
        let known = registry.probes.len();
        registry.read_new_units();
        add(&mut registry);
        if registry.probes.len() == known {
            return;
        }
        let (new, subscribers) = (registry.probes[known..].to_vec(), registry.subscribers.clone());
        drop(registry);
        for subscriber in subscribers {
            subscriber(&new);
            // If its binding has gone meanwhile, this runs the listener's destructor.
            binding::panics(|| drop(subscriber));
        }
    });
}

impl Registry {
    fn read_new_units(&mut self) {
        let new = counting::registered().take_while(|&unit| Some(unit) != self.newest_read);
        let newest = new.clone().next();
        let mut tables = Vec::new();
        for unit in new.filter(|unit| !table::is_spliced(unit.table)) {
            let function = probe_model::function_name(unit.type_name()).leak();
            let holds = |cfg| unit.cfgs.get(cfg as usize).copied();
            let sites = Table::decode(unit.table).and_then(|table| table.sites(function, holds));
            tables.push((unit, sites.expect("probe-macros has the version of probe-core")));
        }
        self.newest_read = newest.or(self.newest_read);
        // Ids then follow the source, whatever order the linker chose.
        tables.sort_by_key(|(_, table)| table.sites.first().map(|(site, _)| site.section()));
        for (unit, table) in tables {
            self.unmeasured.extend(table.unmeasured);
            let decision = |(site, slots)| {
                Decision(Leaked::new(Box::leak(Box::new(DecisionData { site, unit, slots }))))
            };
            self.decisions.extend(table.decisions.into_iter().map(decision));
            self.add(unit, table.sites);
        }
    }

    fn add(&mut self, unit: UnitRef, sites: Vec<(Site, u32)>) {
        let ids = (self.probes.len() as u32..).map(ProbeId);
        let data = sites.into_iter().zip(ids).map(|((site, slot), id)| ProbeData {
            id,
            site,
            unit,
            slot,
            listeners: Listeners::default(),
        });
        let mut probes: Vec<Probe> =
            data.collect::<Vec<_>>().leak().iter().map(Leaked::new).map(Probe).collect();
        self.probes.extend(&probes);
        probes.sort_by_key(|probe| probe.0.slot);
        unit.set_probes(probes.into());
    }
}

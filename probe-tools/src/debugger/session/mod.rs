//! One stretch of being enabled, and the listeners that it needs.

mod stopping;

use super::breakpoint::Entry;
use super::breakpoints::Breakpoints;
use super::panics;
use super::request::Trigger;
use super::stack::{Stack, Stacks};
use super::stop::{Resume, Stop};
use crate::{Filter, lock};
use probe_core::{Binding, Event, EventKind, NodeKind, Probe, Scope};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

type Handler = Box<dyn FnMut(&Stop) -> Resume + Send>;

/// What outlasts a session.
pub(super) struct Shared {
    pub(super) breakpoints: Breakpoints,
    /// A thread holds the lock for as long as it is stopped.
    pub(super) handler: Mutex<Option<Handler>>,
    pub(super) last_error: Mutex<Option<String>>,
    pub(super) panics: AtomicU64,
}

impl Default for Shared {
    fn default() -> Self {
        Self {
            breakpoints: Breakpoints::new(),
            handler: Mutex::default(),
            last_error: Mutex::default(),
            panics: AtomicU64::default(),
        }
    }
}

pub(super) struct Session {
    pub(super) scope: Scope,
    shared: Arc<Shared>,
    filter: Filter,
    pub(super) stacks: Stacks,
    records_stacks: AtomicBool,
    /// `None` once the session is closed.
    bindings: Mutex<Option<BTreeMap<Watch, Binding>>>,
}

/// What one listener is for. Only `Stacks` hears the same events as another, and none is attached
/// after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Watch {
    Probe(Probe),
    Errors,
    Events,
    Stacks,
}

impl Session {
    pub(super) fn open(shared: Arc<Shared>, scope: &Scope, records_stacks: bool) -> Arc<Self> {
        let session = Arc::new(Self {
            scope: scope.clone(),
            filter: shared.breakpoints.filter(),
            shared,
            stacks: Stacks::default(),
            records_stacks: false.into(),
            bindings: Mutex::new(Some(BTreeMap::new())),
        });
        if records_stacks {
            session.record_stacks();
        }
        let arming = session.clone();
        session.shared.breakpoints.observe(Some(Box::new(move |entries| arming.arm(entries))));
        session
    }

    pub(super) fn close(&self) {
        self.shared.breakpoints.observe(None);
        let _bindings = lock(&self.bindings).take();
    }

    /// Listens to what `entries` wait for, and to nothing else.
    fn arm(self: &Arc<Self>, entries: &[Arc<Entry>]) {
        let mut wanted = Vec::new();
        for entry in entries.iter().filter(|entry| entry.is_enabled()) {
            let watch = |&probe: &Probe| match probe.kind() {
                NodeKind::Event => Watch::Events,
                _ => Watch::Probe(probe),
            };
            wanted.extend(entry.probes.iter().map(watch));
            match entry.request.trigger {
                Trigger::Place(_) | Trigger::Event(_) => {}
                Trigger::Anywhere => self.record_stacks(),
                Trigger::Error => wanted.push(Watch::Errors),
                Trigger::Panic => panics::watch(self),
                Trigger::AllEvents => {
                    wanted.extend([Watch::Errors, Watch::Events]);
                    panics::watch(self);
                }
            }
        }
        if let Some(bindings) = &mut *lock(&self.bindings) {
            bindings.retain(|watch, _| *watch == Watch::Stacks || wanted.contains(watch));
            if !bindings.contains_key(&Watch::Stacks) {
                for watch in wanted {
                    bindings.entry(watch).or_insert_with(|| self.listen(watch));
                }
            }
        }
    }

    fn record_stacks(self: &Arc<Self>) {
        if let Some(bindings) = &mut *lock(&self.bindings) {
            self.records_stacks.store(true, SeqCst);
            bindings.entry(Watch::Stacks).or_insert_with(|| self.listen(Watch::Stacks));
        }
        panics::watch(self);
    }

    fn listen(self: &Arc<Self>, watch: Watch) -> Binding {
        let (filter, session) = (self.filter.clone(), self.clone());
        let select = move |probe: Probe| {
            let is_wanted = match watch {
                Watch::Probe(wanted) => probe == wanted,
                Watch::Errors => probe.kind() == NodeKind::Function,
                Watch::Events => probe.kind() == NodeKind::Event,
                Watch::Stacks => true,
            };
            is_wanted && filter.matches(probe)
        };
        self.scope.add_execution_listener(select, move |event: &Event| {
            // Read once, since another thread may start the recording during this event.
            let is_recorded = session.records_stacks.load(SeqCst);
            if session.is_for(watch, event, is_recorded) {
                session.hear(event, is_recorded);
            }
        })
    }

    /// Gives each event to one listener.
    fn is_for(&self, watch: Watch, event: &Event, is_recorded: bool) -> bool {
        match (watch, event.kind()) {
            (Watch::Stacks, _) => self.stacks.with(|stack| {
                stack.knows_of_panic &= std::thread::panicking();
                !stack.take_claim(event)
            }),
            (Watch::Probe(_), EventKind::Enter)
            | (Watch::Errors, EventKind::ErrorReturn)
            | (Watch::Events, EventKind::Occur | EventKind::Begin) => {
                if is_recorded {
                    self.stacks.with(|stack| stack.claim(event));
                }
                true
            }
            _ => false,
        }
    }

    fn in_stack<T>(&self, access: impl FnOnce(&mut Stack) -> T) -> Option<T> {
        self.records_stacks.load(SeqCst).then(|| self.stacks.with(access))
    }
}

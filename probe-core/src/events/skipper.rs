//! Lets a listener give up a probe that costs it too much.

use super::listeners;
use crate::binding::Gate;
use crate::{Binding, ProbeId, registry};
use std::fmt;
use std::sync::Arc;

/// Spares one execution listener the events of single probes. It comes from
/// [`Binding::skipper`].
///
/// ```
/// use probe_core::{Event, NodeKind, Scope, Site, insert_probe};
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
///
/// static HEARD: AtomicU32 = AtomicU32::new(0);
/// let (probe, scope) = (insert_probe(Site::new(NodeKind::Assign, "f")), Scope::current_thread());
/// let listener = |_: &Event| _ = HEARD.fetch_add(1, Relaxed);
/// let binding = scope.add_execution_listener(move |it| it == probe, listener);
///
/// probe.hit();
/// assert!(binding.skipper().skip(probe.id()));
/// probe.hit();
/// assert_eq!((HEARD.load(Relaxed), scope.counts().get(probe)), (1, 2));
/// ```
#[derive(Clone)]
pub struct Skipper(Arc<Gate>);

impl Binding {
    /// A handle with which an execution listener can give up single probes.
    pub fn skipper(&self) -> Skipper {
        Skipper(self.gate.clone())
    }
}

impl Skipper {
    /// Puts `probe` back on the fast path, where it is only counted. The listener still hears the
    /// end of each call whose start it has heard.
    ///
    /// This neither waits nor allocates, so a listener may call it. It does nothing, and returns
    /// `false`, if another listener needs the probe's events or the runtime is busy. When another
    /// listener chooses the probe later, this one hears it again too.
    pub fn skip(&self, probe: ProbeId) -> bool {
        crate::without_events(|| {
            // Without counts, its events are all that is known of it.
            let probe = registry::try_find(probe).filter(|probe| probe.is_measured())?;
            listeners::try_disarm(probe, |it| Arc::ptr_eq(&it.gate, &self.0)).then_some(())
        })
        .is_some()
    }
}

impl fmt::Debug for Skipper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skipper").finish_non_exhaustive()
    }
}

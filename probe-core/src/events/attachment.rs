//! Attaches an execution listener to the probes that it chooses.

use super::listeners::{Editor, Entry};
use super::{Event, ExecutionListener};
use crate::binding::Gate;
use crate::{Binding, Probe, Scope, lock, registry};
use std::sync::{Arc, Mutex};

pub(super) struct Attachment {
    gate: Arc<Gate>,
    scope: Scope,
    listener: Box<dyn ExecutionListener>,
    probes: Mutex<Vec<Probe>>,
}

pub(crate) fn attach(
    scope: Scope,
    select: impl Fn(Probe) -> bool + Send + Sync + 'static,
    listener: Box<dyn ExecutionListener>,
) -> Binding {
    let gate = Arc::<Gate>::default();
    let attachment =
        Arc::new(Attachment { gate: gate.clone(), scope, listener, probes: Mutex::default() });

    let arming = attachment.clone();
    let arm = move |probe: Probe| {
        if select(probe) {
            let mut editor = Editor::new();
            // Tested under the editor's lock, so that a probe cannot be armed after the detaching.
            if !arming.gate.is_closed() {
                lock(&arming.probes).push(probe);
                editor.add(probe, arming.clone());
            }
        }
    };
    let subscription = registry::subscribe(gate.clone(), Arc::new(arm));

    Binding::new(gate, move || {
        drop(subscription);
        let mut editor = Editor::new();
        for probe in lock(&attachment.probes).drain(..) {
            editor.remove(probe, &attachment);
        }
    })
}

/// Tells `event` to its probe's listeners whose serial number is at most `newest`, and returns the
/// highest such number.
#[inline(always)]
pub(super) fn deliver(event: &Event, newest: u32) -> Option<u32> {
    let mut highest = None;
    event.probe.0.listeners.read(
        #[inline(always)]
        |entries| {
            for Entry { serial, attachment } in entries {
                if *serial > newest {
                    break;
                }
                highest = Some(*serial);
                if attachment.scope.includes_current_thread() {
                    attachment.gate.pass(|| attachment.listener.on_event(event));
                }
            }
        },
    );
    highest
}

//! Attaches an execution listener to the probes that it chooses.

use super::listeners::Editor;
use super::{Event, ExecutionListener};
use crate::binding::Gate;
use crate::{Binding, Probe, Scope, lock, registry};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

pub(super) struct Attachment {
    serial: u32,
    gate: Arc<Gate>,
    scope: Scope,
    listener: Box<dyn ExecutionListener>,
    probes: Mutex<Vec<Probe>>,
}

static NEWEST: AtomicU32 = AtomicU32::new(0);

/// The serial number of the last listener that was attached.
pub(super) fn newest() -> u32 {
    NEWEST.load(SeqCst)
}

pub(crate) fn attach(
    scope: Scope,
    select: impl Fn(Probe) -> bool + Send + Sync + 'static,
    listener: Box<dyn ExecutionListener>,
) -> Binding {
    let gate = Arc::<Gate>::default();
    let serial = NEWEST.fetch_add(1, SeqCst) + 1;
    let attachment = Arc::new(Attachment {
        serial,
        gate: gate.clone(),
        scope,
        listener,
        probes: Mutex::default(),
    });

    let arming = attachment.clone();
    let arm = move |probe: Probe| {
        if select(probe) {
            let mut editor = Editor::new();
            // Tested under the editor's lock, so that a probe cannot be armed after the detaching.
            if !arming.gate.is_closed() {
                lock(&arming.probes).push(probe);
                editor.change(probe, |list| list.push(arming.clone()));
            }
        }
    };
    let subscription = registry::subscribe(gate.clone(), Arc::new(arm));

    Binding::new(gate, move || {
        drop(subscription);
        let mut editor = Editor::new();
        for probe in lock(&attachment.probes).drain(..) {
            editor.change(probe, |list| list.retain(|other| other.serial != serial));
        }
    })
}

/// Tells `event` to its probe's listeners whose serial number is at most `newest`.
#[inline]
pub(super) fn deliver(event: &Event, newest: u32) {
    event.probe.0.listeners.read(|attachments| {
        for attachment in attachments {
            if attachment.serial <= newest && attachment.scope.includes_current_thread() {
                attachment.gate.pass(|| attachment.listener.on_event(event));
            }
        }
    });
}

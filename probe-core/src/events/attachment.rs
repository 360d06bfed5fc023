//! Attaches an execution listener to the probes that it chooses.

use super::listeners::{Editor, Entry};
use super::{CallId, Event, EventKind, ExecutionListener, Taping};
use crate::binding::Gate;
use crate::sys::lock;
use crate::tape::writer::{self, Route};
use crate::tape::{Step, Tape};
use crate::wake::Awake;
use crate::{Binding, Probe, Scope, registry};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub(super) struct Attachment {
    pub(super) gate: Arc<Gate>,
    scope: Scope,
    listener: Box<dyn ExecutionListener>,
    /// A number for its routes, and where it gets tapes.
    tapes: Option<(u32, TapeSource)>,
    probes: Mutex<Vec<Probe>>,
}

type TapeSource = Box<dyn Fn() -> Tape + Send + Sync>;

impl Attachment {
    pub(super) fn route(&self, probe: Probe) -> Route {
        self.tapes.as_ref().map_or(Route::NONE, |(number, _)| Route::new(*number, probe.id()))
    }

    #[inline(always)]
    fn hear(&self, event: &Event) {
        if self.scope.includes_current_thread() {
            let route = self.route(event.probe);
            let is_named = event.taping == Taping::Named && route.takes_calls();
            self.gate.pass(|| match &self.tapes {
                Some((_, next_tape)) if is_named || event.taping == Taping::Plain => {
                    let step = match event.kind {
                        EventKind::Enter | EventKind::Begin => Step::Enter,
                        EventKind::Unwind => Step::Unwind,
                        _ => Step::Return,
                    };
                    if is_named {
                        writer::write_or_ask(
                            route,
                            Step::Name,
                            event.call.map(CallId::get),
                            next_tape,
                        );
                    }
                    writer::write_or_ask(route, step, None, next_tape);
                }
                _ => self.listener.on_event(event),
            });
        }
    }
}

impl Scope {
    /// Attaches `listener` to the probes that `select` chooses, until the binding is dropped.
    ///
    /// `select` is asked once for each probe, present or future; the others stay on the fast path.
    /// Statements of calls already running are heard at once, but not the end of those calls.
    pub fn add_execution_listener(
        &self,
        select: impl Fn(Probe) -> bool + Send + Sync + 'static,
        listener: impl ExecutionListener,
    ) -> Binding {
        attach(self.clone(), select, Box::new(listener), None)
    }

    /// Like [`add_execution_listener`](Self::add_execution_listener), but the entries and exits of
    /// plain functions are written to [`Tape`]s, which costs little more than reading a clock. A
    /// plain function is compiled, not `async`, and has no `values`. All other events go to
    /// `listener`.
    ///
    /// `next_tape` is called as a listener is, whenever a thread needs a tape: for its first mark,
    /// when its tape is full, and after it has left a scope or written another listener's tape. It
    /// must return a tape with room that no other thread writes. A thread holds on to its last
    /// tape until it gets another or ends, and may still mark the exits of running calls there
    /// after the binding is dropped.
    ///
    /// ```
    /// use probe_core::{Event, EventKind, NodeKind, Scope, Tape, probe};
    ///
    /// #[probe]
    /// fn work() {}
    ///
    /// let tape = Tape::new(100, || 7);
    /// let shared = tape.clone();
    /// let _binding = Scope::current_thread().add_tape_listener(
    ///     |probe| probe.kind() == NodeKind::Function,
    ///     |_: &Event| {},
    ///     move || shared.clone(),
    /// );
    /// work();
    /// let marks: Vec<_> = tape.marks_after(0).map(|mark| (mark.kind(), mark.time())).collect();
    /// assert_eq!(marks, [(EventKind::Enter, 7), (EventKind::Return, 7)]);
    /// ```
    pub fn add_tape_listener(
        &self,
        select: impl Fn(Probe) -> bool + Send + Sync + 'static,
        listener: impl ExecutionListener,
        next_tape: impl Fn() -> Tape + Send + Sync + 'static,
    ) -> Binding {
        attach(self.clone(), select, Box::new(listener), Some((false, Box::new(next_tape))))
    }

    /// Like [`add_tape_listener`](Self::add_tape_listener), but spans and the other functions are
    /// written to the tapes too where that is simple, each mark after one that
    /// [names its call](crate::Mark::names_call). A span's marks read as `Enter` and `Return`.
    ///
    /// That holds for a start without values, and for an end without a value on the same thread, if
    /// no future has been suspended there meanwhile. So `listener` may hear the end of a call whose
    /// start is on a tape, even another thread's.
    pub fn add_call_tape_listener(
        &self,
        select: impl Fn(Probe) -> bool + Send + Sync + 'static,
        listener: impl ExecutionListener,
        next_tape: impl Fn() -> Tape + Send + Sync + 'static,
    ) -> Binding {
        attach(self.clone(), select, Box::new(listener), Some((true, Box::new(next_tape))))
    }
}

fn attach(
    scope: Scope,
    select: impl Fn(Probe) -> bool + Send + Sync + 'static,
    listener: Box<dyn ExecutionListener>,
    next_tape: Option<(bool, TapeSource)>,
) -> Binding {
    static LAST_NUMBER: AtomicU32 = AtomicU32::new(0);
    let tapes = next_tape.map(|(takes_calls, source)| {
        (LAST_NUMBER.fetch_add(2, Relaxed) + 2 + u32::from(takes_calls), source)
    });
    let gate = Arc::<Gate>::default();
    let attachment = Arc::new(Attachment {
        gate: gate.clone(),
        scope,
        listener,
        tapes,
        probes: Mutex::default(),
    });

    let arming = attachment.clone();
    // All together, because arming ends with a fence of every thread.
    let arm = move |new: &[Probe]| {
        let mut chosen = Vec::new();
        for &probe in new {
            arming.gate.pass(|| chosen.extend(select(probe).then_some(probe)));
        }
        let mut editor = Editor::new();
        // Tested under the editor's lock, so that a probe cannot be armed after the detaching.
        if !arming.gate.is_closed() {
            lock(&arming.probes).extend(&chosen);
            chosen.into_iter().for_each(|probe| editor.add(probe, arming.clone()));
        }
    };
    let subscription = (registry::subscribe(gate.clone(), Arc::new(arm)), Awake::new());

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
                attachment.hear(event);
            }
        },
    );
    highest
}

/// Tells `event` to the listener whose routes have this number, if it is still attached.
pub(super) fn deliver_to(event: &Event, number: u32) {
    event.probe.0.listeners.read(|entries| {
        let mut attachments = entries.iter().map(|entry| &entry.attachment);
        if let Some(it) = attachments.find(|it| it.route(event.probe).listener() == number) {
            it.hear(event);
        }
    });
}

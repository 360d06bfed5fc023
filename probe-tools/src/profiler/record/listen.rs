//! Chooses the probes, and says what each event means for a run.

use super::Run;
use crate::Filter;
use crate::profiler::Ending;
use probe_core::{Binding, CallId, Event, EventKind, NodeKind, Probe, Scope};
use std::collections::HashSet;
use std::sync::Arc;

/// Attaches one listener to the probes that can be timed, and one to those that cannot.
pub(crate) fn listen(run: &Arc<Run>, scope: &Scope, filter: &Filter) -> [Binding; 2] {
    let hiding = probe_core::probes().into_iter().filter(|probe| probe.site().hides_suspensions());
    let hiding: HashSet<&str> = hiding.map(Probe::function).collect();
    let select = |wants_timed: bool| {
        let (filter, hiding) = (filter.clone(), hiding.clone());
        move |probe: Probe| {
            let is_timed = match probe.kind() {
                NodeKind::Function => !probe.site().hides_suspensions(),
                // A span may be held across its function's hidden `.await`.
                NodeKind::Event => !hiding.contains(probe.function()),
                _ => return false,
            };
            is_timed == wants_timed && filter.matches(probe)
        }
    };
    let (timing, taping, counting) = (run.clone(), run.clone(), run.clone());
    let timed = scope.add_call_tape_listener(
        select(true),
        move |event: &Event| time(&timing, event),
        move || taping.tape(),
    );
    if let Some(skipping) = &run.skipping {
        skipping.skipper.get_or_init(|| timed.skipper());
    }
    [
        timed,
        scope.add_execution_listener(select(false), move |event: &Event| count(&counting, event)),
    ]
}

#[inline]
fn time(run: &Run, event: &Event) {
    let (probe, call) = (event.probe().id().get(), event.call().map_or(0, CallId::get));
    let ending = match event.kind() {
        EventKind::Enter => return run.enter(probe, call),
        EventKind::Return | EventKind::End => Ending::Returned,
        EventKind::ErrorReturn => Ending::Failed,
        EventKind::Unwind => Ending::Unwound,
        EventKind::Cancel => Ending::Cancelled,
        EventKind::Suspend => return run.suspend(call),
        EventKind::Resume => return run.resume(probe, call),
        EventKind::Occur => return run.note(event),
        EventKind::Begin => return begin(run, event, call),
        _ => return,
    };
    run.leave(call, ending);
}

#[inline(never)]
fn begin(run: &Run, event: &Event, call: u64) {
    run.enter(event.probe().id().get(), call);
    if event.value().is_some() {
        run.note(event);
    }
}

fn count(run: &Run, event: &Event) {
    match event.kind() {
        EventKind::Enter | EventKind::Begin => run.count(event.probe().id().get()),
        EventKind::Occur => run.note(event),
        _ => {}
    }
}

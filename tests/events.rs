//! Which events a listener hears, and in what order.

mod runtime_support;

use probe_core::EventKind::{Cancel, Enter, Resume, Return, Suspend, Unwind};
use probe_core::{Binding, Event, EventKind, NodeKind, Probe, Scope, Site, SyntaxTag, probe};
use runtime_support::{OnDrop, elsewhere, guest_probe, pause, poll, probes_of, short_name};
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::thread::{self, ThreadId};

/// What can be kept of an event, which borrows its values.
#[derive(Clone, Copy)]
struct Seen {
    kind: EventKind,
    probe: Probe,
    call: Option<probe_core::CallId>,
}

struct Recorder {
    heard: Arc<Mutex<Vec<(Seen, ThreadId)>>>,
    _binding: Binding,
}

impl Recorder {
    fn new(scope: &Scope, select: impl Fn(Probe) -> bool + Send + Sync + 'static) -> Self {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let list = heard.clone();
        let record = move |event: &Event| {
            let seen = Seen { kind: event.kind(), probe: event.probe(), call: event.call() };
            list.lock().unwrap().push((seen, thread::current().id()));
        };
        Self { heard, _binding: scope.add_execution_listener(select, record) }
    }

    fn functions(scope: &Scope) -> Self {
        Self::new(scope, |probe| probe.is_tagged(SyntaxTag::Function))
    }

    fn each<T>(&self, part: impl Fn(Seen) -> T) -> Vec<T> {
        self.heard.lock().unwrap().iter().map(|&(event, _)| part(event)).collect()
    }

    fn kinds(&self) -> Vec<EventKind> {
        self.each(|event| event.kind)
    }

    fn named(&self) -> Vec<(EventKind, &'static str)> {
        self.each(|event| (event.kind, short_name(event.probe)))
    }
}

#[probe]
fn call<T>(work: impl FnOnce() -> T) -> T {
    let result = work();
    std::convert::identity(result)
}

#[probe]
fn leaf() {}

#[probe]
fn choose(flag: bool) -> u8 {
    if flag {
        return 1;
    }
    0
}

#[probe]
async fn outer(fails: bool) {
    inner(fails).await;
}

#[probe]
async fn inner(fails: bool) {
    pause().await;
    assert!(!fails);
}

#[test]
fn calls_nest_and_each_has_its_own_id() {
    let recorder = Recorder::functions(&Scope::current_thread());
    call(|| call(|| ()));
    assert_eq!(recorder.kinds(), [Enter, Enter, Return, Return]);
    let ids = recorder.each(|event| event.call.unwrap());
    assert_eq!((ids[0], ids[1]), (ids[3], ids[2]));
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn call_ids_differ_between_threads() {
    let scope = Scope::current_thread();
    let recorder = Recorder::functions(&scope);
    (0..10).for_each(|_| elsewhere(scope.wrap(|| (leaf(), leaf()).0)));
    assert_eq!(recorder.each(|event| event.call).iter().collect::<HashSet<_>>().len(), 20);
}

#[test]
fn statements_and_outcomes_are_heard_in_the_order_that_they_run() {
    let recorder = Recorder::new(&Scope::current_thread(), |_| true);
    choose(true);
    let expected = [
        (Enter, NodeKind::Function, true),
        (Enter, NodeKind::If, false),
        (Enter, NodeKind::Outcome, false),
        (Enter, NodeKind::Return, false),
        (Return, NodeKind::Function, true),
    ];
    assert_eq!(recorder.each(|e| (e.kind, e.probe.kind(), e.call.is_some())), expected);
}

#[test]
fn a_listener_does_not_hear_a_probe_that_shares_a_counter_with_its_own() {
    let first_statement = probes_of("call")[1];
    let recorder = Recorder::new(&Scope::current_thread(), move |probe| probe == first_statement);
    call(|| ());
    assert_eq!(recorder.each(|event| event.probe), [first_statement]);
}

#[test]
fn a_destructor_s_call_returns_while_its_caller_unwinds() {
    let recorder = Recorder::functions(&Scope::current_thread());
    let fail = || {
        let _guard = OnDrop(leaf);
        panic!("in a probed call");
    };
    catch_unwind(|| call(fail)).unwrap_err();
    let expected = [(Enter, "call"), (Enter, "leaf"), (Return, "leaf"), (Unwind, "call")];
    assert_eq!(recorder.named(), expected);
}

#[test]
fn a_future_keeps_its_call_id_when_it_changes_thread() {
    let scope = Scope::current_thread();
    let recorder = Recorder::functions(&scope);
    let mut future = Box::pin(scope.wrap_future(outer(false)));
    assert_eq!(recorder.kinds(), [], "a future enters at its first poll");
    assert_eq!(poll(&mut future), Poll::Pending);
    assert_eq!(elsewhere(|| poll(&mut future)), Poll::Ready(()));

    let here = [(Enter, "outer"), (Enter, "inner"), (Suspend, "inner"), (Suspend, "outer")];
    let there = [(Resume, "outer"), (Resume, "inner"), (Return, "inner"), (Return, "outer")];
    assert_eq!(recorder.named(), [here, there].concat());
    let calls = recorder.each(|event| (event.probe, event.call.unwrap()));
    assert_eq!(calls.iter().collect::<HashSet<_>>().len(), 2);
    let heard = recorder.heard.lock().unwrap();
    let is_here: Vec<_> = heard.iter().map(|(_, id)| *id == thread::current().id()).collect();
    assert_eq!(is_here, [[true; 4], [false; 4]].concat());
}

#[test]
fn a_suspended_future_that_is_dropped_is_cancelled_from_the_inside_out() {
    let scope = Scope::current_thread();
    let recorder = Recorder::functions(&scope);
    let mut future = Box::pin(scope.wrap_future(outer(false)));
    assert!(poll(&mut future).is_pending());
    elsewhere(|| drop(future));
    assert_eq!(recorder.named()[4..], [(Cancel, "inner"), (Cancel, "outer")]);
}

#[test]
fn a_future_that_panics_unwinds() {
    let recorder = Recorder::functions(&Scope::current_thread());
    let mut future = Box::pin(outer(true));
    assert!(poll(&mut future).is_pending());
    catch_unwind(AssertUnwindSafe(|| poll(&mut future))).unwrap_err();
    drop(future);
    assert_eq!(recorder.kinds()[4..], [Resume, Resume, Unwind, Unwind]);
}

#[test]
fn a_future_that_a_destructor_finishes_during_a_panic_returns() {
    let recorder = Recorder::functions(&Scope::current_thread());
    let mut future = Box::pin(inner(false));
    assert!(poll(&mut future).is_pending());
    let fail = AssertUnwindSafe(|| {
        let _guard = OnDrop(|| _ = poll(&mut future));
        panic!("outside the future");
    });
    catch_unwind(fail).unwrap_err();
    assert_eq!(recorder.kinds(), [Enter, Suspend, Resume, Return]);
}

#[test]
fn a_listener_attached_during_a_call_hears_its_statements_but_not_its_end() {
    let scope = Scope::current_thread();
    let earlier = Recorder::functions(&scope);
    let late = call(|| Recorder::new(&scope, |_| true));
    assert_eq!(late.each(|event| (event.kind, event.probe)), [(Enter, probes_of("call")[2])]);
    assert_eq!(earlier.kinds(), [Enter, Return]);
}

#[test]
fn a_call_that_begins_while_a_listener_is_being_attached_is_not_heard_to_end() {
    let function = probe_core::insert_probe(Site::new(NodeKind::Function, "guest"));
    let earlier = Recorder::new(&Scope::process(), move |probe| probe == function);
    let running = Arc::new(Mutex::new(None));
    let begun = running.clone();
    let late = Recorder::new(&Scope::process(), move |probe| {
        if probe == function {
            *begun.lock().unwrap() = Some(elsewhere(|| function.enter()));
        }
        probe == function
    });
    drop(running.lock().unwrap().take());
    assert_eq!((earlier.kinds(), late.kinds()), (vec![Enter, Return], vec![]));
}

#[test]
fn a_run_time_function_ends_whether_it_is_entered_or_hit() {
    let recorder = Recorder::new(&Scope::current_thread(), |_| true);
    let function = probe_core::insert_probe(Site::new(NodeKind::Function, "main"));
    let running = function.enter();
    guest_probe().hit();
    drop(running);
    function.hit();
    let expected = [(Enter, "main"), (Enter, "guest"), (Return, "main")];
    assert_eq!(recorder.named(), [&expected[..], &[(Enter, "main"), (Return, "main")]].concat());
}

#[test]
fn a_narrow_listener_does_not_hear_other_threads() {
    let recorder = Recorder::functions(&Scope::current_thread());
    elsewhere(|| choose(true));
    leaf();
    assert_eq!(recorder.named(), [(Enter, "leaf"), (Return, "leaf")]);
}

#[test]
fn probes_are_counted_but_not_heard_without_events() {
    let scope = Scope::current_thread();
    let recorder = Recorder::functions(&scope);
    probe_core::without_events(leaf);
    assert_eq!((recorder.kinds(), scope.counts().get(probes_of("leaf")[0])), (vec![], 1));
}

//! Listeners that take the calls of plain functions on tapes.

use probe_core::EventKind::{Enter, Return, Unwind};
use probe_core::{Binding, Event, EventKind, NodeKind, Scope, Tape, probe, without_events};
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};
use std::thread;

/// The tests run side by side, and a function takes the shortest way only while it has one
/// listener. So each test listens to functions of its own.
struct Deck {
    tapes: Arc<Mutex<Vec<Tape>>>,
    events: Arc<Mutex<Vec<EventKind>>>,
    binding: Binding,
}

impl Deck {
    fn new(scope: &Scope, test: &'static str, capacity: usize, clock: fn() -> u64) -> Self {
        let (tapes, events) = (Arc::<Mutex<Vec<Tape>>>::default(), Arc::<Mutex<Vec<_>>>::default());
        let (own_tapes, own_events) = (tapes.clone(), events.clone());
        let binding = scope.add_tape_listener(
            move |probe| probe.kind() == NodeKind::Function && probe.function().contains(test),
            move |event: &Event| own_events.lock().unwrap().push(event.kind()),
            move || {
                let tape = Tape::new(capacity, clock);
                own_tapes.lock().unwrap().push(tape.clone());
                tape
            },
        );
        Self { tapes, events, binding }
    }

    fn kinds(&self) -> Vec<EventKind> {
        let tapes = self.tapes.lock().unwrap();
        tapes.iter().flat_map(|tape| tape.marks_after(0)).map(|mark| mark.kind()).collect()
    }
}

#[test]
fn marks_run_on_over_full_tapes() {
    #[probe]
    fn nest(depth: u32) {
        if depth > 0 {
            nest(depth - 1);
        }
    }
    for capacity in 1..8 {
        let deck = Deck::new(&Scope::current_thread(), "full_tapes", capacity, || u64::MAX - 5);
        nest(2);
        assert_eq!(deck.kinds(), [Enter, Enter, Enter, Return, Return, Return]);
        let tapes = deck.tapes.lock().unwrap();
        assert_eq!(tapes.len(), 6_usize.div_ceil(capacity));
        let mark = tapes[0].marks_after(0).next().unwrap();
        let function = probe_core::probes()[mark.probe_id().get() as usize].function();
        assert_eq!((mark.time(), function.rsplit("::").next()), (u64::MAX - 5, Some("nest")));
        assert_eq!(tapes[0].marks_after(100).len(), 0);
    }
}

#[test]
fn a_call_made_while_unwinding_returns() {
    struct Tidy;
    impl Drop for Tidy {
        #[probe]
        fn drop(&mut self) {}
    }
    #[probe]
    fn fail() {
        let _tidy = Tidy;
        std::panic::resume_unwind(Box::new(()));
    }
    let deck = Deck::new(&Scope::current_thread(), "while_unwinding", 99, || 0);
    for _ in 0..2 {
        catch_unwind(fail).unwrap_err();
    }
    assert_eq!(deck.kinds(), [Enter, Enter, Return, Unwind].repeat(2));
}

#[test]
fn a_function_with_values_goes_to_the_listener() {
    #[probe(values)]
    fn shown(_n: u32) {}
    let deck = Deck::new(&Scope::current_thread(), "with_values", 99, || 0);
    shown(1);
    assert_eq!((deck.kinds(), &*deck.events.lock().unwrap()), (vec![], &vec![Enter, Return]));
}

#[test]
fn a_thread_stops_marking_when_it_leaves_the_scope_or_is_muted() {
    #[probe]
    fn work() {}
    let scope = Scope::current_thread();
    let deck = Deck::new(&scope, "leaves_the_scope", 99, || 0);
    let visitor = move || {
        scope.run(|| {
            work();
            without_events(work);
        });
        work();
    };
    thread::spawn(visitor).join().unwrap();
    assert_eq!(deck.kinds(), [Enter, Return]);
}

#[test]
fn a_second_listener_may_come_and_go_during_calls() {
    #[probe]
    fn around<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let deck = || Deck::new(&Scope::current_thread(), "second_listener", 99, || 0);
    let first = deck();
    around(|| ());
    let second = around(|| {
        let second = deck();
        around(|| ());
        second
    });
    assert_eq!(second.kinds(), [Enter, Return]);
    around(|| drop(second));
    around(|| ());
    let one = [Enter, Return];
    assert_eq!(first.kinds(), [&one[..], &[Enter], &one, &[Return], &one, &one].concat());
}

#[test]
fn a_listener_to_the_first_statement_is_not_passed_over() {
    #[probe]
    fn work() -> u32 {
        1
    }
    let (scope, heard) = (Scope::current_thread(), Arc::new(Mutex::new(0)));
    let (deck, own_heard) = (Deck::new(&scope, "first_statement", 99, || 0), heard.clone());
    let _binding = scope.add_execution_listener(
        |probe| probe.function().contains("first_statement") && probe.kind() != NodeKind::Function,
        move |_: &Event| *own_heard.lock().unwrap() += 1,
    );
    assert_eq!(work() + work(), 2);
    assert_eq!((deck.kinds(), *heard.lock().unwrap()), ([Enter, Return].repeat(2), 2));
}

#[test]
fn a_probed_clock_is_not_marked() {
    #[probe]
    fn clock() -> u64 {
        3
    }
    let deck = Deck::new(&Scope::current_thread(), "probed_clock", 99, clock);
    assert_eq!(clock() + clock(), 6);
    assert_eq!(deck.kinds(), [Enter, Return].repeat(2));
}

#[test]
fn a_tape_without_room_counts_as_the_listener_s_panic() {
    #[probe]
    fn work() {}
    let deck = Deck::new(&Scope::current_thread(), "without_room", 0, || 0);
    work();
    assert_eq!((deck.kinds(), deck.binding.panics()), (vec![], 2));
}

#[test]
fn a_span_goes_on_the_tape_after_its_name_unless_it_has_a_value() {
    let (tape, heard) = (Tape::new(64, || 7), Arc::new(Mutex::new(Vec::new())));
    let (own_tape, own_heard) = (tape.clone(), heard.clone());
    let _binding = Scope::current_thread().add_call_tape_listener(
        |probe| probe.function().contains("a_span_goes_on_the_tape"),
        move |event: &Event| own_heard.lock().unwrap().push(event.kind()),
        move || own_tape.clone(),
    );
    {
        let _outer = probe_core::event_span!("test", "outer");
        let _inner = probe_core::event_span!("test", "inner");
        let _valued = probe_core::event_span!("test", "valued", 3);
    }
    let marks = Vec::from_iter(tape.marks_after(0));
    let pairs = marks.chunks(2).map(|pair| (pair[0].names_call().unwrap(), pair[1].kind()));
    let (calls, kinds): (Vec<u64>, Vec<EventKind>) = pairs.unzip();
    assert_eq!(kinds, [Enter, Enter, Return, Return, Return]);
    assert_eq!((calls[3], calls[4]), (calls[1], calls[0]));
    assert!(calls[0] != calls[1] && !calls[..2].contains(&calls[2]));
    assert_eq!(*heard.lock().unwrap(), [EventKind::Begin]);
}

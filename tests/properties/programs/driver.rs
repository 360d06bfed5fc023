// The rest of a generated program: it runs `FUNCTIONS` under each listener and prints what it saw.

mod dice;

use dice::Dice;
use probe_core::{Binding, Event, EventKind, NodeKind, Probe, Scope, Tape, probe};
use std::cell::RefCell;
use std::panic::{catch_unwind, resume_unwind};
use std::task::{Context, Poll, Waker};

thread_local!(static DICE: RefCell<Dice> = const { RefCell::new(Dice::START) });

fn pick(sides: u64) -> u64 {
    DICE.with_borrow_mut(|dice| dice.throw(sides)).unwrap_or_else(|| resume_unwind(Box::new(())))
}

fn flip() -> bool {
    pick(2) == 1
}

/// Its destructor may panic.
struct Fragile;

impl Drop for Fragile {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            flip();
        }
    }
}

fn catch(body: fn() -> Result<(), ()>) {
    let _ = catch_unwind(body);
}

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

fn pause() -> impl Future<Output = ()> {
    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    std::future::poll_fn(move |_| polls.next().unwrap())
}

fn name(probe: Probe) -> String {
    probe.site().outcome().map_or_else(|| probe.kind().to_string(), |it| format!("{it:?}"))
}

fn show(probe: Probe, kind: EventKind) {
    println!("{} {} {kind:?}", probe.section().line(), name(probe));
}

fn round(listen: impl FnOnce(&Scope) -> Binding) {
    DICE.set(Dice::START);
    let scope = Scope::current_thread();
    let binding = listen(&scope);
    for function in FUNCTIONS {
        for _ in 0..dice::CALLS {
            DICE.with_borrow_mut(|dice| dice.fuel = dice::FUEL);
            catch(*function);
        }
    }
    assert_eq!(binding.panics(), 0);
    let counts = scope.counts();
    let counts = counts.iter().map(|(it, count)| (it.section().line(), name(it), count));
    let mut counts: Vec<_> = counts.filter(|(_, _, count)| *count > 0).collect();
    counts.sort();
    counts.iter().for_each(|(line, name, count)| println!("{line} {name} x{count}"));
}

fn main() {
    let listener = |event: &Event| show(event.probe(), event.kind());
    round(|scope| scope.add_execution_listener(|_| false, listener));
    round(|scope| scope.add_execution_listener(|_| true, listener));
    for part in 0..3 {
        let select = move |it: Probe| dice::is_in_part(part, it.section().line(), &name(it));
        round(|scope| scope.add_execution_listener(select, listener));
    }
    let tape = Tape::new(1 << 16, || 0);
    let (own, is_function) = (tape.clone(), |it: Probe| it.kind() == NodeKind::Function);
    round(|scope| scope.add_tape_listener(is_function, |_: &Event| {}, move || own.clone()));
    let probes = probe_core::probes();
    let probe = |id| *probes.iter().find(|probe| probe.id() == id).unwrap();
    tape.marks_after(0).for_each(|mark| show(probe(mark.probe_id()), mark.kind()));
}

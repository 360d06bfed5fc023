//! Execution listeners that misbehave, and what becomes of them after they are detached.

mod runtime_support;

use probe_core::{Binding, Event, EventKind, ExecutionListener, Probe, Scope, probe};
use runtime_support::{OnDrop, guest_probe, probes_of, short_name};
use std::panic::{catch_unwind, panic_any};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;
use std::{fs, io, thread};

fn listen(probe: Probe, listener: impl ExecutionListener) -> Binding {
    Scope::process().add_execution_listener(move |other| other == probe, listener)
}

fn count(probe: Probe) -> (Binding, Arc<AtomicU64>) {
    let heard = Arc::new(AtomicU64::new(0));
    let own = heard.clone();
    (listen(probe, move |_: &Event| _ = own.fetch_add(1, SeqCst)), heard)
}

/// A value for a listener to own, and a wait for its drop. A thread of another test may be the one
/// that frees the listener, so that cannot be asserted at once. The limit only ends a failing test.
fn watched() -> (mpsc::Sender<()>, impl FnOnce() -> bool) {
    let (token, gone) = mpsc::channel();
    let disconnected = Err(mpsc::RecvTimeoutError::Disconnected);
    (token, move || gone.recv_timeout(Duration::from_secs(60)) == disconnected)
}

#[test]
fn a_listener_that_panics_disturbs_neither_the_program_nor_other_listeners() {
    let probe = guest_probe();
    let faulty = listen(probe, |_: &Event| panic!("in a listener"));
    let (_binding, heard) = count(probe);
    probe.hit();
    probe.hit();
    assert_eq!((faulty.panics(), heard.load(SeqCst)), (2, 2));
}

#[test]
fn a_panic_whose_payload_panics_too_is_contained() {
    let probe = guest_probe();
    let faulty = listen(probe, |_: &Event| panic_any(OnDrop(|| panic!("in a payload"))));
    probe.hit();
    assert_eq!(faulty.panics(), 1);
}

#[test]
fn a_listener_may_panic_while_the_program_unwinds() {
    #[probe]
    fn fail() {
        panic!("in the program");
    }
    let faulty = listen(probes_of("fail")[0], |e: &Event| assert_ne!(e.kind(), EventKind::Unwind));
    let payload = catch_unwind(fail).unwrap_err();
    assert_eq!((payload.downcast_ref(), faulty.panics()), (Some(&"in the program"), 1));
}

#[test]
fn probes_hit_inside_a_listener_are_counted_but_not_heard() {
    let probe = guest_probe();
    let _reentrant = listen(probe, move |_: &Event| probe.hit());
    let (_binding, heard) = count(probe);
    probe.hit();
    assert_eq!((Scope::process().counts().get(probe), heard.load(SeqCst)), (2, 1));
}

#[test]
fn a_listener_may_attach_another_to_its_own_probe() {
    let (probe, added) = (guest_probe(), Arc::new(Mutex::new(None)));
    let slot = added.clone();
    let _binding = listen(probe, move |_: &Event| {
        _ = slot.lock().unwrap().get_or_insert_with(|| count(probe))
    });
    probe.hit();
    probe.hit();
    assert_eq!(added.lock().unwrap().as_ref().unwrap().1.load(SeqCst), 1);
}

#[test]
fn a_listener_may_drop_its_own_binding_and_is_freed_after_it_returns() {
    let (probe, own) = (guest_probe(), Arc::new(Mutex::new(None)));
    let (slot, (calls, heard)) = (own.clone(), mpsc::channel());
    *own.lock().unwrap() = Some(listen(probe, move |_: &Event| {
        drop(slot.lock().unwrap().take());
        calls.send(()).unwrap();
    }));
    probe.hit();
    probe.hit();
    assert_eq!(heard.try_recv(), Ok(()));
    let after = heard.recv_timeout(Duration::from_secs(60));
    assert_eq!(after, Err(mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn detaching_frees_a_listener_and_leaves_the_others() {
    let (probe, (token, is_freed)) = (guest_probe(), watched());
    let binding = listen(probe, move |_: &Event| token.send(()).unwrap());
    let (_other, heard) = count(probe);
    drop(binding);
    probe.hit();
    assert!(is_freed());
    assert_eq!(heard.load(SeqCst), 1);
}

#[test]
fn a_listener_outlives_its_binding_while_another_thread_is_calling_it() {
    let (probe, step) = (guest_probe(), Arc::new(Barrier::new(2)));
    let ((token, is_freed), dropped) = (watched(), Arc::new(AtomicBool::new(false)));
    let (flag, inside) = (dropped.clone(), step.clone());
    let owned = (OnDrop(move || flag.store(true, SeqCst)), token);
    let binding = listen(probe, move |_: &Event| {
        let _owned = &owned;
        inside.wait();
        inside.wait();
    });
    let caller = thread::spawn(move || probe.hit());
    step.wait();
    drop(binding);
    let dropped_early = dropped.load(SeqCst);
    step.wait();
    caller.join().unwrap();
    assert!(!dropped_early);
    assert!(is_freed());
}

#[test]
fn a_listener_misses_nothing_while_others_come_and_go() {
    let probe = guest_probe();
    let (_binding, heard) = count(probe);
    let (token, all_are_freed) = watched();
    thread::scope(|threads| {
        let hitters = [(); 3].map(|()| threads.spawn(|| (0..50_000).for_each(|_| probe.hit())));
        while !hitters.iter().all(|hitter| hitter.is_finished()) {
            let token = token.clone();
            drop(listen(probe, move |_: &Event| _ = std::hint::black_box(&token)));
        }
    });
    drop(token);
    assert_eq!(heard.load(SeqCst), 150_000);
    assert!(all_are_freed());
}

#[test]
fn the_program_s_last_os_error_survives_a_listener() {
    #[probe]
    fn error_after_failure() -> io::ErrorKind {
        let _ = fs::metadata("no such file");
        io::Error::last_os_error().kind()
    }
    let fail = |_: &Event| _ = fs::create_dir(std::env::temp_dir()).unwrap_err();
    let binding = Scope::current_thread()
        .add_execution_listener(|p| short_name(p) == "error_after_failure", fail);
    assert_eq!((error_after_failure(), binding.panics()), (io::ErrorKind::NotFound, 0));
}

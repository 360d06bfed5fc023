//! Listeners that panic, re-enter, attach others and detach themselves, on several threads at once.

use crate::runtime_support::guest_probe;
use crate::{beside, wait_until};
use probe_core::{Binding, Event, ExecutionListener, Probe, Scope};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

fn listen(probe: Probe, listener: impl ExecutionListener) -> Binding {
    Scope::process().add_execution_listener(move |other| other == probe, listener)
}

#[test]
fn unruly_listeners_cost_a_steady_one_nothing_and_are_all_freed() {
    static HEARD: AtomicU64 = AtomicU64::new(0);
    static REENTRIES: AtomicU64 = AtomicU64::new(0);
    let (probe, (token, all_freed)) = (guest_probe(), mpsc::channel::<()>());
    let _steady = listen(probe, |_: &Event| _ = HEARD.fetch_add(1, SeqCst));
    let panicking = listen(probe, |_: &Event| std::panic::resume_unwind(Box::new(())));

    let hit = |_, is_over: &AtomicBool| {
        (0..).take_while(|_| !is_over.load(SeqCst)).map(|_| probe.hit()).count() as u64
    };
    let hits = beside(3, hit, || {
        for _ in 0..100 {
            let own = Arc::new(Mutex::new(None));
            let (slot, token) = (own.clone(), token.clone());
            let unruly = move |_: &Event| {
                REENTRIES.fetch_add(1, SeqCst);
                probe.hit();
                let token = token.clone();
                let _brief = listen(probe, move |_: &Event| _ = std::hint::black_box(&token));
                let _own: Option<Binding> = slot.lock().unwrap().take();
                std::panic::resume_unwind(Box::new(()));
            };
            let binding = listen(probe, unruly);
            *own.lock().unwrap() = Some(binding);
            wait_until(|| own.lock().unwrap().is_none());
        }
    });

    let hits: u64 = hits.iter().sum();
    assert_eq!((HEARD.load(SeqCst), panicking.panics()), (hits, hits));
    assert_eq!(Scope::process().counts().get(probe), hits + REENTRIES.load(SeqCst));
    drop(token);
    // Another test's thread may be the one that frees them. The limit only ends a failing test.
    let freed = all_freed.recv_timeout(Duration::from_secs(60));
    assert_eq!(freed, Err(mpsc::RecvTimeoutError::Disconnected));
}

//! Tapes that are written from signal handlers and by threads that are ending.

use crate::runtime_support::{elsewhere, probes_of, short_name};
use crate::{beside, wait_until};
use probe_core::{Binding, Event, EventKind, NodeKind, Probe, Scope, Tape, probe};
use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

unsafe extern "C" {
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn pthread_self() -> usize;
    fn pthread_kill(thread: usize, signal: c_int) -> c_int;
    safe fn pthread_key_create(key: &mut c_uint, at_end: extern "C" fn(*mut c_void)) -> c_int;
    safe fn pthread_setspecific(key: c_uint, value: *const c_void) -> c_int;
}

fn listen(names: &'static [&str], next_tape: impl Fn() -> Tape + Send + Sync + 'static) -> Binding {
    let select = |it: Probe| it.kind() == NodeKind::Function && names.contains(&short_name(it));
    Scope::process().add_tape_listener(select, |_: &Event| panic!("not plain"), next_tape)
}

/// How many calls of `function` the tapes of one thread hold. They must nest, in order of time.
fn calls_on(tapes: &[Tape], function: &str) -> u64 {
    let (id, mut open, mut calls, mut time) = (probes_of(function)[0].id(), Vec::new(), 0, 0);
    for mark in tapes.iter().flat_map(|tape| tape.marks_after(0)) {
        assert!(std::mem::replace(&mut time, mark.time()) < mark.time());
        if mark.kind() == EventKind::Enter {
            open.push(mark.probe_id());
        } else {
            assert_eq!((open.pop(), mark.kind()), (Some(mark.probe_id()), EventKind::Return));
            calls += u64::from(mark.probe_id() == id);
        }
    }
    calls
}

fn tick() -> u64 {
    static TICKS: AtomicU64 = AtomicU64::new(1);
    TICKS.fetch_add(1, SeqCst)
}

/// A handler that interrupts the writing of a mark is counted, but not marked.
#[test]
fn signal_handlers_leave_a_tape_well_nested() {
    const SIGUSR1: c_int = 10;
    const SIGNALS: u64 = 150;
    static HANDLED: AtomicU64 = AtomicU64::new(0);
    static TARGET: AtomicUsize = AtomicUsize::new(0);
    static IS_SENT: AtomicBool = AtomicBool::new(false);
    #[probe]
    extern "C" fn handler(_: c_int) {
        HANDLED.fetch_add(1, SeqCst);
    }
    #[probe]
    fn interrupted() {}
    extern "C" fn ignore(_: c_int) {}
    fn send() {
        // SAFETY: the thread lives until the last signal has been sent.
        assert_eq!(unsafe { pthread_kill(TARGET.load(SeqCst), SIGUSR1) }, 0);
    }
    // Some signals arrive in the middle of a mark under every schedule.
    fn clock() -> u64 {
        static READINGS: AtomicU64 = AtomicU64::new(1);
        if READINGS.fetch_add(1, SeqCst).is_multiple_of(101) {
            send();
        }
        tick()
    }

    // They are made beforehand, because a handler must not allocate.
    let tapes: Arc<[Tape]> = (0..2500).map(|_| Tape::new(61, clock)).collect();
    let (own, used) = (tapes.clone(), AtomicUsize::new(0));
    let next_tape = move || own[used.fetch_add(1, SeqCst)].clone();
    let binding = listen(&["handler", "interrupted"], next_tape);
    signal(SIGUSR1, handler);
    let worker = |_, is_over: &AtomicBool| {
        // A first call that interrupted another would go unmeasured.
        handler(0);
        interrupted();
        TARGET.store(pthread_self(), SeqCst);
        let mut calls = 1;
        while !is_over.load(SeqCst) {
            if IS_SENT.swap(false, SeqCst) {
                (0..400).for_each(|_| interrupted());
                calls += 400;
            }
            std::thread::yield_now();
        }
        // A tape that the last signal took after the thread's destructors would never be freed.
        signal(SIGUSR1, ignore);
        calls
    };
    let calls = beside(1, worker, || {
        wait_until(|| TARGET.load(SeqCst) != 0);
        for _ in 0..SIGNALS {
            IS_SENT.store(true, SeqCst);
            send();
            wait_until(|| !IS_SENT.load(SeqCst));
        }
    })[0];

    let count = |function| Scope::process().counts().get(probes_of(function)[0]);
    assert_eq!((calls_on(&tapes, "interrupted"), count("interrupted")), (calls, calls));
    assert_eq!((count("handler"), binding.panics()), (HANDLED.load(SeqCst), 0));
    assert!((1..count("handler")).contains(&calls_on(&tapes, "handler")));
}

#[test]
fn a_thread_marks_its_calls_up_to_its_last_destructor() {
    #[probe]
    fn ending() {}
    struct Local;
    impl Drop for Local {
        fn drop(&mut self) {
            ending();
        }
    }
    thread_local!(static LOCAL: Local = const { Local });
    extern "C" fn after_the_runtime_has_let_go(_: *mut c_void) {
        ending();
    }

    // Threads that are alive at once have different numbers, so each list is in order of time.
    let tapes = Arc::new(Mutex::new(BTreeMap::<usize, Vec<Tape>>::new()));
    let own = tapes.clone();
    let binding = listen(&["ending"], move || {
        let tape = Tape::new(3, tick);
        own.lock().unwrap().entry(pthread_self()).or_default().push(tape.clone());
        tape
    });
    let calls = || -> u64 { tapes.lock().unwrap().values().map(|it| calls_on(it, "ending")).sum() };
    // Destructors run in the order of their keys, and this makes the runtime's.
    ending();
    let mut key = 0;
    assert_eq!(pthread_key_create(&mut key, after_the_runtime_has_let_go), 0);
    let life = || {
        LOCAL.with(|_| ending());
        assert_eq!(pthread_setspecific(key, std::ptr::dangling()), 0);
    };
    beside(3, |_, _| (0..40).for_each(|_| elsewhere(life)), || ());
    let counted = Scope::process().counts().get(probes_of("ending")[0]);
    assert_eq!((calls(), counted, binding.panics()), (361, 361, 0));
}

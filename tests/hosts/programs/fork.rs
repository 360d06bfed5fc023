//! A child has only the thread that forked, and any lock that another held stays held.

use probe_core::{Event, NodeKind, Scope, Site, Tool, probe};
use probe_tools::{Debugger, Profiler, Tracer};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

unsafe extern "C" {
    safe fn fork() -> i32;
    safe fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
    safe fn alarm(seconds: u32) -> u32;
    safe fn _exit(status: i32) -> !;
}

#[probe]
fn work() {}

#[track_caller]
fn in_child(check: impl FnOnce()) {
    let (child, mut status) = (fork(), -1);
    if child == 0 {
        // The limit only ends a failing test.
        alarm(60);
        check();
        _exit(0);
    }
    waitpid(child, &mut status, 0);
    assert_eq!(status, 0);
}

fn calls(profiler: &Profiler) -> u64 {
    profiler.snapshot().function("work").map_or(0, |function| function.calls())
}

fn a_lone_thread_keeps_its_tools() {
    let profiler = Profiler::for_test();
    thread::spawn(profiler.scope().wrap(work)).join().unwrap();
    in_child(|| {
        work();
        assert_eq!(calls(&profiler), 2);
    });
    assert_eq!(calls(&profiler), 1);
}

/// Another thread runs `hold`, which takes the lock that the listener takes.
fn listeners_are_left_behind(hold: fn(&(dyn Fn() + Sync))) {
    static LOCK: Mutex<()> = Mutex::new(());
    let listener = |_: &Event| drop(LOCK.try_lock().unwrap());
    let (scope, step) = (Scope::current_thread(), Barrier::new(2));
    let binding = scope.add_execution_listener(|_| true, listener);
    thread::scope(|threads| {
        let holder = threads.spawn(|| {
            hold(&|| {
                let _held = LOCK.lock().unwrap();
                step.wait();
                step.wait();
            })
        });
        step.wait();
        let _release = Release(&step);
        in_child(|| {
            let own = Profiler::for_test();
            work();
            let counted = scope.counts().get(probe_core::probes()[0]);
            assert_eq!((binding.panics(), counted, calls(&own)), (0, 1, 1));
        });
        // The parent's listener is still there, and finds the lock held.
        std::panic::set_hook(Box::new(|_| ()));
        work();
        drop(std::panic::take_hook());
        assert_eq!(binding.panics(), 2);
        drop(_release);
        holder.join().unwrap();
    });
}

struct Release<'a>(&'a Barrier);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.0.wait();
    }
}

fn busy_tools_never_hang_a_child() {
    let (tracer, profiler) = (Tracer::new().with_memory_limit(1 << 14), Profiler::new().aggregate());
    let debugger = Debugger::new().with_stacks();
    tracer.install().and(profiler.install()).and(debugger.install()).unwrap();
    let is_over = AtomicBool::new(false);
    let until_over = |work: &dyn Fn()| {
        while !is_over.load(SeqCst) {
            work();
            thread::yield_now();
        }
    };
    thread::scope(|threads| {
        threads.spawn(|| until_over(&|| (0..20).for_each(|_| work())));
        threads.spawn(|| {
            until_over(&|| drop((tracer.snapshot(), profiler.snapshot(), Tracer::for_test())))
        });
        let forks = std::panic::catch_unwind(|| {
            for _ in 0..60 {
                in_child(|| {
                    work();
                    let guest = probe_core::insert_probe(Site::new(NodeKind::Call, "guest"));
                    let _binding = Scope::process().add_execution_listener(move |it| it == guest, |_: &Event| {});
                    guest.hit();
                });
            }
        });
        is_over.store(true, SeqCst);
        forks.unwrap();
    });
}

fn main() {
    a_lone_thread_keeps_its_tools();
    // As a listener does, and as a tool does that is being read.
    listeners_are_left_behind(|hold| {
        work();
        hold();
    });
    listeners_are_left_behind(|hold| probe_core::without_events(hold));
    busy_tools_never_hang_a_child();
    println!("done");
}

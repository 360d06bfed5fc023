//! Tools and listeners that come and go while threads run, end and take signals. Each test asserts
//! only what holds under every schedule.

mod arming;
mod listeners;
#[path = "../runtime_support/mod.rs"]
mod runtime_support;
#[cfg(target_os = "linux")]
mod tapes;
mod tools;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

/// Runs `work` while `threads` others run `background`, which must end once its flag is set.
fn beside<T: Send>(
    threads: usize,
    background: impl Fn(usize, &AtomicBool) -> T + Sync,
    work: impl FnOnce(),
) -> Vec<T> {
    let (is_over, background) = (&AtomicBool::new(false), &background);
    thread::scope(|scope| {
        let others: Vec<_> =
            (0..threads).map(|index| scope.spawn(move || background(index, is_over))).collect();
        {
            let _end = runtime_support::OnDrop(|| is_over.store(true, SeqCst));
            work();
        }
        others.into_iter().map(|other| other.join().unwrap()).collect()
    })
}

/// Sleeps between tests, so that threads that spin cannot starve it.
fn wait_until(is_done: impl Fn() -> bool) {
    while !is_done() {
        thread::sleep(std::time::Duration::from_micros(50));
    }
}

//! Spreads work on source files over the processors.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// Parsing needs the stack that a main thread has.
pub fn parsing_thread() -> thread::Builder {
    thread::Builder::new().stack_size(8 << 20)
}

pub fn for_each<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    let share = || std::iter::from_fn(|| items.get(next.fetch_add(1, Relaxed))).for_each(&work);
    let threads = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    thread::scope(|scope| {
        // The share of a thread that cannot start goes to the others.
        (1..threads).for_each(|_| _ = parsing_thread().spawn_scoped(scope, share));
        share();
    });
}

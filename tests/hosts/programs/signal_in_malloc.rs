//! A handler may have interrupted `malloc`, so the runtime must not call that for it.

use probe_core::{Scope, probe};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

thread_local!(static IS_IN_HANDLER: Cell<bool> = const { Cell::new(false) });
static ALLOCATIONS: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    safe fn __libc_malloc(size: usize) -> usize;
    safe fn __libc_calloc(count: usize, size: usize) -> usize;
    safe fn __libc_memalign(alignment: usize, size: usize) -> usize;
    safe fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    safe fn raise(number: i32) -> i32;
}

fn noted(memory: usize) -> usize {
    ALLOCATIONS.fetch_add(IS_IN_HANDLER.get().into(), SeqCst);
    memory
}

#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> usize {
    noted(__libc_malloc(size))
}

#[unsafe(no_mangle)]
extern "C" fn calloc(count: usize, size: usize) -> usize {
    noted(__libc_calloc(count, size))
}

#[unsafe(no_mangle)]
extern "C" fn posix_memalign(memory: &mut usize, alignment: usize, size: usize) -> i32 {
    *memory = noted(__libc_memalign(alignment, size));
    0
}

#[probe]
extern "C" fn handler(_: i32) {}

fn allocations_of(work: fn()) -> u32 {
    IS_IN_HANDLER.set(true);
    work();
    IS_IN_HANDLER.set(false);
    ALLOCATIONS.swap(0, SeqCst)
}

fn main() {
    const SIGUSR1: i32 = 10;
    assert_eq!(allocations_of(|| drop(std::hint::black_box(Box::new(1)))), 1);
    signal(SIGUSR1, handler);
    let first_call = || assert_eq!(allocations_of(|| _ = raise(SIGUSR1)), 0);
    first_call();
    std::thread::spawn(first_call).join().unwrap();
    assert_eq!(Scope::process().counts().get(probe_core::probes()[0]), 2);
    println!("done");
}

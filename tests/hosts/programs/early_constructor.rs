//! A constructor that runs before the units' own attaches a listener and calls probed functions,
//! the allocator's among them.

use probe_core::{Event, Scope, probe};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

unsafe extern "C" {
    safe fn alarm(seconds: u32) -> u32;
}

thread_local!(static ALLOCATIONS: Cell<u32> = const { Cell::new(0) });
static HEARD: AtomicU32 = AtomicU32::new(0);

struct Probed;

#[global_allocator]
static ALLOCATOR: Probed = Probed;

#[probe]
unsafe impl GlobalAlloc for Probed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[probe]
fn early() {}

#[used]
#[unsafe(link_section = ".init_array.00101")]
static CONSTRUCTOR: extern "C" fn() = construct;

extern "C" fn construct() {
    // The limit only ends a failing test.
    alarm(60);
    let listener = |_: &Event| _ = HEARD.fetch_add(1, SeqCst);
    std::mem::forget(Scope::process().add_execution_listener(|it| it.function() == "main::early", listener));
    let before = ALLOCATIONS.get();
    early();
    assert_eq!(ALLOCATIONS.get(), before);
}

fn main() {
    // Listeners are offered the function when its own constructor runs.
    early();
    assert_eq!(HEARD.load(SeqCst), 2);
    assert_eq!(probe_core::unmeasured(), []);
    let early = probe_core::probes().into_iter().find(|it| it.function() == "main::early");
    assert_eq!(Scope::process().counts().get(early.unwrap()), 2);
    println!("done");
}

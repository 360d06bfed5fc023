//! Tools and listeners in a program whose global allocator is probed, so that their own
//! allocations run probes.

mod runtime_support;

use probe_core::{Event, EventKind, Scope, Tool, probe, without_events};
use probe_tools::{CoverageTracker, LineToProbesMap, NodeExecCounter};
use runtime_support::{elsewhere, guest_probe, probes_of};
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::{Arc, Mutex};

struct Probed;

#[global_allocator]
static ALLOCATOR: Probed = Probed;

#[probe]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Probed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold for `System` too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the memory came from `System`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[test]
fn a_listener_that_allocates_hears_only_the_program_s_allocations() {
    let (entry, heard) = (probes_of("alloc")[0], Arc::new(Mutex::new(Vec::new())));
    let list = heard.clone();
    let record = move |event: &Event| list.lock().unwrap().push(event.kind());
    let _binding =
        Scope::current_thread().add_execution_listener(move |probe| probe == entry, record);
    let take = || without_events(|| std::mem::take(&mut *heard.lock().unwrap()));

    take();
    black_box(Box::new(1));
    assert_eq!(take(), [EventKind::Enter, EventKind::Return]);
}

#[test]
fn a_listener_may_read_tools_that_other_code_is_driving() {
    let tools = Arc::new((CoverageTracker::for_test(), LineToProbesMap::for_test()));
    let (counter, probe, read) = (NodeExecCounter::for_test(), guest_probe(), tools.clone());
    let binding = counter.scope().add_execution_listener(
        |_| true,
        move |event: &Event| {
            assert!(read.0.line_count(probes_of("alloc")[0].section()).is_some());
            black_box(read.1.find_probes(event.probe().section()));
        },
    );
    elsewhere(counter.scope().wrap(|| {
        tools.0.reset().and(tools.1.reset()).and(tools.1.enable()).unwrap();
        black_box((tools.0.report(), tools.1.snapshot(), guest_probe()));
        probe.hit();
    }));
    assert_eq!(binding.panics(), 0);
    assert!(counter.hottest(usize::MAX).contains(&(probe, 1)));
}

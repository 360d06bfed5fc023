//! A process in which threads can get no counters. That lasts, so this test has a file to itself.

#![cfg(target_os = "linux")]

mod runtime_support;

use probe_core::{NodeKind, Site, Tool, UnmeasuredReason};
use probe_tools::{CoverageTracker, NodeExecCounter};
use std::ffi::{c_int, c_uint, c_void};

unsafe extern "C" {
    safe fn pthread_key_create(
        key: &mut c_uint,
        destructor: Option<extern "C" fn(*mut c_void)>,
    ) -> c_int;
}

#[test]
fn a_probe_whose_counts_were_lost_is_listed_and_has_no_count() {
    let (counter, coverage) = (NodeExecCounter::new(), CoverageTracker::new());
    counter.install().unwrap();
    coverage.install().unwrap();
    let probe = runtime_support::insert_at(Site::new(NodeKind::Call, "guest"), "a.guest", (1, 1));

    // The runtime needs a key of its own to learn when a thread ends.
    while pthread_key_create(&mut 0, None) == 0 {}
    probe.hit();

    assert!(!probe.is_measured());
    assert_eq!(probe_core::unmeasured()[0].reason, UnmeasuredReason::CountsLost);
    assert_eq!(coverage.line_count(probe.section()), None);
    assert_eq!(counter.snapshot().unmeasured(), [probe]);
    assert!(counter.to_string().ends_with("not measured: Call at a.guest:1:1 in guest\n"));
}

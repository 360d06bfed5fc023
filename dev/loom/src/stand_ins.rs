//! The least that probe-core's files need from the rest of that crate.

use crate::events::Listeners;
use crate::unit::UnitRef;
use std::sync::{Mutex, MutexGuard};

#[derive(Clone, Copy)]
pub struct Probe(pub &'static ProbeData);

pub struct ProbeData {
    pub unit: UnitRef,
    pub slot: u32,
    pub listeners: Listeners,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeId(pub u32);

#[derive(Debug, PartialEq)]
pub enum EventKind {
    Enter,
    Return,
    Unwind,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock()
}

pub fn without_events(work: impl FnOnce()) {
    work();
}

pub mod binding {
    pub fn panics(code: impl FnOnce()) {
        code();
    }
}

pub mod registry {
    pub fn unit_registered() {}
}

#[path = "../../../probe-core/src/recording"]
pub mod recording {
    pub mod format;

    pub const IS_ON: bool = false;

    pub fn note_loss() {}

    pub fn note_use(_: super::UnitRef) {}

    pub fn inherited_count(_: &std::sync::atomic::AtomicU64) -> u64 {
        0
    }

    pub fn thread_owner() -> u64 {
        0
    }

    pub fn counter_words(_: usize, _: u64) -> Option<&'static [std::sync::atomic::AtomicU64]> {
        None
    }
}

pub mod sys {
    use std::ptr::NonNull;

    pub const LARGE_PAGE: usize = 2 << 20;

    pub fn prefer_large_pages(_: NonNull<u8>, _: usize) {}

    pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn zeroed(layout: std::alloc::Layout) -> Option<NonNull<u8>> {
        Some(std::zeroed_atomics(layout.size()))
    }

    pub fn leak<T>(value: T) -> Option<&'static T> {
        Some(Box::leak(Box::new(value)))
    }
}

//! The least that probe-core's files need from the rest of that crate.

use crate::counting::UnitRef;
use probe::Listeners;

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

pub mod probe {
    use super::{Probe, UnitRef};
    use std::sync::atomic::Ordering::{Acquire, Release};
    use std::sync::atomic::{AtomicPtr, AtomicU32};

    #[derive(Default)]
    pub struct Listeners {
        pub list: AtomicPtr<()>,
        pub next_serial: AtomicU32,
    }

    impl UnitRef {
        pub fn set_probe(self, only: Probe) {
            self.probes.store(Box::into_raw(Box::new(only)).cast(), Release);
        }

        pub fn probes_in(self, _slot: u32) -> &'static [Probe] {
            // SAFETY: the models set the probe first.
            std::slice::from_ref(unsafe { &*self.probes.load(Acquire).cast() })
        }
    }
}

pub mod guarded {
    pub use std::sync::Mutex as Guarded;

    pub type Guard<T> = std::sync::MutexGuard<'static, T>;
}

pub mod mute {
    thread_local! {
        pub static MUTED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    }

    pub fn muted<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

pub mod era {
    pub fn at_new_era(_: fn()) {}
}

pub fn without_events(work: impl FnOnce()) {
    work();
}

pub mod binding {
    pub fn panics(code: impl FnOnce()) {
        code();
    }
}

pub mod recording {
    pub const IS_ON: bool = false;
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

    pub unsafe fn zeroed_slice<T>(length: usize) -> Option<&'static [T]> {
        let start = std::zeroed_atomics(length * size_of::<T>()).cast();
        // SAFETY: there is room for so many, and the caller vouches for zeros.
        Some(unsafe { NonNull::slice_from_raw_parts(start, length).as_ref() })
    }

    pub fn leak<T>(value: T) -> Option<&'static T> {
        Some(Box::leak(Box::new(value)))
    }
}

//! Checks probe-core's lock-free protocols with loom.
//!
//! The files with a `#[path]` are probe-core's own, compiled against `loom-std`. The others stand in
//! for what those files use. Three things are therefore assumed and not checked:
//!
//! - An `inc` is a load and then a store, which an interrupt cannot come between (`counting::machine`).
//! - `membarrier` interrupts every thread, and makes a reader's store a fenced one (`events`).
//! - A `SeqCst` write is followed by a full fence, and a `SeqCst` load is an `Acquire` one.

#![cfg(test)]
#![allow(dead_code, reason = "the models use a part of each of probe-core's files")]

extern crate std as core;

mod counting;
mod events;
mod stand_ins;
#[path = "../../../probe-core/src/tape/mod.rs"]
mod tape;
mod threads;

mod blocks;
mod registration;
mod tapes;

use counting::Storage;
use stand_ins::{
    EventKind, Probe, ProbeId, binding, era, guarded, mute, probe, recording, sys, without_events,
};

/// A unit with so many slots, which registers at its first call.
#[macro_export]
macro_rules! unit {
    ($slots:literal) => {{
        static STORAGE: $crate::Storage<$slots> = $crate::Storage::new("table", &[], register);
        extern "C" fn register() {
            STORAGE.unit().number("name");
        }
        STORAGE.unit()
    }};
}

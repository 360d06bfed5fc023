//! Another root for this crate, for a program without an operating system: firmware or WebAssembly.
//!
//! `cargo probe` compiles it in place of the library. Each function's counters are a static, and
//! nothing allocates. The counts leave the program as a [dump](format).

#![no_std]
#![cfg_attr(probe_const, feature(const_eval_select, core_intrinsics), allow(internal_features))]

#[cfg(target_os = "wasi")]
extern crate std;

mod counting;
mod dump;
#[allow(dead_code, reason = "the rest serves the reader")]
mod format;

#[cfg_attr(target_family = "wasm", path = "wasm/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "firmware/mod.rs")]
mod platform;

#[path = "../generated"]
mod generated {
    #[cfg(probe_const)]
    mod constants;
    pub(crate) mod no_spans;
    mod operands;
    mod stand_in;

    /// Without unwinding, no destructor runs in a panic.
    fn is_panicking() -> bool {
        false
    }
}

pub use platform::write_counts;
#[cfg(not(probe_const))]
pub use probe_macros::probe;
#[cfg(probe_const)]
pub use probe_macros::probe_const as probe;
pub use probe_macros::{event_off as event, event_span_off as event_span};

#[doc(hidden)]
pub mod __private {
    pub use crate::__probe_stand_in as stand_in;
    pub use crate::__probe_unit as unit;
    pub use crate::counting::UnitRef;
    pub use crate::generated::no_spans::*;
    pub use crate::platform::{Counters, Unit};
    #[cfg(not(probe_const))]
    pub use probe_macros::expansion;
    #[cfg(probe_const)]
    pub use probe_macros::expansion_const as expansion;
}

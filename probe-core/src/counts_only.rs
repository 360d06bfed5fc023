//! Another root for this crate, with only the layers that count and record.
//!
//! `cargo probe` compiles it, with `--cfg probe_counts_only`, for the coverage of a workspace that
//! has no tools of its own. Without listeners, no probe has a branch.

#![cfg_attr(
    probe_const,
    feature(const_eval_select, const_type_name, core_intrinsics),
    allow(internal_features)
)]
#![cfg_attr(probe_inlinable, feature(thread_local))]
#![allow(dead_code, unused_imports, unused_macros, reason = "the rest serves the other layers")]

mod counting;
mod recording;
mod sys;
mod threads;

mod generated {
    #[cfg(probe_const)]
    mod constants;
    mod declarations;
    mod frame;
    #[cfg(probe_gathered)]
    mod gathering;
    mod mutants;
    pub(crate) mod names;
    mod operands;
    mod replaced;
    mod stand_in;

    use std::thread::panicking as is_panicking;
}

#[cfg(not(probe_const))]
pub use probe_macros::probe;
#[cfg(probe_const)]
pub use probe_macros::probe_const as probe;

#[doc(hidden)]
pub mod __private {
    pub use crate::generated::names::*;
}

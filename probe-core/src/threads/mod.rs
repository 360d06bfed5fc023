//! Gives each thread its block, and each of its functions their counters.
//!
//! The first time that a thread calls a function, it takes that function's counters from its
//! [`Block`] and notes them in its table. From then on a call costs a look-up in that table.
//!
//! This runs inside allocators, destructors and signal handlers. It never calls an
//! allocator and never panics, and it takes a lock only to grow a recording.

mod attachment;
mod block;
mod exit;
mod inheritance;
pub(crate) mod look_up;
#[cfg(probe_inlinable)]
pub(crate) mod mirror;
#[cfg_attr(not(any(unix, windows)), path = "recorded/unsupported.rs")]
pub(crate) mod recorded;
mod store;

#[cfg(unix)]
pub(crate) use attachment::forget_others;
pub(crate) use attachment::{at_exit, block, has_block, is_busy};
pub(crate) use block::{Block, Hold};

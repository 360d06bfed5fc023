//! Per-thread counters.
//!
//! A thread owns one [`Block`]. The first time that it calls a function, it takes that function's
//! counters from the block and notes them in its table. From then on a call costs a table look-up
//! and a probe costs an unlocked increment. Counters only grow and are never freed, so a reader
//! needs no lock: it sums the blocks, and a tool subtracts one sum from another.

pub(crate) mod arming;
mod block;
mod counts;
mod exit;
pub(crate) mod hot;
pub(crate) mod thread;

pub(crate) use block::{Block, Hold};
pub use counts::Counts;

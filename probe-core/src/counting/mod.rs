//! Units and their counters: the bottom layer, which needs neither `std` nor the rest of this crate.
//!
//! A [`Ledger`] takes memory from a [`Store`] and gives a unit its counters there. A probe is an
//! unlocked increment of one, so one thread at a time writes a ledger. Counters only grow and are
//! never freed, so a reader needs no lock. The layers above say which ledger is the current one,
//! and what follows when a probe finds its slot armed.

pub(crate) mod arming;
pub(crate) mod chunk;
mod ledger;
pub(crate) mod machine;
#[cfg(probe_gathered)]
pub(crate) mod section;
pub(crate) mod unit;

pub(crate) use ledger::{Extent, Ledger, Store};
pub use machine::Frame;
pub(crate) use machine::Word;
pub(crate) use unit::{MAX_SLOTS, no_constructor, registered};
pub use unit::{Storage, UnitRef};

//! probe-core's counting, with a model of the instructions that a probe runs.

#[path = "../../../../probe-core/src/counting/arming.rs"]
pub mod arming;
#[path = "../../../../probe-core/src/counting/chunk.rs"]
mod chunk;
#[path = "../../../../probe-core/src/counting/ledger.rs"]
mod ledger;
pub mod machine;
#[path = "../../../../probe-core/src/counting/unit.rs"]
mod unit;

pub(crate) use ledger::{Extent, Ledger, Store};
pub(crate) use machine::{Frame, Word};
pub(crate) use unit::{MAX_SLOTS, Storage, UnitRef, registered};

//! probe-core's blocks, for threads that record nothing and are told when to end.

#[path = "../../../../probe-core/src/threads/attachment.rs"]
mod attachment;
#[path = "../../../../probe-core/src/threads/block.rs"]
mod block;
#[path = "../../../../probe-core/src/threads/inheritance.rs"]
mod inheritance;
#[path = "../../../../probe-core/src/threads/recorded/unsupported.rs"]
mod recorded;
#[path = "../../../../probe-core/src/threads/store.rs"]
mod store;

use crate::counting::{Frame, UnitRef};
pub(crate) use attachment::{at_exit, block};
pub(crate) use block::Block;

mod exit {
    pub fn watch() -> bool {
        true
    }
}

mod look_up {
    pub fn prepare(_: super::UnitRef) {}
}

pub fn end_thread() {
    attachment::detach();
}

impl Frame {
    pub fn of(unit: UnitRef) -> Self {
        Self { counters: attachment::counters_of(unit), unit }
    }
}

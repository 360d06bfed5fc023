//! probe-core's counters, with a model of the instructions that a probe runs.

#[path = "../../../../probe-core/src/counters/arming.rs"]
pub mod arming;
#[path = "../../../../probe-core/src/counters/block.rs"]
mod block;
pub mod hot;
#[path = "../../../../probe-core/src/counters/thread.rs"]
pub mod thread;

pub(crate) use block::Block;

mod exit {
    pub fn watch() -> bool {
        true
    }
}

pub fn end_thread() {
    thread::detach();
}

//! The side of the profiler that runs inside the probed program.
//!
//! A probed allocator may cause events while it holds its own lock. So plain calls are recorded in
//! memory from the system's allocator, and a reader only copies such memory under a thread's lock.

mod backlog;
mod buffer;
mod clock;
mod lanes;
mod listen;
mod parking;
mod paths;
mod recorder;
mod run;
mod skipping;
mod spin;
mod store;
#[cfg(test)]
mod tests;
mod thread;

pub(super) use clock::{origin, zone_cost};
pub(super) use listen::listen;
pub(super) use recorder::Recorder;
pub(super) use run::Run;
pub(super) use skipping::Skipping;

use super::Profiler;

/// An index that points at nothing.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// `None` in aggregate mode.
    pub(super) zones: Option<usize>,
    pub(super) paths: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { zones: Some(Profiler::DEFAULT_ZONE_LIMIT), paths: Profiler::DEFAULT_PATH_LIMIT }
    }
}

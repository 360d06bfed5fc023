//! Tools that turn probes into a line map, coverage, execution counts, traces, profiles and
//! breakpoints.
//!
//! ```standalone_crate
//! use probe_tools::{CoverageTracker, probe};
//!
//! #[probe]
//! fn sign(n: i32) -> i32 {
//!     if n < 0 { -1 } else { 1 }
//! }
//!
//! let coverage = CoverageTracker::for_test();
//! sign(5);
//! assert_eq!(coverage.snapshot().branches().to_string(), "1/2 (50.0%)");
//! ```
//!
//! This crate is the only dependency that a program needs: it passes on the attribute, the types
//! that its tools take and return, and the whole runtime as [`probe_core`].
//!
//! Every tool has the life cycle of [`Tool`], and uses only probe-core's public API.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::exhaustive_structs, clippy::missing_errors_doc)]

// `cargo probe` compiles this crate for its agent too, and then leaves out what that never uses.
mod captured;
#[cfg(not(probe_in_program))]
pub mod coverage;
pub mod debugger;
mod dormant;
#[cfg(not(probe_in_program))]
mod exec_counter;
mod files;
mod filter;
#[cfg(not(probe_in_program))]
mod line_map;
mod names;
pub mod profiler;
#[cfg(feature = "serde")]
mod site_table;
#[cfg(feature = "serde")]
pub mod stored;
mod threads;
pub mod tracer;

pub use captured::Captured;
#[cfg(not(probe_in_program))]
pub use coverage::{CoverageReport, CoverageTracker};
pub use debugger::Debugger;
#[cfg(not(probe_in_program))]
pub use exec_counter::{ExecCounts, NodeExecCounter};
pub use files::FileError;
pub use filter::{Filter, FilterError};
#[cfg(not(probe_in_program))]
pub use line_map::{LineMapSnapshot, LineToProbesMap};
pub use probe_core::{
    self, LineLocation, NodeKind, Outcome, Probe, ProbeId, Scope, Site, SourceSection, SyntaxTag,
    Tool, ToolError, ToolState, event, event_span, probe,
};
pub use profiler::{Profile, Profiler};
pub use tracer::{Trace, Tracer};

/// Locks `mutex` whether or not a panic poisoned it: a probed program must go on regardless.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A name that lasts as long as the process. serde would take a written `&str` for a borrow.
type Name = &'static str;

//! Source-located probes for stable Rust.
//!
//! [`#[probe]`](probe) inserts a [`Probe`] at every function, statement, branch outcome and
//! condition outcome of an item. Each is in the registry before `main` starts, so code that never
//! runs is known too.
//!
//! ```
//! use probe_core::{NodeKind, Scope, probe};
//!
//! #[probe]
//! fn halve(n: u32) -> u32 {
//!     n / 2
//! }
//!
//! halve(halve(12));
//!
//! let counts = Scope::process().counts();
//! let (entry, calls) = counts
//!     .iter()
//!     .filter(|(probe, _)| probe.function().ends_with("::halve"))
//!     .find(|(probe, _)| probe.kind() == NodeKind::Function)
//!     .unwrap();
//! println!("{entry}"); // Function at src/main.rs:4:1 in app::halve
//! assert_eq!(calls, 2);
//! ```
//!
//! Most programs read probes through a ready-made tool from `probe-tools`. A tool of your own has
//! four sources of data:
//!
//! | To learn | Use | Cost of a hit |
//! |---|---|---|
//! | Which probes exist | [`add_probe_listener`], [`probes`] | none |
//! | How often they ran | [`Tally`], [`Scope::counts`] | one increment, always paid |
//! | When they run | [`Scope::add_execution_listener`] | a call, on the chosen probes alone |
//! | When functions start and end | [`Scope::add_tape_listener`] | a read of the clock |
//!
//! [`Tool`] gives it the life cycle that all tools share.

#![cfg_attr(
    probe_const,
    feature(const_eval_select, const_type_name, core_intrinsics),
    allow(internal_features)
)]
#![debugger_visualizer(gdb_script_file = "probe_views.py")]

// From the bottom up. Each group uses only those before it.

#[cfg_attr(not(unix), allow(dead_code, reason = "a part serves recordings"))]
mod counting;
mod leaked;
mod sys;

mod recording;

#[cfg_attr(not(unix), allow(dead_code, reason = "a part serves recordings"))]
mod threads;

mod binding;
mod era;
mod guarded;
mod mute;
mod wake;

mod counts;
mod decision;
mod probe;
mod registry;

mod event_kind;
mod scope;
mod tape;

mod events;

mod locals;

mod generated;
mod guest;
mod tally;
mod tool;

pub use binding::Binding;
pub use counts::Counts;
pub use decision::Decision;
pub use event_kind::EventKind;
pub use events::{Call, CallId, Event, ExecutionListener, Skipper, Value};
pub use mute::{events_are_off, without_events};
pub use probe::{Probe, ProbeId};
pub use probe_model::{
    DecisionSite, EvaluationPath, LineLocation, NodeKind, Outcome, Site, SourceSection, SyntaxTag,
    Unmeasured, UnmeasuredReason,
};
pub use registry::{
    ProbeListener, add_probe_listener, decisions, insert_probe, probes, unmeasured,
};
pub use scope::{Scope, Scoped};
pub use tally::Tally;
pub use tape::{Mark, Tape};
pub use tool::{Hooks, LifeCycle, Tool, ToolError, ToolState};

#[cfg(not(any(probe_off, probe_const)))]
pub use probe_macros::{event, event_span, probe};
#[cfg(probe_const)]
pub use probe_macros::{event, event_span, probe_const as probe};
#[cfg(probe_off)]
pub use probe_macros::{event_off as event, event_span_off as event_span, probe_off as probe};

/// What generated code and `cargo probe` call. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::generated::names::*;
    pub use crate::generated::no_span;
    pub use crate::recording::format as recording;
    pub use probe_model as model;

    /// For the debugger of `cargo probe debug`.
    pub mod locals {
        pub use crate::locals::*;
        #[cfg(probe_relayed)]
        pub use probe_macros::fields;
    }
}

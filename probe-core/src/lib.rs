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
//!
//! On a target without an operating system, or with `--cfg probe_no_std`, this crate needs no `std`.
//! It then has only the macros, which do nothing, and [`write_counts`] for `cargo probe build`.

#![cfg_attr(any(target_os = "none", probe_no_std), no_std)]
#![cfg_attr(
    probe_const,
    feature(const_eval_select, const_type_name, core_intrinsics),
    allow(internal_features)
)]
#![debugger_visualizer(gdb_script_file = "probe_views.py")]

// From the bottom up. Each group uses only those before it.

#[cfg(not(any(target_os = "none", probe_no_std)))]
#[cfg_attr(not(unix), allow(dead_code, reason = "a part serves forks"))]
mod counting;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod leaked;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod sys;

#[cfg(not(any(target_os = "none", probe_no_std)))]
#[doc(hidden)]
#[path = "standalone/format.rs"]
pub mod __dump;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod recording;

#[cfg(not(any(target_os = "none", probe_no_std)))]
#[cfg_attr(not(unix), allow(dead_code, reason = "a part serves forks"))]
mod threads;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod binding;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod era;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod guarded;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod mute;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod wake;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod counts;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod decision;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod probe;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod registry;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod event_kind;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod scope;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod tape;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod events;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod locals;

#[cfg(not(any(target_os = "none", probe_no_std)))]
mod generated;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod guest;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod tally;
#[cfg(not(any(target_os = "none", probe_no_std)))]
mod tool;

mod no_dump;
pub use no_dump::write_counts;

#[cfg(not(any(target_os = "none", probe_no_std)))]
pub use {
    binding::Binding,
    counts::Counts,
    decision::Decision,
    event_kind::EventKind,
    events::{Call, CallId, Event, ExecutionListener, Skipper, Value},
    mute::{events_are_off, without_events},
    probe::{Probe, ProbeId},
    probe_model::{
        DecisionSite, EvaluationPath, LineLocation, NodeKind, Outcome, Site, SourceSection,
        SyntaxTag, Unmeasured, UnmeasuredReason,
    },
    registry::{ProbeListener, add_probe_listener, decisions, insert_probe, probes, unmeasured},
    scope::{Scope, Scoped},
    tally::Tally,
    tape::{Mark, Tape},
    tool::{Hooks, LifeCycle, Tool, ToolError, ToolState},
};

#[cfg(not(any(probe_off, probe_const, target_os = "none", probe_no_std)))]
pub use probe_macros::{event, event_span, probe};
#[cfg(probe_const)]
pub use probe_macros::{event, event_span, probe_const as probe};
#[cfg(any(probe_off, target_os = "none", probe_no_std))]
pub use probe_macros::{event_off as event, event_span_off as event_span, probe_off as probe};

#[cfg(any(target_os = "none", probe_no_std))]
#[doc(hidden)]
#[path = "generated/no_spans.rs"]
pub mod __private;

/// What generated code and `cargo probe` call. It changes without notice.
#[cfg(not(any(target_os = "none", probe_no_std)))]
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

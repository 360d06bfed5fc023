//! What was called, with what, and what came back.
//!
//! A [`Tracer`] records [`Entry`]s. A [`Trace`] is a snapshot of them, which displays as indented
//! text and can be grouped into [`Groups`] of counts.

mod entry;
mod groups;
mod nesting;
mod recorder;
#[cfg(feature = "serde")]
mod stored;
mod tool;
mod trace;

pub use entry::Entry;
pub use groups::{Group, GroupBy, Groups};
pub use tool::{ProcessorBinding, Tracer};
pub use trace::Trace;

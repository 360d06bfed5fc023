//! What a probe stands for, as plain data. Nothing here needs a runtime, or `std`.
//!
//! Programs get these types from probe-core, which passes them on. `cargo probe` replaces that crate,
//! and this one with it, so nothing here may depend on a crate that the user's build has too.

#![no_std]

extern crate alloc;

mod absence;
mod decision;
mod function_name;
mod mutant;
mod site;
mod source;
#[doc(hidden)]
pub mod table;
mod unmeasured;
mod variant;

#[doc(hidden)]
pub use absence::{Absence, MOST_ARGUMENTS};
pub use decision::{DecisionSite, EvaluationPath};
#[doc(hidden)]
pub use function_name::function_name;
#[doc(hidden)]
pub use mutant::{MutantKind, Presence};
pub use site::{NodeKind, Outcome, Site, SyntaxTag};
pub use source::{LineLocation, SourceSection};
pub use unmeasured::{Unmeasured, UnmeasuredReason};
#[doc(hidden)]
pub use variant::Variant;

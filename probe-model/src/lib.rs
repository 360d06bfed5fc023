//! What a probe stands for, as plain data. Nothing here needs a runtime, or `std`.
//!
//! Programs get these types from probe-core, which passes them on.

#![no_std]

extern crate alloc;
#[cfg(feature = "serde")]
extern crate std;

mod decision;
mod function_name;
#[cfg(feature = "serde")]
mod interning;
mod site;
mod source;
#[doc(hidden)]
pub mod table;
mod unmeasured;

pub use decision::{DecisionSite, EvaluationPath};
#[doc(hidden)]
pub use function_name::function_name;
#[cfg(feature = "serde")]
pub use interning::{deserialize_interned, intern};
pub use site::{NodeKind, Outcome, Site, SyntaxTag};
pub use source::{LineLocation, SourceSection};
pub use unmeasured::{Unmeasured, UnmeasuredReason};

/// A name that lasts as long as the process. serde would take a written `&str` for a borrow.
pub type Name = &'static str;

/// Where `cargo probe`'s build script finds the sources to embed.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

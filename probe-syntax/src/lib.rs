//! Finds the probe sites in Rust source and rewrites items so that they are counted.
//!
//! This is the inside of `#[probe]`, kept apart so that `cargo probe` finds the very same sites.
//! Its API changes without notice.
//!
//! The rule of the rewrite: add statements at the start of blocks and before statements, and leave
//! the user's expressions where they are.
#![doc(hidden)]

pub mod attributes;
pub mod census;
mod compilation;
mod compiler;
pub mod effects;
mod emit;
mod event;
pub mod firmware;
mod fragments;
pub mod item;
mod keywords;
mod known_macros;
pub mod lessons;
mod macros;
mod options;
mod position;
mod rewrite;
mod signature;
pub mod spans;
mod table;
pub mod tokens;

pub use compilation::{Compilation, Rule, SPARED_CFG, UNBUILT_CFG, WRAPPED_CFG};
pub use compiler::Compiler;
pub use known_macros::{is_expression_macro, is_known_macro, takes_code};
pub use macros::expand;
pub use options::Declared;
/// The model in this crate's signatures. In a probed build, probe-core's is another copy.
pub use probe_model as model;
pub use rewrite::body::values::argument_names;
pub use rewrite::wrappers::{CfgBranch, cfg_branches, is_wrapper};

use lessons::Lessons;
use options::Options;
use proc_macro2::TokenStream;

/// Whether probes are inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    /// Insert them.
    On,
    /// Only check the arguments.
    Off,
}

/// The tables that [`expand`] would declare, in the order of the source.
pub fn tables(arguments: TokenStream, item: TokenStream) -> Vec<Declared> {
    let compilation = Compilation { counts_const: true, ..Compilation::default() };
    let Ok(options) = Options::within(compilation, arguments) else { return Vec::new() };
    let declared = options.declared.clone();
    let _ = rewrite::annotated_item(item, options, Mode::On);
    let mut declared = declared.take();
    declared.sort_by_key(|it| it.table.entries.first().map(|entry| entry.place.start));
    declared
}

//! Finds the probe sites in Rust source and rewrites items so that they are counted.
//!
//! This is the inside of `#[probe]`, kept apart so that `cargo probe` finds the very same sites.
//! Its API changes without notice.
//!
//! The rule of the rewrite: add statements at the start of blocks and before statements, and leave
//! the user's expressions where they are.
#![doc(hidden)]

pub mod attributes;
mod emit;
mod event;
mod fragments;
pub mod item;
mod keywords;
mod options;
mod position;
mod rewrite;
mod table;
pub mod tokens;

pub use event::{EventForm, expand_event};
pub use options::Declared;
pub use rewrite::body::values::argument_names;

use options::Options;
use proc_macro2::TokenStream;

/// Where `cargo probe`'s build script finds the sources to embed.
pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// Whether probes are inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Insert them.
    On,
    /// Only check the arguments.
    Off,
}

/// Expands `#[probe(arguments)] item`. The item is kept even after an error, so that the error is
/// the only one and editors go on working.
pub fn expand(arguments: TokenStream, item: TokenStream, mode: Mode) -> TokenStream {
    let rewritten = syn::parse2::<Options>(arguments)
        .and_then(|options| rewrite::annotated_item(item.clone(), options, mode));
    match rewritten {
        Ok(rewritten) => rewritten.unwrap_or(item),
        Err(error) => TokenStream::from_iter([error.into_compile_error(), item]),
    }
}

/// The tables that [`expand`] would declare, in the order of the source.
pub fn tables(arguments: TokenStream, item: TokenStream) -> Vec<Declared> {
    let Ok(options) = syn::parse2::<Options>(arguments) else { return Vec::new() };
    let declared = options.declared.clone();
    let _ = rewrite::annotated_item(item, options, Mode::On);
    let mut declared = declared.take();
    declared.sort_by_key(|it| it.table.entries.first().map(|entry| entry.place.start));
    declared
}

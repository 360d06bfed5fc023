//! Finds the probe sites in Rust source and rewrites items so that they are counted.
//!
//! This is the inside of `#[probe]`, kept apart so that `cargo probe` finds the very same sites.
//! Its API changes without notice.
//!
//! The rule of the rewrite: add statements at the start of blocks and before statements, and leave
//! the user's expressions where they are.
#![doc(hidden)]

pub mod attributes;
mod compilation;
mod emit;
mod event;
mod fragments;
pub mod item;
mod keywords;
mod known_macros;
mod options;
mod position;
mod rewrite;
mod table;
pub mod tokens;

pub use compilation::{Compilation, Rule, SPARED_CFG, WRAPPED_CFG};
pub use event::{EventForm, expand_event};
pub use known_macros::{is_expression_macro, is_known_macro, takes_code};
pub use options::Declared;
/// The model in this crate's signatures. In a probed build, probe-core's is another copy.
pub use probe_model as model;
pub use rewrite::body::values::argument_names;
pub use rewrite::wrappers::{CfgBranch, cfg_branches, is_wrapper};

use options::Options;
use proc_macro2::{TokenStream, TokenTree};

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
pub fn expand(
    arguments: TokenStream,
    item: TokenStream,
    mode: Mode,
    compilation: Compilation,
) -> TokenStream {
    let rewritten = Options::within(compilation, arguments)
        .and_then(|options| rewrite::annotated_item(item.clone(), options, mode));
    match rewritten {
        Ok(rewritten) => rewritten.unwrap_or(item),
        Err(error) => TokenStream::from_iter([error.into_compile_error(), item]),
    }
}

/// Expands `expansion! { [arguments] { code } }`, which `cargo probe` puts round the right side of a
/// macro's rule.
pub fn expand_expansion(input: TokenStream, mode: Mode, compilation: Compilation) -> TokenStream {
    let [TokenTree::Group(arguments), TokenTree::Group(code)] = &Vec::from_iter(input)[..] else {
        return quote::quote!(::core::compile_error! { "only `cargo probe` may call this" });
    };
    let options =
        Options::within(compilation, arguments.stream()).ok().filter(|_| mode == Mode::On);
    // Unopened, the code keeps what the compiler knows of its fragments.
    options.and_then(|it| rewrite::expansion::rewrite(code, &it)).unwrap_or_else(|| code.stream())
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

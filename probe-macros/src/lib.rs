//! The `#[probe]` attribute. Use it through `probe-core`, which holds the runtime that it calls.

mod compiler;

use probe_syntax::Mode;
use proc_macro::TokenStream;

/// Inserts a probe at every function, statement, branch outcome and condition outcome of a
/// function, method, `impl`, trait or inline module.
///
/// | Argument | Meaning |
/// |---|---|
/// | `skip` | Leave this item out of the annotated one around it. |
/// | `only(functions, ...)` | Insert only these of `functions`, `statements`, `branches` and `conditions`. |
/// | `label = "name"` | Tag every probe with `SyntaxTag::Label("name")`. May be repeated. |
/// | `crate = path` | The path of probe-core, if it has been renamed. |
///
/// An inner item inherits the arguments of the one around it: its labels are added, and its own
/// `only` replaces the outer one. With `--cfg probe_off` the item is left as written.
#[proc_macro_attribute]
pub fn probe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mode = if compiler::wants_plain_items() { Mode::Off } else { Mode::On };
    probe_syntax::expand(arguments.into(), item.into(), mode).into()
}

/// `#[probe]` as it is under `--cfg probe_off`: checks its arguments and inserts nothing.
#[proc_macro_attribute]
pub fn probe_off(arguments: TokenStream, item: TokenStream) -> TokenStream {
    probe_syntax::expand(arguments.into(), item.into(), Mode::Off).into()
}

/// Where `cargo probe`'s build script finds the sources to embed.
#[doc(hidden)]
#[proc_macro]
pub fn source_folder(_: TokenStream) -> TokenStream {
    let folder = proc_macro::Literal::string(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    proc_macro::TokenTree::from(folder).into()
}

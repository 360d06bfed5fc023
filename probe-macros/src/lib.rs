//! The `#[probe]` attribute. Use it through `probe-tools`, or through `probe-core`, which holds the
//! runtime that it calls.

use probe_syntax::Compiler;
use proc_macro::TokenStream;
use std::sync::LazyLock;

/// Inserts a probe at every function, statement, branch outcome and condition outcome of a
/// function, method, `impl`, trait or inline module.
///
/// | Argument | Meaning |
/// |---|---|
/// | `skip` | Leave this item out of the annotated one around it. |
/// | `only(functions, ...)` | Insert only these of `functions`, `statements`, `branches` and `conditions`. |
/// | `label = "name"` | Tag every probe with `SyntaxTag::Label("name")`. May be repeated. |
/// | `values`, `values(skip(name, ...))` | Let tools see arguments and return values, but not the named ones or `return`. This can change drop order. |
/// | `dormant` | Run the plain code in a call that begins while no tool is enabled. Tools do not see such a call. |
/// | `crate = path` | The path of probe-core, if it has been renamed. |
///
/// An inner item inherits the arguments of the one around it: its labels are added, and its own
/// `only` replaces the outer one. With `--cfg probe_off` the item is left as written.
#[proc_macro_attribute]
pub fn probe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand("probe", arguments, item)
}

/// `#[probe]` as it is under `--cfg probe_off`: checks its arguments and inserts nothing.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn probe_off(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand("probe_off", arguments, item)
}

/// Announces an event of your own: `event!("cache", "miss", key)`.
///
/// The arguments are a category, a name and, if you like, a value. The value is evaluated only
/// when a tool listens, and needs no `Debug`. `--cfg 'probe_off="cache"'` compiles a category out.
/// With a renamed probe-core, start with `crate = path,`.
#[proc_macro]
pub fn event(arguments: TokenStream) -> TokenStream {
    expand("event", arguments, TokenStream::new())
}

/// Like [`event!`], for something that lasts: it ends when the returned guard is dropped.
#[proc_macro]
pub fn event_span(arguments: TokenStream) -> TokenStream {
    expand("event_span", arguments, TokenStream::new())
}

/// `event!` as it is under `--cfg probe_off`.
#[doc(hidden)]
#[proc_macro]
pub fn event_off(arguments: TokenStream) -> TokenStream {
    expand("event_off", arguments, TokenStream::new())
}

/// `event_span!` as it is under `--cfg probe_off`.
#[doc(hidden)]
#[proc_macro]
pub fn event_span_off(arguments: TokenStream) -> TokenStream {
    expand("event_span_off", arguments, TokenStream::new())
}

fn expand(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    static COMPILER: LazyLock<Compiler> = LazyLock::new(|| {
        Compiler::new(std::env::args_os().map(|word| word.to_string_lossy().into_owned()))
    });
    probe_syntax::expand(name, arguments.into(), item.into(), &COMPILER).into()
}

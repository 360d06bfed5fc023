//! The `#[probe]` attribute. Use it through `probe-tools`, or through `probe-core`, which holds the
//! runtime that it calls.

mod compiler;

use probe_syntax::{EventForm, Mode};
use proc_macro::{Span, TokenStream, TokenTree};

/// Inserts a probe at every function, statement, branch outcome and condition outcome of a
/// function, method, `impl`, trait or inline module.
///
/// | Argument | Meaning |
/// |---|---|
/// | `skip` | Leave this item out of the annotated one around it. |
/// | `only(functions, ...)` | Insert only these of `functions`, `statements`, `branches` and `conditions`. |
/// | `label = "name"` | Tag every probe with `SyntaxTag::Label("name")`. May be repeated. |
/// | `values`, `values(skip(name, ...))` | Let tools see arguments and return values, but not the named ones or `return`. This can change drop order. |
/// | `crate = path` | The path of probe-core, if it has been renamed. |
///
/// An inner item inherits the arguments of the one around it: its labels are added, and its own
/// `only` replaces the outer one. With `--cfg probe_off` the item is left as written.
#[proc_macro_attribute]
pub fn probe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(arguments, item, compiler::mode(), false)
}

/// `#[probe]` for a runtime that counts in a `const fn`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn probe_const(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(arguments, item, compiler::mode(), true)
}

/// `#[probe]` as it is under `--cfg probe_off`: checks its arguments and inserts nothing.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn probe_off(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(arguments, item, Mode::Off, false)
}

/// What `cargo probe` puts round the right side of a macro's rule.
#[doc(hidden)]
#[proc_macro]
pub fn expansion(input: TokenStream) -> TokenStream {
    probe_syntax::expand_expansion(input.into(), compiler::mode(), compiler::describe(false)).into()
}

/// `expansion!` for a runtime that counts in a `const fn`.
#[doc(hidden)]
#[proc_macro]
pub fn expansion_const(input: TokenStream) -> TokenStream {
    probe_syntax::expand_expansion(input.into(), compiler::mode(), compiler::describe(true)).into()
}

/// Announces an event of your own: `event!("cache", "miss", key)`.
///
/// The arguments are a category, a name and, if you like, a value. The value is evaluated only
/// when a tool listens, and needs no `Debug`. `--cfg 'probe_off="cache"'` compiles a category out.
/// With a renamed probe-core, start with `crate = path,`.
#[proc_macro]
pub fn event(arguments: TokenStream) -> TokenStream {
    probe_syntax::expand_event(
        with_runtime(arguments).into(),
        EventForm::Moment,
        compiler::omits_category,
    )
    .into()
}

/// Like [`event!`], for something that lasts: it ends when the returned guard is dropped.
#[proc_macro]
pub fn event_span(arguments: TokenStream) -> TokenStream {
    probe_syntax::expand_event(
        with_runtime(arguments).into(),
        EventForm::Span,
        compiler::omits_category,
    )
    .into()
}

/// `event!` as it is under `--cfg probe_off`.
#[doc(hidden)]
#[proc_macro]
pub fn event_off(arguments: TokenStream) -> TokenStream {
    probe_syntax::expand_event(with_runtime(arguments).into(), EventForm::Moment, |_| true).into()
}

/// `event_span!` as it is under `--cfg probe_off`.
#[doc(hidden)]
#[proc_macro]
pub fn event_span_off(arguments: TokenStream) -> TokenStream {
    probe_syntax::expand_event(with_runtime(arguments).into(), EventForm::Span, |_| true).into()
}

/// Where `cargo probe`'s build script finds the sources to embed.
#[doc(hidden)]
#[proc_macro]
pub fn source_folder(_: TokenStream) -> TokenStream {
    let folder = proc_macro::Literal::string(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    TokenTree::from(folder).into()
}

fn attribute(arguments: TokenStream, item: TokenStream, mode: Mode, is_const: bool) -> TokenStream {
    let (arguments, compilation) = (with_runtime(arguments), compiler::describe(is_const));
    probe_syntax::expand(arguments.into(), item.into(), mode, compilation).into()
}

/// Puts `crate = path` before the arguments if probe-core is not among the crate's dependencies.
///
/// Macros of its own would tell probe-tools apart too, but would clash with these under two globs.
fn with_runtime(arguments: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = arguments.clone().into_iter().collect();
    let names_crate = |pair: &[TokenTree]| {
        matches!(pair, [TokenTree::Ident(word), TokenTree::Punct(sign)]
            if word.to_string() == "crate" && *sign == '=')
    };
    if !compiler::has_only_tools() || tokens.windows(2).any(names_crate) {
        return arguments;
    }
    let argument: TokenStream = "crate = ::probe_tools::probe_core,".parse().expect("it is Rust");
    // This span has the edition of this crate, in which `::` starts the name of a dependency.
    let respan = |mut token: TokenTree| {
        token.set_span(Span::mixed_site());
        token
    };
    argument.into_iter().map(respan).chain(tokens).collect()
}

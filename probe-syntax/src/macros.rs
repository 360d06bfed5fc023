//! The macros, whichever crate exports them.

use crate::event::{self, EventForm};
use crate::options::Options;
use crate::tokens::{is_punct, is_word};
use crate::{Compilation, Compiler, Mode, rewrite, spans};
use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};

/// Expands the macro of this name: `probe`, `fields`, `expansion`, `event` or `event_span`. It may end in
/// `_off`, as under `--cfg probe_off`, or in `_const`, for a runtime that counts in a `const fn`.
/// Only the first two have an `item`.
pub fn expand(
    name: &str,
    arguments: TokenStream,
    item: TokenStream,
    compiler: &Compiler,
) -> TokenStream {
    let is_off = name.ends_with("_off") || compiler.wants_plain_items();
    let mode = if is_off { Mode::Off } else { Mode::On };
    let compilation = compiler.describe(name.ends_with("_const"));
    let form = match name.trim_end_matches("_off").trim_end_matches("_const") {
        "probe" => return attribute(with_runtime(arguments, compiler), item, mode, compilation),
        "expansion" => return expansion(arguments, mode, compilation),
        "fields" => return fields(arguments, item, &compilation),
        "event" => EventForm::Moment,
        "event_span" => EventForm::Span,
        other => unreachable!("there is no macro `{other}`"),
    };
    let is_off = |category: &str| is_off || compiler.omits_category(category);
    event::expand(with_runtime(arguments, compiler), form, compilation, is_off)
}

/// The item is kept even after an error, so that the error is the only one and editors go on
/// working.
fn attribute(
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

/// Expands `#[fields(RUNTIME)]`, which `cargo probe debug` puts on each struct.
fn fields(runtime: TokenStream, item: TokenStream, compilation: &Compilation) -> TokenStream {
    let implement = |lessons| rewrite::locals::fields::implement(item.clone(), &runtime, lessons);
    let added = compilation.lessons.as_deref().and_then(implement);
    quote!(#item #added)
}

/// Expands `expansion! { [arguments] { code } }`, which `cargo probe` puts round the right side of a
/// macro's rule.
fn expansion(input: TokenStream, mode: Mode, compilation: Compilation) -> TokenStream {
    let [TokenTree::Group(arguments), TokenTree::Group(code)] = &Vec::from_iter(input)[..] else {
        return quote!(::core::compile_error! { "only `cargo probe` may call this" });
    };
    let options =
        Options::within(compilation, arguments.stream()).ok().filter(|_| mode == Mode::On);
    // Unopened, the code keeps what the compiler knows of its fragments.
    options.and_then(|it| rewrite::expansion::rewrite(code, &it)).unwrap_or_else(|| code.stream())
}

/// Puts `crate = path` before the arguments if probe-core is not among the crate's dependencies.
///
/// Macros of its own would tell probe-tools apart too, but would clash with these under two globs.
fn with_runtime(arguments: TokenStream, compiler: &Compiler) -> TokenStream {
    let tokens = Vec::from_iter(arguments.clone());
    let names_crate = |pair: &[TokenTree]| is_word(&pair[0], &["crate"]) && is_punct(&pair[1], '=');
    if !compiler.has_only_tools() || tokens.windows(2).any(names_crate) {
        return arguments;
    }
    // This span has the attribute's edition, in which `::` starts the name of a dependency.
    quote_spanned!(spans::mixed_site()=> crate = ::probe_tools::probe_core, #arguments)
}

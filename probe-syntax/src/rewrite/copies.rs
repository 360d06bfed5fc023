//! What it takes to give a function a second body.

use crate::emit::{UnitName, generated};
use crate::item::Item;
use crate::known_macros::declares_nothing;
use crate::options::Options;
use crate::signature::{may_be_opaque, signature};
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Block, FnArg, Pat, PatIdent, PatType, Receiver, ReceiverKind, ReturnType};

/// A block that runs `body`, which is seldom needed, outside of the function if it can.
pub fn apart(body: &Block, function: &Item, options: &Options) -> TokenStream {
    let span = generated(body.brace_token.span.open());
    let Some(arguments) = in_closure(body, function, span) else { return body.to_token_stream() };
    let unit = UnitName::new(options).constant(span);
    // Only the compiler knows whether a trait has made the function `#[track_caller]`, which a
    // closure cannot be. The optimiser keeps one arm; without it, a closure only takes more stack.
    quote_spanned!(span=> {
        match () {
            #[cfg(not(debug_assertions))]
            () if !#unit.may_track_caller(const { #unit.here() }) => #unit.apart(#arguments),
            () => #body,
        }
    })
}

/// The function's arguments, and `body` as a closure that takes them, if that drops them in the same order.
/// The function is then left as small as the plain one, so it needs as few registers and is inlined as often.
fn in_closure(body: &Block, function: &Item, span: Span) -> Option<TokenStream> {
    let (parameters, output) = signature(&function.head)?;
    if function.has_qualifier("async") || may_be_opaque(output.to_token_stream()) {
        return None;
    }
    // It could not be inlined anyway, and `unconditional_recursion` does not see into a closure.
    if calls_itself(function) {
        return None;
    }
    let mut bindings = Vec::new();
    for parameter in &parameters {
        match parameter {
            FnArg::Receiver(Receiver { kind: ReceiverKind::Reference(..), .. }) => {}
            FnArg::Typed(PatType { attrs, pat, .. }) if attrs.is_empty() => match &**pat {
                Pat::Ident(binding @ PatIdent { by_ref: None, subpat: None, .. }) => {
                    bindings.push(binding);
                }
                _ => return None,
            },
            _ => return None,
        }
    }
    let names = bindings.iter().map(|binding| &binding.ident);
    let output = match output {
        ReturnType::Default => quote_spanned!(span=> ()),
        ReturnType::Type(_, written) => written.into_token_stream(),
    };
    Some(
        quote_spanned!(span=> (#(#names,)*), #[inline(never)] move |(#(#bindings,)*)| -> #output #body),
    )
}

/// Whether two copies of `body` mean the same as one. An item in it would exist twice, and a
/// closure would have two types, of which only one can be returned.
pub fn can_copy(function: &Item, body: TokenStream, options: &Options) -> bool {
    let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '-') && is_punct(&pair[1], '>');
    let output =
        function.head.windows(2).position(is_arrow).map_or(&[][..], |at| &function.head[at..]);
    let hides_type = may_be_opaque(output.iter().cloned());
    let makes_type =
        tokens::contains(body.clone(), |it| is_word(it, &["async"]) || is_punct(it, '|'));
    !(hides_type && makes_type || may_declare(body, options))
}

/// Whether `code` may hold an item, of which a copy would be another.
pub fn may_declare(code: TokenStream, options: &Options) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| {
        let (before, next) = (&tokens[..at], tokens.get(at + 1));
        match token {
            TokenTree::Group(group) => {
                calls_unknown_macro(before, options) || may_declare(group.stream(), options)
            }
            _ if before.last().is_some_and(|last| is_punct(last, '\'')) => false,
            // These are also a type and a name.
            _ if is_word(token, &["fn", "union"]) => {
                !matches!(next, None | Some(TokenTree::Punct(_)))
                    && next
                        .and_then(|it| tokens::group(it, proc_macro2::Delimiter::Parenthesis))
                        .is_none()
            }
            _ => is_word(
                token,
                &["enum", "extern", "impl", "macro_rules", "mod", "static", "struct", "trait"],
            ),
        }
    })
}

/// Whether a group that follows `before` holds the arguments of a macro that may declare something.
fn calls_unknown_macro(before: &[TokenTree], options: &Options) -> bool {
    let [path @ .., bang] = before else { return false };
    let is_attribute = !is_punct(bang, '!') || path.last().is_some_and(|it| is_punct(it, '#'));
    if is_attribute || !tokens::opens_opaque_group(before) {
        return false;
    }
    let mut start = path.len() - 1;
    while let [.., TokenTree::Ident(_), first, second] = &path[..start]
        && is_punct(first, ':')
        && is_punct(second, ':')
    {
        start -= 3;
    }
    let path = syn::parse2(path[start..].iter().cloned().collect());
    !path.is_ok_and(|path| declares_nothing(&path, options))
}

pub fn calls_itself(function: &Item) -> bool {
    let name = function.head.iter().skip_while(|token| !is_word(token, &["fn"])).nth(1);
    name.zip(function.body.as_ref())
        .is_some_and(|(name, body)| calls(&name.to_string(), body.stream()))
}

/// Whether `code` has `name(..)`, `self.name(..)` or `Self::name(..)`.
fn calls(name: &str, code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let is_call = match &tokens[..at] {
            [.., last] if !is_word(last, &[name]) => false,
            [.., owner, dot, _] if is_punct(dot, '.') => is_word(owner, &["self"]),
            [.., owner, _, colon, _] if is_punct(colon, ':') => is_word(owner, &["Self"]),
            before => !before.is_empty(),
        };
        is_call || calls(name, group.stream())
    })
}

//! Lets syn read edition 2015, where `async`, `await`, `try` and `dyn` are plain names and a trait
//! object needs no `dyn`.
//!
//! A macro cannot ask for a token's edition, so this is tried when a body does not parse as it is.
//! The changes are undone afterwards, so that the compiler judges what the user wrote.

use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

/// `stream` with those words as raw identifiers, and with `dyn` before each bare `Fn(..)`, which
/// is the only bare trait object that syn refuses.
pub fn modernise(stream: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut modern = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let Some(start) = bare_closure_trait(&tokens, at) {
            let start = modern.len() - (at - start);
            // The lifetime tells `restore` that this `dyn` is not the user's.
            modern.splice(start..start, quote!(dyn for<'__probe_bare>));
        }
        modern.push(match token {
            TokenTree::Group(group) if !tokens::opens_opaque_group(&tokens[..at]) => {
                tokens::refilled(group, modernise(group.stream())).into()
            }
            TokenTree::Ident(ident) if is_name(token, tokens.get(at + 1)) => {
                Ident::new_raw(&ident.to_string(), ident.span()).into()
            }
            _ => token.clone(),
        });
    }
    modern.into_iter().collect()
}

/// Undoes `modernise`.
pub fn restore(stream: TokenStream) -> TokenStream {
    let mut restored: Vec<TokenTree> = Vec::new();
    let mut tokens = stream.into_iter();
    while let Some(token) = tokens.next() {
        if is_word(&token, &["__probe_bare"]) {
            // It stands between `dyn for<'` and `>`.
            restored.truncate(restored.len().saturating_sub(4));
            tokens.next();
            continue;
        }
        restored.push(match &token {
            TokenTree::Group(group) if !tokens::opens_opaque_group(&restored) => {
                tokens::refilled(group, restore(group.stream())).into()
            }
            _ if is_word(&token, &["r#async", "r#await", "r#try", "r#dyn"]) => {
                Ident::new(&token.to_string()[2..], token.span()).into()
            }
            _ => token,
        });
    }
    restored.into_iter().collect()
}

fn is_name(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let starts_a_bound = |next: &TokenTree| match next {
        TokenTree::Ident(_) => !is_word(next, &["as", "in", "if", "else"]),
        _ => is_punct(next, '\''),
    };
    is_word(token, &["async", "await", "try"])
        || is_word(token, &["dyn"]) && !next.is_some_and(starts_a_bound)
}

/// If `tokens[at]` is the `Fn` of a trait object without `dyn`, where its path starts.
fn bare_closure_trait(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let arguments = tokens::group(tokens.get(at + 1)?, proc_macro2::Delimiter::Parenthesis);
    if arguments.is_none() || !is_word(&tokens[at], &["Fn", "FnMut", "FnOnce"]) {
        return None;
    }
    let mut before = &tokens[..at];
    while let [rest @ .., first, second] = before
        && is_punct(first, ':')
        && is_punct(second, ':')
    {
        before = match rest {
            [rest @ .., module] if is_word(module, &["ops", "std", "core"]) => rest,
            // Some other `Fn`, such as the variant `Value::Fn`.
            _ if before.len() == at => return None,
            _ => rest,
        };
    }
    let is_bound = before.last().is_some_and(|last| {
        is_word(last, &["dyn", "impl"]) || [':', '+', '>'].iter().any(|&it| is_punct(last, it))
    });
    (!is_bound).then_some(before.len())
}

//! Lets syn read edition 2015, where `async`, `await`, `try` and `dyn` are plain names.
//!
//! A macro cannot ask for a token's edition, so this is tried when a body does not parse as it is.

use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Ident, TokenStream, TokenTree};

/// `stream` with those words as raw identifiers, which mean the same in edition 2015.
pub fn as_raw_identifiers(stream: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let convert = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) if !tokens::opens_opaque_group(&tokens[..at]) => {
            tokens::refilled(group, as_raw_identifiers(group.stream())).into()
        }
        TokenTree::Ident(ident) if is_name(token, tokens.get(at + 1)) => {
            Ident::new_raw(&ident.to_string(), ident.span()).into()
        }
        _ => token.clone(),
    };
    tokens.iter().enumerate().map(convert).collect()
}

fn is_name(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let starts_a_bound = |next: &TokenTree| match next {
        TokenTree::Ident(_) => !is_word(next, &["as", "in", "if", "else"]),
        _ => is_punct(next, '\''),
    };
    is_word(token, &["async", "await", "try"])
        || is_word(token, &["dyn"]) && !next.is_some_and(starts_a_bound)
}

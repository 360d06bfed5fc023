//! Keeps accessors inlined under `cargo probe profile`.
//!
//! The optimiser inlines a plain one everywhere. The cold paths of its probe make it look too large
//! for that, and the calls would then cost more than the counting, and distort the profile.

use crate::item::{Item, OuterAttribute};
use crate::options::Options;
use crate::spans;
use crate::tokens::{self, is_punct, is_word, length};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote_spanned;

const MOST_TOKENS: usize = 48;

/// `function` with these `contents`, and always inlined, if it is an accessor.
pub fn inlined(function: &Item, contents: &TokenStream, options: &Options) -> Option<TokenStream> {
    let body = function.body.as_ref().filter(|_| options.profiles_optimised_code())?.stream();
    let is_accessor = length(body.clone()) <= MOST_TOKENS && !may_be_large(body);
    // Any other attribute may refuse to stand beside it, or say that the function must keep its symbol.
    let is_harmless =
        |it: &OuterAttribute| is_hint(it) || is_named(it, &["allow", "doc", "must_use"]);
    (is_accessor && !function.has_qualifier("async") && function.attributes.iter().all(is_harmless))
        .then(|| {
            let attributes =
                function.attributes.iter().filter(|it| !is_hint(it)).cloned().collect();
            let bare = Item {
                attributes,
                head: function.head.clone(),
                body: function.body.clone(),
                ..*function
            };
            bare.rebuilt(
                quote_spanned!(spans::mixed_site()=> #[inline(always)]),
                Some(contents.clone()),
            )
        })
}

fn may_be_large(code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| match (&tokens[..at], token) {
        ([.., name, bang], TokenTree::Group(_))
            if is_punct(bang, '!') && is_word(name, &["matches"]) =>
        {
            false
        }
        (before, TokenTree::Group(group)) => {
            tokens::opens_opaque_group(before) || may_be_large(group.stream())
        }
        _ => is_word(token, &["for", "loop", "while", "async"]),
    })
}

fn is_named(attribute: &OuterAttribute, names: &[&str]) -> bool {
    attribute.brackets.stream().into_iter().next().is_some_and(|it| is_word(&it, names))
}

fn is_hint(attribute: &OuterAttribute) -> bool {
    is_named(attribute, &["inline"]) && length(attribute.brackets.stream()) == 1
}

//! Keeps accessors inlined under `cargo probe profile`.
//!
//! The optimiser inlines a plain one everywhere. The cold paths of its probe make it look too large
//! for that, and the calls would then cost more than the counting, and distort the profile.

use crate::item::{Item, OuterAttribute};
use crate::options::Options;
use crate::spans;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote_spanned;

const MOST_TOKENS: usize = 24;

/// `function` with these `contents`, and always inlined, if it is an accessor.
pub fn inlined(function: &Item, contents: &TokenStream, options: &Options) -> Option<TokenStream> {
    let body = function.body.as_ref().filter(|_| options.profiles_optimised_code())?.stream();
    let may_be_large =
        |it: &_| is_word(it, &["for", "loop", "while", "async"]) || is_punct(it, '!');
    let is_accessor = length(body.clone()) <= MOST_TOKENS && !tokens::contains(body, may_be_large);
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

fn is_named(attribute: &OuterAttribute, names: &[&str]) -> bool {
    attribute.brackets.stream().into_iter().next().is_some_and(|it| is_word(&it, names))
}

fn is_hint(attribute: &OuterAttribute) -> bool {
    is_named(attribute, &["inline"]) && length(attribute.brackets.stream()) == 1
}

fn length(tokens: TokenStream) -> usize {
    let own =
        |token| if let TokenTree::Group(group) = token { 1 + length(group.stream()) } else { 1 };
    tokens.into_iter().map(own).sum()
}

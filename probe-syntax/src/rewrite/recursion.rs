//! Lets the optimiser turn a function's calls of itself into a loop, as it does in the plain program.
//!
//! A call is not the last thing that a function does while a guard may be waiting to announce the exit.

use super::dormant;
use crate::emit::{self, generated};
use crate::item::Item;
use crate::options::Options;
use crate::tokens::{is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote_spanned;
use syn::Block;

/// A dormant function has a body without a guard already, and `cargo probe` mostly listens to all.
pub fn gains_by_split(function: &Item, options: &Options) -> bool {
    let can_copy = |body: &proc_macro2::Group| dormant::can_copy(function, body.stream(), options);
    !options.is_dormant()
        && !options.is_spliced()
        && calls_itself(function)
        && function.body.as_ref().is_some_and(can_copy)
}

/// Counts the entry, and then runs the probed `body` with a guard or without one.
pub fn split(body: &mut Block, frame: &TokenStream) {
    let place = body.brace_token.span.open();
    let is_armed = quote_spanned!(generated(place)=> __probe_is_armed);
    let mut guarded = body.clone();
    guarded.stmts.insert(0, emit::statements(emit::guard(frame, is_armed.clone(), place)));
    // Without the optimiser, a second body would only take more stack.
    body.stmts = vec![emit::statements(quote_spanned! {generated(place)=>
        let #is_armed = #frame.count_entry();
        match () {
            #[cfg(not(debug_assertions))]
            () if !#is_armed => #body,
            () => #guarded,
        }
    })];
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

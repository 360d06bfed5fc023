//! Gives a function a second probed body, without a guard, for the calls that nobody listens to.
//!
//! While a guard may be waiting to announce the exit, the optimiser cannot turn a function's calls of
//! itself into a loop, and a small function seems too large to inline.

use super::copies;
use crate::emit::{self, generated};
use crate::item::Item;
use crate::options::Options;
use crate::tokens;
use proc_macro2::{Group, TokenStream};
use quote::quote_spanned;
use syn::Block;

/// A profile soon stops listening to most functions of so few tokens.
const SMALL: usize = 200;

/// Whether the second body is worth its time to compile.
pub fn is_worthwhile(function: &Item, options: &Options) -> bool {
    let gains = |body: &Group| match options.is_spliced() {
        true => options.profiles_optimised_code() && tokens::length(body.stream()) <= SMALL,
        // A dormant function has a body without a guard already.
        false => !options.is_dormant() && copies::calls_itself(function),
    };
    let body = function.body.as_ref();
    body.is_some_and(|body| gains(body) && copies::can_copy(function, body.stream(), options))
}

/// Counts the entry, and then runs the probed `body` with a guard or without one.
pub fn split(body: &mut Block, frame: &TokenStream, function: &Item, options: &Options) {
    let place = body.brace_token.span.open();
    let is_armed = quote_spanned!(generated(place)=> __probe_is_armed);
    let mut guarded = body.clone();
    guarded.stmts.insert(0, emit::statements(emit::guard(frame, is_armed.clone(), place)));
    let guarded = copies::apart(&guarded, function, options);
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

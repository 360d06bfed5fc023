//! Gives a function that calls itself a second probed body, for the calls that nobody listens to.
//!
//! While a guard may be waiting to announce the exit, the optimiser cannot turn those calls into a loop.

use super::copies;
use crate::emit::{self, generated};
use crate::item::Item;
use crate::options::Options;
use proc_macro2::{Group, TokenStream};
use quote::quote_spanned;
use syn::Block;

/// A dormant function has a body without a guard already, and the tools of `cargo probe` listen to all.
pub fn is_worthwhile(function: &Item, options: &Options) -> bool {
    let can_copy = |body: &Group| copies::can_copy(function, body.stream(), options);
    !options.is_dormant()
        && !options.is_spliced()
        && copies::calls_itself(function)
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

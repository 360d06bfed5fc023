//! Gives a function a second, plain body, for the calls that begin while no tool is enabled.
//!
//! Skipping each probe would save little, because their cost is the optimisation that they prevent.

use super::copies;
use crate::emit::{self, UnitName, generated};
use crate::item::Item;
use crate::options::Options;
use quote::quote_spanned;
use syn::Block;

/// Turns `probed` into `{ if awake { probed } else { plain } }`. Both keep the user's braces, and
/// with them the edition that says when the temporaries of their tails are dropped.
pub fn choose_between(probed: &mut Block, plain: &Block, function: &Item, options: &Options) {
    let span = generated(probed.brace_token.span.open());
    let unit = UnitName::new(options).constant(span);
    let awake = copies::apart(probed, function, options);
    let choice = quote_spanned!(span=> if #unit.is_awake() #awake else #plain);
    probed.stmts = vec![emit::statements(choice)];
}

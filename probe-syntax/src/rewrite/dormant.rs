//! Gives a function a second, plain body, for the calls that begin while no tool is enabled.
//!
//! Skipping each probe would save little, because their cost is the optimisation that they prevent.

use crate::emit::{self, UnitName, generated};
use crate::item::Item;
use crate::known_macros::declares_nothing;
use crate::options::Options;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote_spanned;
use syn::Block;

/// Turns `probed` into `{ if awake { probed } else { plain } }`. Both keep the user's braces, and
/// with them the edition that says when the temporaries of their tails are dropped.
pub fn choose_between(probed: &mut Block, plain: &Block, options: &Options) {
    let span = generated(probed.brace_token.span.open());
    let unit = UnitName::new(options).constant(span);
    let choice = quote_spanned!(span=> if #unit.is_awake() #probed else #plain);
    probed.stmts = vec![emit::statements(choice)];
}

/// Whether two copies of `body` mean the same as one. An item in it would exist twice, and a
/// closure would have two types, of which only one can be returned.
pub fn can_copy(function: &Item, body: TokenStream, options: &Options) -> bool {
    let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '-') && is_punct(&pair[1], '>');
    let output =
        function.head.windows(2).position(is_arrow).map_or(&[][..], |at| &function.head[at..]);
    // A macro in a type may stand for `impl Trait` too.
    let hides_type =
        tokens::contains(output.iter().cloned(), |it| is_word(it, &["impl"]) || is_punct(it, '!'));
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

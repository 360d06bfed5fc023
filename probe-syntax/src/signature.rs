//! Reads the parameters and the return type of a function.

use crate::fragments;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{FnArg, ReturnType, Token};

/// `head` is what stands between the function's attributes and its body.
pub fn signature(head: &[TokenTree]) -> Option<(Vec<FnArg>, ReturnType)> {
    let head = &head[head.iter().position(|token| is_word(token, &["fn"]))?..];
    let mut depth = 0;
    let at = head.windows(2).position(|pair| {
        depth += i32::from(is_punct(&pair[1], '<'))
            - i32::from(is_punct(&pair[1], '>') && !is_punct(&pair[0], '-'));
        depth == 0 && tokens::group(&pair[1], Delimiter::Parenthesis).is_some()
    })? + 1;
    let list = tokens::group(&head[at], Delimiter::Parenthesis)?.stream();
    let parameters =
        Punctuated::<FnArg, Token![,]>::parse_terminated.parse2(fragments::protect_deep(list));
    let output =
        |input: ParseStream| Ok((input.parse::<ReturnType>()?, input.parse::<TokenStream>()?));
    let (output, _where_clause) =
        output.parse2(fragments::protect_shallow(&head[at + 1..])).ok()?;
    Some((parameters.into_iter().flatten().collect(), output))
}

/// Whether a type may hold `impl Trait`, for which a macro can stand too.
pub fn may_be_opaque(written: impl IntoIterator<Item = TokenTree>) -> bool {
    tokens::contains(written, |token| is_word(token, &["impl"]) || is_punct(token, '!'))
}

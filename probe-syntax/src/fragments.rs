//! Keeps the grouping of `macro_rules!` fragments.
//!
//! A fragment arrives in an invisible group, which the compiler ignores once a procedural macro
//! has handled it: with `$e` as `1 + 2`, `$e * 10` would become 21. Where that matters, the group
//! becomes real parentheses.

use crate::emit::generated;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Expr, Pat};

/// Protects the fragments among `tokens`, but not those inside visible groups.
pub fn protect_shallow(tokens: &[TokenTree]) -> TokenStream {
    protect(tokens, false).unwrap_or_else(|| tokens.iter().cloned().collect())
}

/// Protects the fragments at every depth.
pub fn protect_deep(stream: TokenStream) -> TokenStream {
    protect_stream(stream.clone()).unwrap_or(stream)
}

fn protect_stream(stream: TokenStream) -> Option<TokenStream> {
    protect(&stream.into_iter().collect::<Vec<_>>(), true)
}

/// Returns `None` if nothing needs to change.
fn protect(tokens: &[TokenTree], deep: bool) -> Option<TokenStream> {
    let mut replacements = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let is_fragment = group.delimiter() == Delimiter::None;
        if !is_fragment && (!deep || tokens::opens_opaque_group(&tokens[..at])) {
            continue;
        }
        let contents = protect_stream(group.stream());
        let visible = is_fragment.then(|| {
            let contents = contents.clone().unwrap_or_else(|| group.stream());
            make_visible(group, contents, &tokens[at + 1..])
        });
        let refilled =
            contents.map(|contents| TokenTree::from(tokens::refilled(group, contents)).into());
        replacements.extend(visible.flatten().or(refilled).map(|new: TokenStream| (at, new)));
    }
    if replacements.is_empty() {
        return None;
    }
    let mut replacements = replacements.into_iter().peekable();
    let mut protected = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        match replacements.next_if(|(replaced, _)| *replaced == at) {
            Some((_, new)) => protected.extend(new),
            None => protected.extend([token.clone()]),
        }
    }
    Some(protected)
}

fn make_visible(
    group: &Group,
    mut contents: TokenStream,
    after: &[TokenTree],
) -> Option<TokenStream> {
    let inner: Vec<TokenTree> = contents.clone().into_iter().collect();
    let first_word = inner
        .iter()
        .find(|token| !is_punct(token, '#') && tokens::group(token, Delimiter::Bracket).is_none());
    if first_word.is_some_and(|word| is_word(word, &["let"])) {
        // A `let` passed as `$s:stmt` arrives without its semicolon.
        let has_semicolon = [inner.last(), after.first()].into_iter().flatten();
        if !has_semicolon.into_iter().any(|token| is_punct(token, ';')) {
            contents.extend([TokenTree::from(Punct::new(';', Spacing::Alone))]);
        }
        return Some(contents);
    }
    needs_parentheses(&inner, contents.clone(), after).then(|| {
        let mut parentheses = Group::new(Delimiter::Parenthesis, contents);
        parentheses.set_span(generated(group.span()));
        TokenTree::from(parentheses).into()
    })
}

fn needs_parentheses(inner: &[TokenTree], contents: TokenStream, after: &[TokenTree]) -> bool {
    let has = |character| inner.iter().any(|token| is_punct(token, character));
    let is_receiver = matches!(after, [dot, TokenTree::Ident(_), ..] if is_punct(dot, '.'));
    let is_operand =
        matches!(after, [TokenTree::Punct(next), ..] if !";,#".contains(next.as_char()));
    match inner {
        [] => return false,
        [TokenTree::Literal(literal)] => {
            return is_receiver && literal.to_string().starts_with('-');
        }
        // Range patterns and const arguments take a negative literal, but no parentheses.
        [minus, TokenTree::Literal(_)] if is_punct(minus, '-') => return is_receiver,
        [first, ..] if is_word(first, &["dyn", "impl"]) => {
            return has('+') && syn::parse2::<syn::Type>(contents).is_ok();
        }
        [_] => return false,
        _ => {}
    }
    match syn::parse2(contents.clone()) {
        Ok(Expr::Path(_) | Expr::Macro(_)) => false,
        // It may be a statement, which parentheses would make need a semicolon.
        Ok(expr) if is_block_like(&expr) => is_operand,
        Ok(_) => true,
        Err(_) => {
            (has('|') || has('@')) && Pat::parse_multi_with_leading_vert.parse2(contents).is_ok()
        }
    }
}

fn is_block_like(expr: &Expr) -> bool {
    use Expr::{Block, Const, ForLoop, If, Loop, Match, Unsafe, While};
    matches!(
        expr,
        Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)
    )
}

//! Small questions about token trees.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::BinOp;

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(ident) if words.contains(&ident.to_string().as_str()))
}

pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// `group` with other contents. It keeps its span, and with that its edition.
pub fn refilled(group: &Group, contents: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled
}

/// Whether any token at any depth passes `test`.
pub fn contains(tokens: impl IntoIterator<Item = TokenTree>, test: fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => contains(group.stream(), test),
        other => test(other),
    })
}

/// Whether a group that follows `before` holds the arguments of a macro call or an attribute, or
/// the rules of a macro. Such a group is never opened: its text and grouping can be observed.
pub fn opens_opaque_group(before: &[TokenTree]) -> bool {
    const BEFORE_AN_OPERAND: [&str; 8] =
        ["if", "while", "match", "return", "break", "in", "mut", "for"];
    match before {
        [.., last] if is_punct(last, '#') => true,
        [.., name, bang] if is_punct(bang, '!') => match name {
            TokenTree::Ident(_) => !is_word(name, &BEFORE_AN_OPERAND),
            _ => is_punct(name, '#') || group(name, Delimiter::None).is_some(),
        },
        [.., keyword, bang, _name] => is_punct(bang, '!') && is_word(keyword, &["macro_rules"]),
        _ => false,
    }
}

/// Whether it is `+=` or the like.
pub fn is_assignment(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

/// `tokens`, each with the span that `new` gives for its own.
pub fn relocated(tokens: TokenStream, new: &dyn Fn(Span) -> Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        let span = new(token.span());
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), relocated(group.stream(), new)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(relocate).collect()
}

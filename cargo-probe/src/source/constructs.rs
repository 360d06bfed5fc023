//! Where an item or statement ends, among tokens that may hold a macro's `$fragments`.

use super::landmarks::is_braces;
use probe_syntax::tokens::{group, is_punct, is_word};
use proc_macro2::{Delimiter, TokenTree};

const QUALIFIERS: [&str; 7] = ["async", "const", "default", "extern", "pub", "safe", "unsafe"];
const WITH_BODY: [&str; 8] =
    ["enum", "fn", "impl", "macro_rules", "mod", "struct", "trait", "union"];
const WITH_SEMICOLON: [&str; 5] = ["const", "crate", "static", "type", "use"];

/// The length of the item, statement, arm or field that `tokens` start with, after its attributes.
pub fn length(tokens: &[TokenTree]) -> usize {
    let to_semicolon = || tokens.iter().position(|it| is_punct(it, ';')).map(|at| at + 1);
    match keyword(tokens) {
        Some(word) if is_word(word, &WITH_BODY) => through_body(tokens),
        Some(word) if is_word(word, &WITH_SEMICOLON) || is_word(word, &["let"]) => {
            to_semicolon().unwrap_or(tokens.len())
        }
        _ => through_expression(tokens),
    }
}

pub fn is_item(tokens: &[TokenTree]) -> bool {
    keyword(tokens).is_some_and(|it| is_word(it, &WITH_BODY) || is_word(it, &WITH_SEMICOLON))
}

/// How many tokens at the end of `before` qualify the `fn` that follows them.
pub fn qualifiers_at_end(before: &[TokenTree]) -> usize {
    (0..before.len()).rev().take_while(|&at| is_qualifier(before, at)).count()
}

/// The length through an item's braces or semicolon, or up to the next item if a `$block` ends it.
pub fn through_body(tokens: &[TokenTree]) -> usize {
    let (mut angles, mut has_begun) = (0, false);
    for (at, token) in tokens.iter().enumerate() {
        let is_arrow = at > 0 && is_punct(&tokens[at - 1], '-');
        angles += i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>') && !is_arrow);
        if is_punct(token, ';') || angles <= 0 && is_braces(token) {
            return at + 1;
        }
        let is_named_fn = is_word(token, &["fn"])
            && tokens.get(at + 1).is_some_and(|it| group(it, Delimiter::Parenthesis).is_none());
        if has_begun && (is_named_fn || angles <= 0 && is_punct(token, '#')) {
            return at - qualifiers_at_end(&tokens[..at]);
        }
        has_begun |= is_word(token, &WITH_BODY);
    }
    tokens.len()
}

fn through_expression(tokens: &[TokenTree]) -> usize {
    let (mut in_parameters, mut angles) = (false, 0);
    for (at, token) in tokens.iter().enumerate() {
        let follows = |marks: &str| at > 0 && marks.chars().any(|it| is_punct(&tokens[at - 1], it));
        if is_punct(token, '|') {
            in_parameters = !in_parameters && (follows(":=>") || at == 0);
        }
        angles += i32::from(is_punct(token, '<') && (angles > 0 || follows(":")));
        angles -= i32::from(is_punct(token, '>') && angles > 0);
        let goes_on = |next: &TokenTree| {
            is_word(next, &["else"]) || ".?=|;,".chars().any(|it| is_punct(next, it))
        };
        let is_guarded = || {
            let mut rest = tokens[at + 1..].iter().take_while(|it| !is_braces(it));
            tokens.get(at + 1).is_some_and(|it| is_word(it, &["if"]))
                && rest
                    .clone()
                    .zip(rest.by_ref().skip(1))
                    .any(|(a, b)| is_punct(a, '=') && is_punct(b, '>'))
        };
        if is_punct(token, ';')
            || is_punct(token, ',') && !in_parameters && angles == 0
            || is_braces(token) && !tokens.get(at + 1).is_some_and(goes_on) && !is_guarded()
        {
            return at + 1;
        }
    }
    tokens.len()
}

/// The word that says what sort of item or statement this is.
fn keyword(tokens: &[TokenTree]) -> Option<&TokenTree> {
    let has_visibility = matches!(tokens, [dollar, _, next, ..] if is_punct(dollar, '$')
        && [&QUALIFIERS[..], &WITH_BODY, &WITH_SEMICOLON].iter().any(|words| is_word(next, words)));
    let tokens = &tokens[if has_visibility { 2 } else { 0 }..];
    let at = (0..tokens.len()).find(|&at| !is_qualifier(tokens, at))?;
    let is_constant = at > 0
        && is_word(&tokens[at - 1], &["const"])
        && !is_word(&tokens[at], &WITH_BODY)
        && !is_braces(&tokens[at]);
    Some(&tokens[at - usize::from(is_constant)])
}

fn is_qualifier(tokens: &[TokenTree], at: usize) -> bool {
    let follows = |word| at > 0 && is_word(&tokens[at - 1], &[word]);
    match &tokens[at] {
        TokenTree::Group(inner) => inner.delimiter() == Delimiter::Parenthesis && follows("pub"),
        TokenTree::Literal(_) => follows("extern"),
        other => is_word(other, &QUALIFIERS),
    }
}

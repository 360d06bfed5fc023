//! What can be told of a macro's arguments from their tokens alone.

use crate::known_macros::Grammar;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::Macro;

/// Whether such a macro has sites of its own, whatever its arguments are.
pub fn is_code_itself(grammar: Grammar) -> bool {
    matches!(grammar, Grammar::Ensure | Grammar::Select | Grammar::Stream)
}

/// A quick test that spares most calls from being parsed.
pub fn may_get_probes(call: &Macro, grammar: Grammar) -> bool {
    fn has_mark(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match &token {
            TokenTree::Group(it) => it.delimiter() == Delimiter::Brace || has_mark(it.stream()),
            TokenTree::Punct(it) if it.as_char() == '&' => it.spacing() == Spacing::Joint,
            TokenTree::Punct(it) => matches!(it.as_char(), '|' | '?'),
            _ => is_word(&token, &["await", "ensure", "if", "select", "stream", "try_stream"]),
        })
    }
    is_code_itself(grammar) || grammar != Grammar::Inert && has_mark(call.tokens.clone())
}

/// Likewise.
pub fn may_get_mutants(call: &Macro) -> bool {
    let is_operator = |token: &_| "+-*/%^<>=!&".chars().any(|it| is_punct(token, it));
    tokens::contains(call.tokens.clone(), is_operator)
}

pub fn holds_branch_or_closure(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let follows_operand = before.last().is_some_and(ends_operand);
        match token {
            TokenTree::Group(group) => holds_branch_or_closure(group.stream()),
            TokenTree::Punct(it) => match it.as_char() {
                '?' => follows_operand,
                '&' => follows_operand && after.first().is_some_and(|next| is_punct(next, '&')),
                '|' => !follows_operand && (at > 0 || after.iter().any(|it| is_punct(it, '|'))),
                _ => false,
            },
            _ if is_word(token, &["for"]) => after.iter().any(|it| is_word(it, &["in"])),
            // `if #[cfg(..)]` is decided by the compiler.
            _ if is_word(token, &["if", "match", "while"]) => {
                after.first().is_some_and(|next| !is_punct(next, '#'))
            }
            _ => false,
        }
    })
}

/// Whether control can leave this code other than by its end or a panic.
pub fn may_leave(tokens: TokenStream, is_harmless_macro: &dyn Fn(&TokenTree) -> bool) -> bool {
    may_jump(tokens, &["await", "break", "continue", "return", "yield", "?"], is_harmless_macro)
}

/// Whether `tokens` have one of `jumps`, or call a macro that may hide one.
pub fn may_jump(
    tokens: TokenStream,
    jumps: &[&str],
    is_harmless_macro: &dyn Fn(&TokenTree) -> bool,
) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| match (&tokens[..at], token) {
        (before @ [.., name, bang], TokenTree::Group(_))
            if is_punct(bang, '!')
                && tokens::opens_opaque_group(before)
                && !is_harmless_macro(name) =>
        {
            true
        }
        (_, TokenTree::Group(group)) => may_jump(group.stream(), jumps, is_harmless_macro),
        _ => jumps.contains(&token.to_string().as_str()),
    })
}

fn ends_operand(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(it) => it.as_char() == '?',
        _ => !is_word(token, &["async", "move", "return"]),
    }
}

//! What can be told of a macro's arguments without expanding it.

use super::Unreached;
use super::exclusions::Exclusions;
use super::text::{Extent, position};
use probe_syntax::item;
use probe_syntax::tokens::{self, group, is_punct, is_word};
use proc_macro2::{Delimiter, TokenTree};

/// Each `macro_rules!` among `tokens`, at any depth, that holds unmeasured code.
pub fn definitions_with_code(tokens: &[TokenTree], exclusions: &Exclusions) -> Vec<Unreached> {
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(inner) = token else { continue };
        let contents = Vec::from_iter(inner.stream());
        match &tokens[..at] {
            [.., keyword, _, name] if is_word(keyword, &["macro_rules"]) => {
                let extent = Extent::between(keyword.span(), inner.span());
                let code = Unreached { extent, name: format!("{name}!"), is_macro: true };
                found.extend(holds_unmeasured_code(&contents, exclusions).then_some(code));
            }
            _ => found.extend(definitions_with_code(&contents, exclusions)),
        }
    }
    found
}

/// Whether `tokens` hold a function, a `let` or a branch that is neither left out nor under a
/// `#[probe]`.
pub fn holds_unmeasured_code(tokens: &[TokenTree], exclusions: &Exclusions) -> bool {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if let Some(length) = length_of_item_passed_over(&tokens[at..], exclusions) {
            at += length;
            continue;
        }
        let found = match token {
            TokenTree::Group(inner) => {
                holds_unmeasured_code(&Vec::from_iter(inner.stream()), exclusions)
            }
            _ => {
                starts_code(&tokens[at..])
                    && exclusions.why(position(token.span().start())).is_none()
            }
        };
        if found {
            return true;
        }
        at += 1;
    }
    false
}

/// The length of the item that `tokens` start with, if its first attribute is a `#[probe]` or leaves
/// it out. With its `$name`s such an item need not parse, so its exclusion may end too early.
fn length_of_item_passed_over(tokens: &[TokenTree], exclusions: &Exclusions) -> Option<usize> {
    let [pound, TokenTree::Group(brackets), ..] = tokens else { return None };
    let is_passed_over = is_punct(pound, '#')
        && (tokens::contains(brackets.stream(), |token| is_word(token, &["probe"]))
            || exclusions.why(position(pound.span().start())).is_some());
    let items = is_passed_over.then(|| item::split(tokens.iter().cloned().collect()))?;
    let item = items.first()?;
    Some(2 * item.attributes.len() + item.head.len() + usize::from(item.body.is_some()))
}

fn starts_code(tokens: &[TokenTree]) -> bool {
    let [keyword, next, ..] = tokens else { return false };
    let is_braces = |token: &TokenTree| group(token, Delimiter::Brace).is_some();
    let mut statement = tokens.iter().take_while(|token| !is_punct(token, ';'));
    if is_word(keyword, &["fn"]) {
        // Neither a function pointer nor a declaration. A body may be a `$block`.
        let ends_in_fragment = matches!(tokens, [.., dollar, _] if is_punct(dollar, '$'));
        group(next, Delimiter::Parenthesis).is_none()
            && (ends_in_fragment || statement.any(is_braces))
    } else if is_word(keyword, &["for"]) {
        statement.take_while(|token| !is_braces(token)).any(|token| is_word(token, &["in"]))
    } else {
        // `if #[cfg(..)]` is decided by the compiler.
        is_word(keyword, &["if", "let", "loop", "match", "while"]) && !is_punct(next, '#')
    }
}

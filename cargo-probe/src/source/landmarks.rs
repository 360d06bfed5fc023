//! Recognises code among tokens that need not be Rust, such as a macro's arguments.

use super::text::Extent;
use probe_syntax::tokens::{self, group, is_punct, is_word};
use proc_macro2::{Delimiter, Spacing, TokenTree};
use serde::{Deserialize, Serialize};
use syn::parse::Parser;

/// How far the end of a construct is looked for. A macro's arguments may be one endless list.
const REACH: usize = 256;

/// Words that no operator can follow.
const BEFORE_AN_OPERAND: [&str; 12] = [
    "async", "break", "dyn", "else", "if", "impl", "in", "match", "move", "mut", "return", "while",
];

/// Code that has a probe somewhere in `extent`, if it is measured.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Landmark {
    pub kind: LandmarkKind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LandmarkKind {
    /// An `if`, `match`, `while`, `for`, let-else or `?`.
    Branch,
    /// A closure or an async block.
    Closure,
    /// An `&&` or `||`, or the block of an arm. Its probes need not be in its extent.
    Choice,
    Statement,
}

/// The landmark that starts at `tokens[at]`.
pub fn at(tokens: &[TokenTree], at: usize) -> Option<Landmark> {
    let (before, rest) = tokens.split_at(at);
    let rest = &rest[..rest.len().min(REACH)];
    // `$if` and `.match` are names, and the second `|` of `||` starts nothing.
    let continues = |last: &TokenTree| match (last, &rest[0]) {
        (TokenTree::Punct(last), TokenTree::Punct(own)) => {
            last.spacing() == Spacing::Joint && last.as_char() == own.as_char()
        }
        _ => "$#'".chars().any(|mark| is_punct(last, mark)),
    };
    if before.last().is_some_and(continues) {
        return None;
    }
    let (kind, length) = match &rest[0] {
        TokenTree::Ident(word) => of_word(&word.to_string(), before, rest)?,
        TokenTree::Punct(mark) => of_mark(mark.as_char(), before, rest)?,
        _ => return None,
    };
    Some(Landmark { kind, extent: Extent::between(rest[0].span(), rest[length - 1].span()) })
}

fn of_word(word: &str, before: &[TokenTree], rest: &[TokenTree]) -> Option<(LandmarkKind, usize)> {
    let next = rest.get(1);
    let starts_operand = next.is_some_and(|it| !"#,;:=.>".chars().any(|mark| is_punct(it, mark)));
    let to_block = || {
        let length = through(rest, |it| is_braces(it) || is_punct(it, ';'));
        (is_braces(&rest[length - 1]) || is_fragment_at_end(&rest[..length])).then_some(length)
    };
    let kind = match word {
        // A guard has no block.
        "if" if starts_operand => {
            let length = through(rest, |it| is_braces(it) || is_separator(it));
            return Some((LandmarkKind::Branch, to_block().unwrap_or(length)));
        }
        "match" | "while" if starts_operand => return Some((LandmarkKind::Branch, to_block()?)),
        "for" => {
            let length = to_block()?;
            let is_loop = rest[..length].iter().any(|it| is_word(it, &["in"]));
            return is_loop.then_some((LandmarkKind::Branch, length));
        }
        "else" if next.is_some_and(is_braces) && ends_value(before) => {
            return Some((LandmarkKind::Branch, 2));
        }
        "async" => {
            let at = 1 + usize::from(next.is_some_and(|it| is_word(it, &["move"])));
            let has_code = is_braces(rest.get(at)?) && has_own_code(&rest[at..=at]);
            return has_code.then_some((LandmarkKind::Closure, at + 1));
        }
        "let" if starts_operand => LandmarkKind::Statement,
        "loop" if next.is_some_and(is_braces) => LandmarkKind::Statement,
        "return" if starts_operand => LandmarkKind::Statement,
        _ if is_call_statement(before, rest) => LandmarkKind::Statement,
        _ => return None,
    };
    Some((kind, through(rest, |it| is_punct(it, ';'))))
}

fn of_mark(mark: char, before: &[TokenTree], rest: &[TokenTree]) -> Option<(LandmarkKind, usize)> {
    let is_joined = |other| is_joint(&rest[0]) && rest.get(1).is_some_and(|it| is_punct(it, other));
    match mark {
        '?' if ends_value(before) => {
            let can_follow = |next: &TokenTree| match next {
                TokenTree::Ident(_) => is_word(next, &["as", "else"]),
                TokenTree::Literal(_) => false,
                _ => !is_punct(next, ':'),
            };
            rest.get(1).is_none_or(can_follow).then_some((LandmarkKind::Branch, 1))
        }
        '&' | '|' if is_joined(mark) && ends_value(before) => {
            has_own_code(&rest[2..rest.len().min(4)]).then_some((LandmarkKind::Choice, 2))
        }
        '|' if may_start_closure(before) => Some((LandmarkKind::Closure, closure_length(rest)?)),
        '=' if is_joined('>') && rest.get(2).is_some_and(is_block_with_a_call) => {
            Some((LandmarkKind::Choice, 3))
        }
        _ => None,
    }
}

/// Whether `before` ends in something that an operator can follow.
fn ends_value(before: &[TokenTree]) -> bool {
    match before {
        // What follows `$(...)` belongs to the repetition.
        [.., dollar, TokenTree::Group(_)] if is_punct(dollar, '$') => false,
        [.., last @ TokenTree::Punct(_)] => {
            is_punct(last, '?') && ends_value(&before[..before.len() - 1])
        }
        [.., last] => !is_braces(last) && !is_word(last, &BEFORE_AN_OPERAND),
        [] => false,
    }
}

fn may_start_closure(before: &[TokenTree]) -> bool {
    match before {
        [] => true,
        [.., equals, last] if is_punct(last, '>') => is_punct(equals, '='),
        [.., last] => {
            ",;:=&".chars().any(|mark| is_punct(last, mark)) || is_word(last, &BEFORE_AN_OPERAND)
        }
    }
}

/// `None` for what only looks like a closure, as the pattern `| A | B` does.
fn closure_length(rest: &[TokenTree]) -> Option<usize> {
    let head = 2 + rest[1..].iter().position(|it| is_punct(it, '|'))?;
    let can_be_parameter = match &rest[1..head - 1] {
        [TokenTree::Literal(_), ..] => false,
        [TokenTree::Ident(only)] => !only.to_string().starts_with(char::is_uppercase),
        _ => true,
    };
    let after = &rest[head..];
    let body = &after[..through(after, |it| is_separator(it) || is_braces(it))];
    let is_pattern = body.windows(2).any(|it| is_punct(&it[0], '=') && is_punct(&it[1], '>'));
    (can_be_parameter && !is_pattern && has_own_code(body)).then_some(head + body.len())
}

/// Whether `body` is neither empty nor a rule's `$fragment`, whose probes lie at the call.
fn has_own_code(body: &[TokenTree]) -> bool {
    match body {
        [] => false,
        [inside @ .., last] if is_separator(last) => has_own_code(inside),
        [dollar, _] => !is_punct(dollar, '$'),
        [TokenTree::Group(only)] if only.delimiter() == Delimiter::Brace => {
            has_own_code(&Vec::from_iter(only.stream()))
        }
        _ => true,
    }
}

fn is_block_with_a_call(token: &TokenTree) -> bool {
    let Some(block) = group(token, Delimiter::Brace) else { return false };
    let inside = Vec::from_iter(block.stream());
    let is_call = |pair: &[TokenTree]| {
        group(&pair[1], Delimiter::Parenthesis).is_some()
            && (is_punct(&pair[0], '!') || is_function_name(&pair[0]))
    };
    inside.windows(2).any(is_call)
        && !tokens::contains(block.stream(), |it| is_word(it, &["fn"]))
        && syn::Block::parse_within.parse2(block.stream()).is_ok()
}

fn is_call_statement(before: &[TokenTree], rest: &[TokenTree]) -> bool {
    let starts = |last: &TokenTree| is_braces(last) || ";.".chars().any(|it| is_punct(last, it));
    matches!(rest, [name, arguments, end, ..] if is_punct(end, ';')
        && group(arguments, Delimiter::Parenthesis).is_some()
        && is_function_name(name))
        && before.last().is_none_or(starts)
}

/// `Name(...)` is more often a pattern or a variant's declaration.
fn is_function_name(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if !name.to_string().starts_with(char::is_uppercase))
        && !is_word(token, &["pub", "fn"])
}

/// The length up to and including the first token that `ends`, or else of all.
fn through(tokens: &[TokenTree], ends: impl Fn(&TokenTree) -> bool) -> usize {
    tokens.iter().position(ends).map_or(tokens.len(), |at| at + 1)
}

fn is_fragment_at_end(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [_, _, .., dollar, _] if is_punct(dollar, '$'))
}

fn is_joint(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint)
}

fn is_separator(token: &TokenTree) -> bool {
    is_punct(token, ',') || is_punct(token, ';')
}

pub(super) fn is_braces(token: &TokenTree) -> bool {
    group(token, Delimiter::Brace).is_some()
}

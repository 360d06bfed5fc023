//! Syntax colours, from the lexer that found the probes, so that both count columns alike.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use serde::Serialize;

const KEYWORDS: [&str; 38] = [
    "as", "async", "await", "break", "const", "continue", "crate", "dyn", "else", "enum", "extern",
    "false", "fn", "for", "if", "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub",
    "ref", "return", "self", "Self", "static", "struct", "super", "trait", "true", "type",
    "unsafe", "use", "where", "while",
];

/// What a character is part of. It serializes as its class in `source.css`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Syntax {
    #[serde(rename = "")]
    Plain,
    #[serde(rename = "c")]
    Comment,
    #[serde(rename = "k")]
    Keyword,
    #[serde(rename = "t")]
    Type,
    #[serde(rename = "f")]
    Function,
    #[serde(rename = "m")]
    Macro,
    #[serde(rename = "s")]
    Text,
    #[serde(rename = "n")]
    Number,
}

/// The syntax of each character of each line. It is all plain if `source` is not Rust.
pub fn highlight(source: &str) -> Vec<Vec<Syntax>> {
    let lines: Vec<Vec<char>> = source.lines().map(|line| line.chars().collect()).collect();
    let filled = |syntax| lines.iter().map(|line| vec![syntax; line.len()]).collect();
    let Ok(tokens) = source.parse::<TokenStream>() else { return filled(Syntax::Plain) };

    // The lexer drops comments, so they are what no token paints over.
    let mut canvas = Canvas(filled(Syntax::Comment));
    let mut streams = vec![tokens];
    while let Some(stream) = streams.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            // A doc comment comes as the tokens of an attribute, each with the comment's span.
            let start = token.span().start();
            let first =
                lines.get(start.line.wrapping_sub(1)).and_then(|line| line.get(start.column));
            if first == Some(&'/') && !is_punct(Some(token), '/') {
                continue;
            }
            let syntax = match token {
                TokenTree::Group(group) => {
                    canvas.paint(group.span_open(), Syntax::Plain);
                    canvas.paint(group.span_close(), Syntax::Plain);
                    streams.push(group.stream());
                    continue;
                }
                TokenTree::Ident(word) => of_word(word, tokens[..at].last(), &tokens[at + 1..]),
                TokenTree::Literal(_) if first.is_some_and(char::is_ascii_digit) => Syntax::Number,
                TokenTree::Literal(_) => Syntax::Text,
                TokenTree::Punct(_) if first == Some(&'\'') => Syntax::Number,
                TokenTree::Punct(_) => Syntax::Plain,
            };
            canvas.paint(token.span(), syntax);
        }
    }
    canvas.0
}

fn of_word(word: &Ident, before: Option<&TokenTree>, after: &[TokenTree]) -> Syntax {
    let text = word.to_string();
    let is_defined = matches!(before, Some(TokenTree::Ident(keyword)) if keyword == "fn");
    match after {
        _ if is_punct(before, '\'') => Syntax::Number,
        _ if KEYWORDS.contains(&&*text) => Syntax::Keyword,
        [bang, TokenTree::Group(_) | TokenTree::Ident(_), ..] if is_punct(Some(bang), '!') => {
            Syntax::Macro
        }
        _ if text.starts_with(char::is_uppercase) => Syntax::Type,
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Parenthesis => {
            Syntax::Function
        }
        _ if is_defined => Syntax::Function,
        _ => Syntax::Plain,
    }
}

fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

struct Canvas(Vec<Vec<Syntax>>);

impl Canvas {
    fn paint(&mut self, span: Span, syntax: Syntax) {
        let (start, end) = (span.start(), span.end());
        for number in start.line..=end.line {
            let Some(line) = self.0.get_mut(number.wrapping_sub(1)) else { return };
            let to = if number == end.line { end.column.min(line.len()) } else { line.len() };
            let from = if number == start.line { start.column.min(to) } else { 0 };
            line[from..to].fill(syntax);
        }
    }
}

//! Turns the compiler's tokens into a message, and an answer into tokens.

use crate::wire::{self, Reader, Writer};
use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

/// What the rewriter knows by number.
pub struct Sent {
    tokens: Vec<TokenTree>,
    spans: Vec<Span>,
    /// That of the last place.
    file: String,
    /// Whether the last place is a doc comment, which is the place of all its tokens.
    is_in_comment: bool,
}

impl Sent {
    pub fn new(message: &mut Writer) -> Self {
        let mut sent = Self {
            tokens: Vec::new(),
            spans: Vec::new(),
            file: String::new(),
            is_in_comment: false,
        };
        sent.place(Span::call_site(), message);
        sent.spans.push(Span::mixed_site());
        sent
    }

    pub fn write(&mut self, stream: TokenStream, message: &mut Writer) {
        let is_comment = self.is_in_comment;
        for token in stream {
            // A macro can take a comment apart, and use its `#` alone.
            self.is_in_comment &= is_comment || continues_comment(&token);
            match &token {
                TokenTree::Ident(ident) => {
                    message.number(wire::IDENT);
                    message.text(&ident.to_string());
                }
                TokenTree::Punct(punct) => {
                    message.number(wire::PUNCT);
                    message.number(punct.as_char() as u32);
                    message.number(matches!(punct.spacing(), Spacing::Joint) as u32);
                }
                TokenTree::Literal(literal) => {
                    message.number(wire::LITERAL);
                    message.text(&literal.to_string());
                }
                TokenTree::Group(group) => {
                    message.number(wire::GROUP);
                    message.number(match group.delimiter() {
                        Delimiter::Parenthesis => '(',
                        Delimiter::Brace => '{',
                        Delimiter::Bracket => '[',
                        Delimiter::None => ' ',
                    } as u32);
                    self.spans.push(group.span());
                    self.place(group.span_open(), message);
                    self.place(group.span_close(), message);
                    let contents = group.stream();
                    self.tokens.push(token);
                    self.write(contents, message);
                    continue;
                }
            }
            let source = self.place(token.span(), message);
            self.is_in_comment |= matches!(&token, TokenTree::Punct(it) if *it == '#')
                && source.is_some_and(|it| it.starts_with("//") || it.starts_with("/*"));
            self.tokens.push(token);
        }
        self.is_in_comment = false;
        message.number(wire::END);
    }

    /// Returns the source text, unless the place is the last one again.
    fn place(&mut self, span: Span, message: &mut Writer) -> Option<String> {
        self.spans.push(span);
        if self.is_in_comment {
            message.number(wire::IS_SAME);
            return None;
        }
        let (file, source) = (span.file(), span.source_text());
        let (line, column) = (span.line(), span.column());
        // Each question costs the compiler a search.
        let (end_line, end_column) = match source.as_ref().filter(|it| !it.contains('\n')) {
            Some(source) => (line, column + source.chars().count()),
            None => (span.end().line(), span.end().column()),
        };
        let (is_new, has_source) = (file != self.file, source.is_some());
        message
            .number((is_new as u32 * wire::HAS_NEW_FILE) | (has_source as u32 * wire::HAS_SOURCE));
        [line, column, end_line, end_column].into_iter().for_each(|it| message.number(it as u32));
        if is_new {
            message.text(&file);
            self.file = file;
        }
        source.inspect(|source| message.text(source))
    }

    pub fn read(&self, answer: &mut Reader) -> TokenStream {
        let mut tokens = Vec::new();
        loop {
            let kind = answer.number();
            if kind == wire::END {
                return tokens.into_iter().collect();
            } else if kind == wire::KEPT {
                tokens.push(self.tokens[answer.number() as usize].clone());
            } else if kind == wire::KEPT_CONTENTS {
                let TokenTree::Group(group) = &self.tokens[answer.number() as usize] else {
                    unreachable!("only a group has contents")
                };
                return group.stream();
            } else {
                tokens.push(self.read_new(kind, answer));
            }
        }
    }

    fn read_new(&self, kind: u32, answer: &mut Reader) -> TokenTree {
        let (location, hygiene) = (answer.number(), answer.number());
        let mut span = self.spans[hygiene as usize];
        if location != hygiene {
            let edge = location & (wire::AT_START | wire::AT_END);
            let whole = self.spans[(location ^ edge) as usize];
            span = span.located_at(match edge {
                wire::AT_START => whole.start(),
                wire::AT_END => whole.end(),
                _ => whole,
            });
        }
        let mut token = match kind {
            wire::IDENT => {
                let text = answer.text();
                return TokenTree::Ident(match text.as_bytes() {
                    [b'r', b'#', ..] => Ident::new_raw(&text[2..], span),
                    _ => Ident::new(text, span),
                });
            }
            wire::PUNCT => {
                let (character, is_joint) = (answer.number() as u8 as char, answer.number() != 0);
                let spacing = if is_joint { Spacing::Joint } else { Spacing::Alone };
                TokenTree::Punct(Punct::new(character, spacing))
            }
            wire::LITERAL => TokenTree::Literal(literal(answer.text())),
            _ => {
                let delimiter = match answer.number() as u8 {
                    b'(' => Delimiter::Parenthesis,
                    b'{' => Delimiter::Brace,
                    b'[' => Delimiter::Bracket,
                    _ => Delimiter::None,
                };
                TokenTree::Group(Group::new(delimiter, self.read(answer)))
            }
        };
        token.set_span(span);
        token
    }
}

fn continues_comment(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(it)) if it.to_string() == "doc")
}

fn literal(text: &str) -> Literal {
    // Most are the numbers of slots, and the compiler makes a file of each text that it parses.
    match text.parse::<usize>() {
        Ok(number) if number.to_string() == text => Literal::usize_unsuffixed(number),
        _ => text.parse().expect("the rewriter makes valid literals"),
    }
}

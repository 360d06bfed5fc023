//! Turns the compiler's tokens into a message, and an answer into tokens.

use crate::places::{self, Place, Places, Token};
use crate::wire::{self, Reader, Writer};
use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use std::rc::Rc;
use std::vec::IntoIter;

/// What the rewriter knows by number.
pub struct Sent {
    tokens: Vec<TokenTree>,
    spans: Vec<Span>,
    /// That of the last place.
    file: Rc<str>,
}

impl Sent {
    pub fn new(message: &mut Writer) -> Self {
        let spans = vec![Span::call_site(), Span::mixed_site()];
        let mut sent = Self { tokens: Vec::new(), spans, file: "".into() };
        sent.write_place(Some(Place::of(Span::call_site())), message);
        sent
    }

    pub fn write(&mut self, stream: TokenStream, message: &mut Writer) {
        let (tokens, mut places) = (Token::list(stream), Places::new());
        places::find(&tokens, &mut places);
        self.write_tokens(tokens, &mut places.into_iter(), message);
    }

    fn write_tokens(
        &mut self,
        tokens: Vec<Token>,
        places: &mut IntoIter<Option<Place>>,
        message: &mut Writer,
    ) {
        for Token { tree, text, contents } in tokens {
            self.spans.push(tree.span());
            match &tree {
                TokenTree::Ident(_) => {
                    message.number(wire::IDENT);
                    message.text(&text);
                }
                TokenTree::Punct(punct) => {
                    message.number(wire::PUNCT);
                    message.number(punct.as_char() as u32);
                    message.number(matches!(punct.spacing(), Spacing::Joint) as u32);
                }
                TokenTree::Literal(_) => {
                    message.number(wire::LITERAL);
                    message.text(&text);
                }
                TokenTree::Group(group) => {
                    message.number(wire::GROUP);
                    message.number(text.as_bytes()[0].into());
                    self.spans.extend([group.span_open(), group.span_close()]);
                    places.take(2).for_each(|place| self.write_place(place, message));
                    self.tokens.push(tree);
                    self.write_tokens(contents, places, message);
                    continue;
                }
            }
            self.write_place(places.next().expect("each has a place"), message);
            self.tokens.push(tree);
        }
        message.number(wire::END);
    }

    fn write_place(&mut self, place: Option<Place>, message: &mut Writer) {
        let Some(Place { file, start, end, source }) = place else {
            return message.number(wire::IS_SAME);
        };
        let (is_new, has_source) = (file != self.file, source.is_some());
        message
            .number((is_new as u32 * wire::HAS_NEW_FILE) | (has_source as u32 * wire::HAS_SOURCE));
        [start.0, start.1, end.0, end.1].into_iter().for_each(|it| message.number(it as u32));
        if is_new {
            message.text(&file);
            self.file = file;
        }
        source.inspect(|source| message.text(source));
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

fn literal(text: &str) -> Literal {
    // Most are the numbers of slots, and the compiler makes a file of each text that it parses.
    match text.parse::<usize>() {
        Ok(number) if number.to_string() == text => Literal::usize_unsuffixed(number),
        _ => text.parse().expect("the rewriter makes valid literals"),
    }
}

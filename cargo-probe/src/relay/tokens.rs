//! Reads the tokens of a call, and writes the result.
//!
//! Whatever the rewriter has left as it was goes back as a number. The compiler then gets its own
//! token, with all that it knows of a macro's fragment.

use super::stand_ins::{Place, StandIns};
use super::wire::{self, Reader, Writer};
use proc_macro2::{Delimiter, Group, Ident, LineColumn, Literal, Punct, Spacing};
use proc_macro2::{TokenStream, TokenTree};
use std::rc::Rc;

/// proc-macro2 cannot make `$crate`. The rewriter takes the same care of a raw name.
const DOLLAR_CRATE: (&str, &str) = ("$crate", "r#__probe_crate");

const DELIMITERS: [(Delimiter, char); 4] = [
    (Delimiter::Parenthesis, '('),
    (Delimiter::Brace, '{'),
    (Delimiter::Bracket, '['),
    (Delimiter::None, ' '),
];

#[derive(Default)]
pub struct Received {
    pub spans: StandIns,
    /// By their numbers.
    tokens: Vec<Token>,
    last_place: Option<Place>,
}

struct Token {
    /// A group is empty here.
    tree: TokenTree,
    /// The number of the group that holds it.
    parent: Option<usize>,
    contents: Vec<usize>,
}

impl Received {
    /// Forgets the last call, and returns the arguments and the item of this one.
    pub fn start(&mut self, message: &mut Reader) -> [TokenStream; 2] {
        (self.tokens, self.last_place) = (Vec::new(), None);
        let call_site = self.read_place(message);
        self.spans.start(call_site);
        [(); 2].map(|()| self.read(None, message))
    }

    fn read(&mut self, parent: Option<usize>, message: &mut Reader) -> TokenStream {
        let mut stream = Vec::new();
        while let Some(mut tree) = read_bare_token(message) {
            let (number, place) = (self.tokens.len(), self.read_place(message));
            let span = if let TokenTree::Group(_) = tree {
                let close = self.read_place(message);
                self.spans.of_group(place, close)
            } else {
                self.spans.of_leaf(place)
            };
            tree.set_span(span);
            parent.inspect(|&parent| self.tokens[parent].contents.push(number));
            self.tokens.push(Token { tree: tree.clone(), parent, contents: Vec::new() });
            if let TokenTree::Group(group) = &mut tree {
                *group = Group::new(group.delimiter(), self.read(Some(number), message));
                group.set_span(span);
            }
            stream.push(tree);
        }
        stream.into_iter().collect()
    }

    fn read_place(&mut self, message: &mut Reader) -> Place {
        let (parts, last) = (message.number(), self.last_place.as_ref());
        if let Some(last) = last.filter(|_| parts & wire::IS_SAME != 0) {
            return last.clone();
        }
        // The compiler counts columns from 1, and proc-macro2 from 0.
        let [start, end] = [(); 2].map(|()| LineColumn {
            line: message.number() as usize,
            column: message.number().saturating_sub(1) as usize,
        });
        let [file, source] = [wire::HAS_NEW_FILE, wire::HAS_SOURCE]
            .map(|part| (parts & part != 0).then(|| Rc::from(message.text())));
        let file = file.or_else(|| Some(last?.file.clone())).unwrap_or_default();
        self.last_place.insert(Place { start, end, file, source }).clone()
    }

    /// Returns the numbers of the stream's tokens, if all are as they were received. The contents of
    /// a group then go back unopened, which keeps the spacing that the compiler prints them with.
    pub fn write(&self, stream: TokenStream, message: &mut Writer) -> Option<Vec<usize>> {
        let start = message.0.len();
        let numbers = Vec::from_iter(stream.into_iter().map(|it| self.write_token(it, message)));
        let numbers: Option<Vec<usize>> = numbers.into_iter().collect();
        let holder = numbers.as_ref().and_then(|numbers| {
            let parent = self.tokens[*numbers.first()?].parent;
            parent.filter(|&parent| self.tokens[parent].contents == *numbers)
        });
        match holder {
            Some(group) => replace_end(message, start, wire::KEPT_CONTENTS, group),
            None => message.number(wire::END),
        }
        numbers
    }

    fn write_token(&self, tree: TokenTree, message: &mut Writer) -> Option<usize> {
        let (start, (meaning, number)) = (message.0.len(), self.spans.identify(tree.span()));
        let mut begin = |kind| {
            [kind, meaning.location, meaning.hygiene].into_iter().for_each(|it| message.number(it));
        };
        let old = number.and_then(|number| self.tokens.get(number));
        let old_tree = old.map(|old| &old.tree);
        let is_same = match &tree {
            TokenTree::Ident(ident) => {
                begin(wire::IDENT);
                let text = ident.to_string();
                message.text(if text == DOLLAR_CRATE.1 { DOLLAR_CRATE.0 } else { &text });
                matches!(old_tree, Some(TokenTree::Ident(old)) if old == ident)
            }
            TokenTree::Punct(punct) => {
                begin(wire::PUNCT);
                message.number(punct.as_char().into());
                message.number((punct.spacing() == Spacing::Joint).into());
                matches!(old_tree, Some(TokenTree::Punct(old))
                    if (old.as_char(), old.spacing()) == (punct.as_char(), punct.spacing()))
            }
            TokenTree::Literal(literal) => {
                begin(wire::LITERAL);
                let text = literal.to_string();
                message.text(&text);
                matches!(old_tree, Some(TokenTree::Literal(old)) if old.to_string() == text)
            }
            TokenTree::Group(group) => {
                begin(wire::GROUP);
                let delimiter = DELIMITERS.iter().find(|it| it.0 == group.delimiter());
                message.number(delimiter.expect("all are listed").1.into());
                let contents = self.write(group.stream(), message);
                matches!(old_tree, Some(TokenTree::Group(old)) if old.delimiter() == group.delimiter())
                    && contents.as_ref() == old.map(|old| &old.contents)
            }
        };
        number
            .filter(|_| is_same)
            .inspect(|&number| replace_end(message, start, wire::KEPT, number))
    }
}

fn replace_end(message: &mut Writer, start: usize, kind: u32, token: usize) {
    message.0.truncate(start);
    message.number(kind);
    message.number(token as u32);
}

/// A token without its span and its contents, or `None` at the end of a stream.
fn read_bare_token(message: &mut Reader) -> Option<TokenTree> {
    let span = proc_macro2::Span::call_site();
    Some(match message.number() {
        wire::END => return None,
        wire::IDENT => {
            let text = Some(message.text()).filter(|it| *it != DOLLAR_CRATE.0);
            let text = text.unwrap_or(DOLLAR_CRATE.1);
            let raw = text.strip_prefix("r#").map(|name| Ident::new_raw(name, span));
            raw.unwrap_or_else(|| Ident::new(text, span)).into()
        }
        wire::PUNCT => {
            let (character, is_joint) = (char::from(message.number() as u8), message.number() != 0);
            Punct::new(character, if is_joint { Spacing::Joint } else { Spacing::Alone }).into()
        }
        // The compiler reports a malformed one itself, once it has got it back.
        wire::LITERAL => message.text().parse().unwrap_or_else(|_| Literal::string("")).into(),
        _ => {
            let character = char::from(message.number() as u8);
            let delimiter = DELIMITERS.iter().find(|it| it.1 == character);
            Group::new(delimiter.expect("all are listed").0, TokenStream::new()).into()
        }
    })
}

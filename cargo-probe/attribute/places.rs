//! Says where tokens are written.
//!
//! Each question about a span costs the compiler a search. So where a group's source text spells
//! just its tokens, their places are read from that.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use std::rc::Rc;

pub struct Token {
    pub tree: TokenTree,
    /// For a group, its two delimiters.
    pub text: String,
    pub contents: Vec<Token>,
}

impl Token {
    pub fn list(stream: TokenStream) -> Vec<Self> {
        stream.into_iter().map(Self::new).collect()
    }

    fn new(tree: TokenTree) -> Self {
        let (text, contents) = match &tree {
            TokenTree::Ident(ident) => (ident.to_string(), Vec::new()),
            TokenTree::Literal(literal) => (literal.to_string(), Vec::new()),
            TokenTree::Punct(punct) => (punct.as_char().into(), Vec::new()),
            TokenTree::Group(group) => {
                let delimiters = match group.delimiter() {
                    Delimiter::Parenthesis => "()",
                    Delimiter::Brace => "{}",
                    Delimiter::Bracket => "[]",
                    Delimiter::None => "  ",
                };
                (delimiters.to_owned(), Self::list(group.stream()))
            }
        };
        Self { tree, text, contents }
    }

    /// Whether it may be the last token of a doc comment.
    fn is_doc(&self) -> bool {
        self.contents.first().is_some_and(|first| first.text == "doc")
    }

    fn count_places(&self) -> usize {
        match self.tree {
            TokenTree::Group(_) => 2 + self.contents.iter().map(Self::count_places).sum::<usize>(),
            _ => 1,
        }
    }
}

/// A line and a column, both from 1.
type Point = (usize, usize);

pub struct Place {
    pub file: Rc<str>,
    pub start: Point,
    pub end: Point,
    pub source: Option<String>,
}

impl Place {
    pub fn of(span: Span) -> Self {
        let (start, source) = ((span.line(), span.column()), span.source_text());
        let end = match &source {
            Some(source) => after(start, source),
            None => (span.end().line(), span.end().column()),
        };
        Self { file: span.file().into(), start, end, source }
    }
}

fn after(start: Point, text: &str) -> Point {
    text.chars().fold(start, |(line, column), character| match character {
        '\n' => (line + 1, 1),
        _ => (line, column + 1),
    })
}

/// A place for each leaf, and for each group those of its delimiters and then of its contents.
/// `None` is the last place again.
pub type Places = Vec<Option<Place>>;

pub fn find(tokens: &[Token], places: &mut Places) {
    let mut is_in_comment = false;
    for token in tokens {
        // A macro can take a comment apart, and use its `#` alone.
        if std::mem::take(&mut is_in_comment) && token.is_doc() {
            repeat_last(token, places);
        } else if let TokenTree::Group(group) = &token.tree {
            let (known, open) = (places.len(), Place::of(group.span_open()));
            if read(token, &open, places).is_none() {
                places.truncate(known);
                places.extend([Some(open), Some(Place::of(group.span_close()))]);
                find(&token.contents, places);
            }
        } else {
            let place = Place::of(token.tree.span());
            let is_comment = |source: &String| source.starts_with("//") || source.starts_with("/*");
            is_in_comment = token.text == "#" && place.source.as_ref().is_some_and(is_comment);
            places.push(Some(place));
        }
    }
}

fn repeat_last(token: &Token, places: &mut Places) {
    places.resize_with(places.len() + token.count_places(), || None);
}

fn read(group: &Token, open: &Place, places: &mut Places) -> Option<()> {
    // A group that another macro has made has one span for both delimiters. Its tokens may lie anywhere.
    open.source.as_ref().filter(|source| source.len() == 1)?;
    let source = group.tree.span().source_text()?;
    let mut cursor = Cursor { file: open.file.clone(), rest: &source, point: open.start, places };
    cursor.group(group).filter(|()| cursor.rest.is_empty())
}

/// Its methods fail if the text has other tokens, or a block comment.
struct Cursor<'a> {
    file: Rc<str>,
    rest: &'a str,
    point: Point,
    places: &'a mut Places,
}

impl<'a> Cursor<'a> {
    fn group(&mut self, token: &Token) -> Option<()> {
        let (open, close) = token.text.split_at(1);
        let (open, index) = (self.take(open)?, self.places.len());
        self.places.extend([Some(open), None]);
        let mut contents = token.contents.iter();
        while let Some(token) = contents.next() {
            self.skip_blanks();
            let (text, followers) = match &token.tree {
                TokenTree::Group(_) => {
                    self.group(token)?;
                    continue;
                }
                _ if token.text == "#" && self.rest.starts_with("///") => (self.line(), 1),
                _ if token.text == "#" && self.rest.starts_with("//!") => (self.line(), 2),
                // The two tokens of a lifetime have one span.
                _ if token.text == "'" => (&*format!("'{}", contents.as_slice().first()?.text), 1),
                _ => (&*token.text, 0),
            };
            let place = self.take(text)?;
            self.places.push(Some(place));
            contents.by_ref().take(followers).for_each(|it| repeat_last(it, self.places));
        }
        self.skip_blanks();
        self.places[index + 1] = Some(self.take(close)?);
        Some(())
    }

    fn take(&mut self, text: &str) -> Option<Place> {
        let start = self.point;
        (self.rest, self.point) = (self.rest.strip_prefix(text)?, after(start, text));
        let source = Some(text.to_owned());
        Some(Place { file: self.file.clone(), start, end: self.point, source })
    }

    /// Also skips line comments, other than doc comments.
    fn skip_blanks(&mut self) {
        loop {
            let length = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\n', ..] => 1,
                [b'/', b'/', b'/', b'/', ..] => self.line().len(),
                [b'/', b'/', b'/' | b'!', ..] => return,
                [b'/', b'/', ..] => self.line().len(),
                _ => return,
            };
            let (blank, rest) = self.rest.split_at(length);
            (self.rest, self.point) = (rest, after(self.point, blank));
        }
    }

    fn line(&self) -> &'a str {
        self.rest.split('\n').next().unwrap_or_default()
    }
}

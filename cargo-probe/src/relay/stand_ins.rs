//! Spans that stand for the compiler's.
//!
//! proc-macro2 makes a span only by parsing. Each stand-in is a `()` of a parsed text, and its line
//! and column there give its index. A group's delimiters get the halves of its stand-in.

use super::wire::{AT_END, AT_START};
use proc_macro2::{LineColumn, Span, TokenStream};
use std::collections::HashMap;
use std::rc::Rc;

const PER_TEXT: usize = 1024;
/// Every other parsed text starts on line 1, as does the call site.
const FIRST_LINE: usize = 2;

/// One of the compiler's spans, as the numbers of two that the attribute has sent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub location: u32,
    pub hygiene: u32,
}

impl Meaning {
    const CALL_SITE: Self = Self::sent(0);
    const MIXED_SITE: Self = Self::sent(1);

    const fn sent(number: u32) -> Self {
        Self { location: number, hygiene: number }
    }
}

#[derive(Clone)]
pub struct Place {
    pub start: LineColumn,
    pub end: LineColumn,
    pub file: Rc<str>,
    /// For a group, that of its first delimiter.
    pub source: Option<Rc<str>>,
}

#[derive(Default)]
pub struct StandIns {
    /// They serve one call after another.
    stock: Vec<Span>,
    /// Of each that is in use: as a whole, of its first half and of its second.
    meanings: Vec<[Meaning; 3]>,
    /// By the number of a span that was sent.
    places: Vec<Place>,
    blends: HashMap<Meaning, Span>,
}

impl StandIns {
    pub fn start(&mut self, call_site: Place) {
        self.meanings.clear();
        self.blends.clear();
        self.places = vec![call_site.clone(), call_site];
    }

    /// The stand-in for the next token. Its index is that token's number.
    pub fn of_leaf(&mut self, place: Place) -> Span {
        let meaning = self.add_place(place);
        self.take([meaning; 3])
    }

    /// Like [`Self::of_leaf`].
    pub fn of_group(&mut self, open: Place, close: Place) -> Span {
        let whole = Place { end: close.end, ..open.clone() };
        let meanings = [whole, open, close].map(|place| self.add_place(place));
        self.take(meanings)
    }

    pub fn mixed_site(&mut self) -> Span {
        self.with_meaning(Meaning::MIXED_SITE)
    }

    pub fn blend(&mut self, location: Span, hygiene: Span) -> Span {
        let (location, hygiene) = (self.meaning(location).location, self.meaning(hygiene).hygiene);
        self.with_meaning(Meaning { location, hygiene })
    }

    pub fn edge(&mut self, span: Span, is_end: bool) -> Span {
        let mut meaning = self.meaning(span);
        meaning.location |= if is_end { AT_END } else { AT_START };
        self.with_meaning(meaning)
    }

    /// An edge has the place of its whole span.
    pub fn place(&self, span: Span) -> &Place {
        &self.places[(self.meaning(span).location & !(AT_START | AT_END)) as usize]
    }

    /// The meaning of `span`, and its index if that is the meaning of the whole stand-in.
    pub fn identify(&self, span: Span) -> (Meaning, Option<usize>) {
        // Of spans that syn has joined, the first counts, as in the compiler.
        let LineColumn { line, column } = span.start();
        let Some(text) = line.checked_sub(FIRST_LINE) else { return (Meaning::CALL_SITE, None) };
        let index = text * PER_TEXT + column / 2;
        let [whole, halves @ ..] = self.meanings[index];
        let is_half = halves != [whole; 2] && span.end().column.checked_sub(column) == Some(1);
        if is_half { (halves[column % 2], None) } else { (whole, Some(index)) }
    }

    fn meaning(&self, span: Span) -> Meaning {
        self.identify(span).0
    }

    fn add_place(&mut self, place: Place) -> Meaning {
        self.places.push(place);
        Meaning::sent(self.places.len() as u32 - 1)
    }

    fn with_meaning(&mut self, meaning: Meaning) -> Span {
        self.blends.get(&meaning).copied().unwrap_or_else(|| {
            let span = self.take([meaning; 3]);
            *self.blends.entry(meaning).or_insert(span)
        })
    }

    fn take(&mut self, meanings: [Meaning; 3]) -> Span {
        if self.meanings.len() == self.stock.len() {
            let line = FIRST_LINE + self.stock.len() / PER_TEXT;
            let text = "\n".repeat(line - 1) + &"()".repeat(PER_TEXT);
            let groups: TokenStream = text.parse().expect("the brackets match");
            self.stock.extend(groups.into_iter().map(|group| group.span()));
        }
        self.meanings.push(meanings);
        self.stock[self.meanings.len() - 1]
    }
}

//! Gives each mutant a span of its own, by which the compiler's errors tell it from the others.
//!
//! A macro cannot make up a span. But no code that was written has an empty one, and there is one at
//! each end of each token.

use crate::census::Point;
use crate::position::point;
use crate::spans;
use proc_macro2::{Span, TokenStream, TokenTree};
use std::collections::BTreeMap;

pub struct Anchors {
    /// Each is a token, and whether its end is meant.
    free: BTreeMap<Point, (Span, bool)>,
    /// Mutants share it once no other is left, and are then dropped together.
    last: (Point, (Span, bool)),
}

impl Anchors {
    pub fn among(tokens: TokenStream, file: &str) -> Self {
        let (mut free, mut pending) = (BTreeMap::new(), vec![tokens]);
        while let Some(stream) = pending.pop() {
            for token in stream {
                let ends = match &token {
                    TokenTree::Group(group) => {
                        pending.push(group.stream());
                        vec![group.span_open(), group.span_close()]
                    }
                    _ => vec![token.span()],
                };
                for span in ends.into_iter().filter(|&span| spans::file(span) == file) {
                    free.insert(point(spans::start(span)), (span, false));
                    free.insert(point(spans::end(span)), (span, true));
                }
            }
        }
        Self { free, last: ((0, 0), (Span::call_site(), false)) }
    }

    /// A mutant panics at its anchor, so that should be close.
    pub fn take_near(&mut self, wanted: Point) -> (Point, Span) {
        let after = self.free.range(wanted..).next();
        let nearest = after.or(self.free.last_key_value()).map(|(at, _)| *at);
        self.last = nearest.and_then(|at| self.free.remove_entry(&at)).unwrap_or(self.last);
        let (at, (span, is_end)) = self.last;
        (at, spans::edge(span, is_end))
    }
}

//! The parts of a file that are left out of its totals.

use super::constructs;
use super::text::{Extent, Position, position};
use probe_syntax::attributes::each_applied;
use probe_syntax::tokens::{group, is_punct, is_word};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exclusions {
    extents: Vec<(Extent, Why)>,
    /// Where each call of `unreachable!` or `unreachable_unchecked` starts.
    unreachable: BTreeSet<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Why {
    TestCode,
    Comment,
}

impl Exclusions {
    pub fn why(&self, position: Position) -> Option<Why> {
        self.extents.iter().find(|(extent, _)| extent.contains(position)).map(|(_, why)| *why)
    }

    pub fn extents(&self) -> &[(Extent, Why)] {
        &self.extents
    }

    pub fn is_unreachable(&self, position: Position) -> bool {
        self.unreachable.contains(&position)
    }

    pub(super) fn add(&mut self, extent: Extent, why: Why) {
        self.extents.push((extent, why));
    }

    /// The lines among `stream` that have a `fn`, and only such as are left out.
    pub(super) fn lines_of_functions(&self, stream: TokenStream) -> BTreeSet<u32> {
        let (mut left_out, mut kept) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = if self.extents.is_empty() { Vec::new() } else { vec![stream] };
        while let Some(stream) = pending.pop() {
            for token in stream {
                if let TokenTree::Group(inner) = &token {
                    pending.push(inner.stream());
                } else if is_word(&token, &["fn"]) {
                    let start = position(token.span().start());
                    if self.why(start).is_some() { &mut left_out } else { &mut kept }
                        .insert(start.0);
                }
            }
        }
        &left_out - &kept
    }

    /// Adds what the markers and test attributes among `stream` exclude, at any depth.
    pub(super) fn scan(&mut self, stream: TokenStream, markers: &Markers, include_tests: bool) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let brackets = tokens.get(at + 1).and_then(|next| group(next, Delimiter::Bracket));
            let is_off = is_punct(token, '#') && brackets.is_some_and(|it| markers.is_off(it));
            if markers.precedes(token.span()) || is_off {
                self.add(construct_at(&tokens[at..]), Why::Comment);
            } else if !include_tests
                && is_punct(token, '#')
                && brackets.is_some_and(marks_test_code)
            {
                self.add(construct_at(&tokens[at..]), Why::TestCode);
            } else if is_unreachable_call(&tokens[at..]) {
                self.unreachable.insert(position(path_start(&tokens[..=at]).start()));
            }
            if let TokenTree::Group(inner) = token {
                if markers.ends_line_of(inner.span_open()) {
                    self.add(Extent::between(inner.span_open(), inner.span_close()), Why::Comment);
                }
                self.scan(inner.stream(), markers, include_tests);
            }
        }
    }
}

/// A file's `// probe: skip` and `// probe: skip-file` comments, and its `#[coverage(off)]`.
#[derive(Default)]
pub(super) struct Markers {
    pub skips_file: bool,
    /// A skip cannot be undone inside it, so a file that has `coverage(on)` is measured whole.
    obeys_attribute: bool,
    /// Lines that end in a marker.
    lines: BTreeSet<u32>,
    /// The offsets of the tokens that follow a marker on a line of its own.
    next_tokens: BTreeSet<usize>,
}

impl Markers {
    pub fn find(code: &str, stream: &TokenStream) -> Self {
        let obeys_attribute = code.contains("coverage") && !code.contains("coverage(on)");
        let mut markers = Self { obeys_attribute, ..Self::default() };
        if !code.contains("probe:") {
            return markers;
        }
        // Comments are what lies between tokens, so text in a string or a doc comment is not one.
        let mut spans = Vec::new();
        flatten(stream.clone(), &mut spans);
        let mut previous: Option<Span> = None;
        for next in spans.into_iter().map(Some).chain([None]) {
            let start = previous.map_or(0, |span| span.byte_range().end);
            let end = next.map_or(code.len(), |span| span.byte_range().start);
            for (index, line) in code.get(start..end).unwrap_or_default().lines().enumerate() {
                match (directive(line), previous) {
                    (Some("skip-file"), _) => markers.skips_file = true,
                    (Some("skip"), Some(token)) if index == 0 => {
                        markers.lines.insert(token.end().line as u32);
                    }
                    (Some("skip"), _) => drop(markers.next_tokens.insert(end)),
                    _ => {}
                }
            }
            previous = next;
        }
        markers
    }

    /// Whether an attribute is rustc's `coverage(off)`. That is unstable, so it stands in a
    /// `cfg_attr`, which need not hold here.
    pub fn is_off(&self, brackets: &Group) -> bool {
        let mut found = false;
        if self.obeys_attribute
            && let Ok(meta) = syn::parse2(brackets.stream())
        {
            each_applied(&meta, &mut |_, meta| {
                found |= matches!(meta, syn::Meta::List(list)
                    if list.path.is_ident("coverage") && list.tokens.to_string() == "off");
            });
        }
        found
    }

    pub fn precedes(&self, token: Span) -> bool {
        !self.next_tokens.is_empty() && self.next_tokens.contains(&token.byte_range().start)
    }

    pub fn ends_line_of(&self, token: Span) -> bool {
        !self.lines.is_empty() && self.lines.contains(&(token.start().line as u32))
    }

    pub fn whole_lines(&self) -> impl Iterator<Item = Extent> + '_ {
        self.lines.iter().map(|&line| Extent { start: (line, 1), end: (line + 1, 1) })
    }
}

/// The items in `text` that have cargo-mutants' attribute `mutants::skip`, in a `cfg_attr` or not.
pub fn spared_from_mutants(text: &str) -> Vec<Extent> {
    let mut found = Vec::new();
    let stream = text.contains("mutants::skip").then(|| super::text::tokens(text).ok());
    let mut pending = Vec::from_iter(stream.flatten());
    while let Some(stream) = pending.pop() {
        let tokens = Vec::from_iter(stream);
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(inner) = token else { continue };
            pending.push(inner.stream());
            let is_attribute = at > 0 && is_punct(&tokens[at - 1], '#');
            if let Some(meta) = is_attribute.then(|| syn::parse2(inner.stream()).ok()).flatten() {
                each_applied(&meta, &mut |_, meta| {
                    let names = meta.path().segments.iter().map(|it| it.ident.to_string());
                    found.extend(
                        names.eq(["mutants", "skip"]).then(|| construct_at(&tokens[at - 1..])),
                    );
                });
            }
        }
    }
    found
}

/// The word after `// probe:`. A reason may follow it.
fn directive(line: &str) -> Option<&str> {
    let (_, rest) = line
        .split_once("//")?
        .1
        .split_once("probe:")
        .filter(|(before, _)| before.trim().is_empty() || before.trim_end().ends_with("//"))?;
    rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '-').next()
}

fn flatten(stream: TokenStream, spans: &mut Vec<Span>) {
    for token in stream {
        match token {
            // The tokens of a doc comment all have the comment's span.
            _ if spans
                .last()
                .is_some_and(|last| last.byte_range() == token.span().byte_range()) => {}
            TokenTree::Group(inner) => {
                spans.push(inner.span_open());
                flatten(inner.stream(), spans);
                spans.push(inner.span_close());
            }
            other => spans.push(other.span()),
        }
    }
}

/// Whether an attribute makes what it stands on a test, or compiles it only for tests.
pub(super) fn marks_test_code(brackets: &Group) -> bool {
    let is_doc =
        brackets.stream().into_iter().next().is_some_and(|first| is_word(&first, &["doc"]));
    let Some(meta) = (!is_doc).then(|| syn::parse2(brackets.stream()).ok()).flatten() else {
        return false;
    };
    let mut found = false;
    each_applied(&meta, &mut |under, meta| {
        let name =
            meta.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        found |= match meta {
            syn::Meta::List(list) if name == "cfg" => {
                under.is_empty() && requires_test(list.tokens.clone())
            }
            _ => {
                name.ends_with("_test")
                    || ["test", "bench", "rstest", "test_case", "quickcheck", "proptest"]
                        .contains(&&*name)
            }
        };
    });
    found
}

pub(super) fn requires_test(predicate: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = predicate.into_iter().collect();
    let [name, TokenTree::Group(list)] = &tokens[..] else {
        return matches!(&tokens[..], [only] if is_word(only, &["test", "doctest"]));
    };
    let operands: Vec<TokenTree> = list.stream().into_iter().collect();
    let operands = operands.split(|token| is_punct(token, ',')).filter(|part| !part.is_empty());
    let required: Vec<bool> =
        operands.map(|part| requires_test(part.iter().cloned().collect())).collect();
    required.contains(&true)
        && (is_word(name, &["all"]) || is_word(name, &["any"]) && !required.contains(&false))
}

/// The arm, statement, field or item that `tokens` start with.
fn construct_at(tokens: &[TokenTree]) -> Extent {
    fn end_of<T: Parse + Spanned>(stream: &TokenStream) -> Option<Span> {
        let first =
            |input: ParseStream| Ok((input.parse::<T>()?.span(), input.parse::<TokenStream>()?));
        first.parse2(stream.clone()).ok().map(|(span, _rest)| span)
    }
    let stream: TokenStream = tokens.iter().cloned().collect();
    let end = end_of::<syn::Arm>(&stream)
        .or_else(|| end_of::<syn::Stmt>(&stream))
        .or_else(|| {
            // Each of these also accepts the first word of the other.
            let ends = [end_of::<syn::FieldValue>(&stream), end_of::<syn::Expr>(&stream)];
            ends.into_iter().flatten().max_by_key(Span::end)
        })
        .or_else(|| {
            // It is from edition 2015, or holds a rule's `$fragments`.
            let attributes = tokens.chunks_exact(2).take_while(|pair| is_punct(&pair[0], '#'));
            let rest = &tokens[2 * attributes.count()..];
            rest[..constructs::length(rest)].last().map(TokenTree::span)
        });
    Extent::between(tokens[0].span(), end.unwrap_or(tokens[0].span()))
}

fn is_unreachable_call(tokens: &[TokenTree]) -> bool {
    let [TokenTree::Ident(name), next, ..] = tokens else { return false };
    name == "unreachable" && is_punct(next, '!') || name == "unreachable_unchecked"
}

/// The first token of the path that `tokens` end with.
fn path_start(mut tokens: &[TokenTree]) -> Span {
    let mut start = tokens[tokens.len() - 1].span();
    while let [before @ .., colon, second_colon, _] = tokens
        && is_punct(colon, ':')
        && is_punct(second_colon, ':')
    {
        match before.last() {
            Some(TokenTree::Ident(segment)) => (start, tokens) = (segment.span(), before),
            _ => return colon.span(),
        }
    }
    start
}

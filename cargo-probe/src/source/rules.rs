//! Finds the rules of a file's `macro_rules!` whose expansions may hold code.
//!
//! A rule's right side is no Rust until it is expanded. So it is put into a call of `expansion!`,
//! which rewrites what the rule has produced, with the arguments in their places.

use super::exclusions::{Exclusions, Why};
use super::splice::{Form, Insertion};
use super::text::{Extent, position};
use probe_syntax::tokens::{group, is_punct, is_word, opens_opaque_group};
use probe_syntax::{is_expression_macro, is_known_macro, is_wrapper, takes_code};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

/// The kinds of fragment in which code can come from the call.
const CODE_FRAGMENTS: [&str; 6] = ["block", "expr", "expr_2021", "item", "stmt", "tt"];

#[derive(Default)]
pub struct Rules {
    pub insertions: Vec<Insertion>,
    /// The macros that are defined here under the name of a well-known one.
    pub namesakes: BTreeSet<String>,
}

pub fn find(stream: TokenStream, exclusions: &Exclusions) -> Rules {
    let mut finder = Finder { exclusions, found: Rules::default() };
    finder.definitions(stream, true, &Fragments::new());
    finder.found
}

/// The kind of each `$name` in scope.
type Fragments = BTreeMap<String, String>;

struct Finder<'a> {
    exclusions: &'a Exclusions,
    found: Rules,
}

impl Finder<'_> {
    /// A macro among items passes a definition on. One in a body, like `quote!`, may keep its text.
    fn definitions(&mut self, stream: TokenStream, is_among_items: bool, outer: &Fragments) {
        let (tokens, mut is_in_code) = (Vec::from_iter(stream), false);
        for (at, token) in tokens.iter().enumerate() {
            is_in_code |= is_word(token, &["fn"]) || is_punct(token, '=');
            if let TokenTree::Group(inner) = token {
                let is_among_items = is_among_items && !is_in_code;
                match (defined_name(&tokens[..at]), &tokens[..at]) {
                    (Some(name), _) => self.definition(name, inner, outer),
                    (_, [.., pound]) if is_punct(pound, '#') => {}
                    (_, before) if opens_opaque_group(before) && !is_among_items => {}
                    _ => self.definitions(inner.stream(), is_among_items, outer),
                }
            }
            is_in_code &= !is_punct(token, ';') && group(token, Delimiter::Brace).is_none();
        }
    }

    fn definition(&mut self, name: &TokenTree, rules: &Group, outer: &Fragments) {
        let why = self.exclusions.why(position(name.span().start()));
        if why != Some(Why::TestCode) && is_known_macro(&name.to_string()) {
            self.found.namesakes.insert(name.to_string());
        }
        self.rules(rules, outer);
    }

    fn rules(&mut self, rules: &Group, outer: &Fragments) {
        let tokens = Vec::from_iter(rules.stream());
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [TokenTree::Group(matcher), equals, _, TokenTree::Group(code), ..]
                    if is_punct(equals, '=') =>
                {
                    self.rule(matcher, code, outer);
                }
                // The macro that defines this one repeats some of its rules.
                [dollar, TokenTree::Group(repeated), ..] if is_punct(dollar, '$') => {
                    self.rules(repeated, outer);
                }
                _ => {}
            }
        }
    }

    fn rule(&mut self, matcher: &Group, code: &Group, outer: &Fragments) {
        let mut fragments = outer.clone();
        add_fragments(matcher.stream(), &mut fragments);
        self.definitions(code.stream(), false, &fragments);

        let tokens = Vec::from_iter(code.stream());
        let is_left_out = |token: &Group| self.exclusions.why(position(token.span().start()));
        if is_left_out(matcher).or(is_left_out(code)).is_some() {
            return;
        }
        // Where an expression is expected, only a `macro_rules!` may end in a semicolon.
        let (inside, end) = match &tokens[..] {
            [inside @ .., last] if is_punct(last, ';') && is_expression(inside, &fragments) => {
                (inside, last.span())
            }
            all => (all, code.span_close()),
        };
        if holds_code(inside, &fragments) {
            let extent = Extent::between(matcher.span(), code.span());
            let (start, is_ended) =
                (code.span_open().byte_range().end, inside.len() < tokens.len());
            self.found.insertions.extend([
                Insertion::at(start, Form::RuleStart { extent, is_ended }),
                Insertion::at(end.byte_range().start, Form::RuleEnd { extent, is_ended }),
            ]);
        }
    }
}

/// The name, if `before` ends in `macro_rules! name` or `macro_rules! $name`.
fn defined_name(before: &[TokenTree]) -> Option<&TokenTree> {
    let (name, start) = before.split_last()?;
    let start = start.split_last().filter(|(last, _)| is_punct(last, '$')).map_or(start, |it| it.1);
    matches!(start, [.., keyword, bang] if is_word(keyword, &["macro_rules"]) && is_punct(bang, '!'))
        .then_some(name)
}

fn add_fragments(matcher: TokenStream, fragments: &mut Fragments) {
    let tokens = Vec::from_iter(matcher);
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [TokenTree::Group(inner), ..] => add_fragments(inner.stream(), fragments),
            [TokenTree::Ident(name), colon, TokenTree::Ident(kind), ..] if is_punct(colon, ':') => {
                fragments.insert(name.to_string(), kind.to_string());
            }
            _ => {}
        }
    }
}

fn has_kind(name: &TokenTree, kinds: &[&str], fragments: &Fragments) -> bool {
    fragments.get(&name.to_string()).is_some_and(|kind| kinds.contains(&&**kind))
}

/// Whether `tokens` can be nothing but one expression.
fn is_expression(tokens: &[TokenTree], fragments: &Fragments) -> bool {
    const OTHER_STARTS: [&str; 17] = [
        "async",
        "const",
        "enum",
        "extern",
        "fn",
        "impl",
        "let",
        "macro_rules",
        "mod",
        "pub",
        "safe",
        "static",
        "struct",
        "trait",
        "type",
        "unsafe",
        "use",
    ];
    let is_repetition =
        |pair: &[TokenTree]| is_punct(&pair[0], '$') && matches!(pair[1], TokenTree::Group(_));
    let ends_statement = |it| is_punct(it, ';') || group(it, Delimiter::Brace).is_some();
    match tokens {
        _ if tokens.iter().any(ends_statement) || tokens.windows(2).any(is_repetition) => false,
        [dollar, name, ..]
            if is_punct(dollar, '$')
                && has_kind(name, &["item", "stmt", "tt", "vis"], fragments) =>
        {
            false
        }
        [first, ..] if is_punct(first, '#') || is_word(first, &OTHER_STARTS) => false,
        [.., name, bang, _] if is_punct(bang, '!') => {
            is_word(&tokens[0], &["return", "break"]) || is_expression_macro(&name.to_string())
        }
        _ => !tokens.is_empty(),
    }
}

/// Whether an expansion of `tokens` may have something to probe. Other rules stay as they are: a
/// call round one that only calls the next would double the depth of its recursion.
fn holds_code(tokens: &[TokenTree], fragments: &Fragments) -> bool {
    const KEYWORDS: [&str; 11] =
        ["async", "break", "continue", "fn", "if", "in", "let", "loop", "match", "return", "while"];
    let is_closed = |before: &[TokenTree]| match before {
        [.., name, bang] if is_punct(bang, '!') && is_wrapper(name) => false,
        [.., name, bang] if is_punct(bang, '!') && takes_code(&name.to_string()) => false,
        _ => opens_opaque_group(before) || defined_name(before).is_some(),
    };
    (0..tokens.len()).any(|at| match &tokens[..=at] {
        [before @ .., TokenTree::Group(inner)] => {
            let has_statements = inner.delimiter() == Delimiter::Brace && at == 0;
            !is_closed(before)
                && (has_statements || holds_code(&Vec::from_iter(inner.stream()), fragments))
        }
        [.., dollar, name] if is_punct(dollar, '$') => has_kind(name, &CODE_FRAGMENTS, fragments),
        // The mark of a repetition.
        [.., dollar, TokenTree::Group(_), _] if is_punct(dollar, '$') => false,
        [before @ .., TokenTree::Group(_), end] if is_punct(end, ';') => !is_closed(before),
        [.., first, second] if is_punct(first, '&') && is_punct(second, '&') => true,
        [.., token] => is_word(token, &KEYWORDS) || "?|;".chars().any(|it| is_punct(token, it)),
        [] => false,
    })
}

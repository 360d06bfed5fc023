//! A file as a tree of the places that can keep code from being measured.

use super::exclusions::{Exclusions, marks_test_code, requires_test};
use super::landmarks::{self, Landmark, LandmarkKind, is_braces};
use super::text::{self, Extent, position};
use super::vocabulary::Vocabulary;
use super::{SourceFile, constructs, sites};
use probe_syntax::cfg_branches;
use probe_syntax::tokens::{self, group, is_punct, is_word, opens_opaque_group};
use proc_macro2::{Delimiter, Group, TokenTree};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Region {
    pub kind: RegionKind,
    /// Of the function that it is or is in, and otherwise its own.
    pub name: String,
    pub extent: Extent,
    /// Where its own probes start: not at the name of a macro that is called, for one.
    pub inside: Extent,
    /// Those that are in none of its children.
    pub landmarks: Vec<Landmark>,
    pub children: Vec<Region>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RegionKind {
    File {
        is_conditional: bool,
    },
    Function,
    /// What a `cfg` stands on.
    Conditional,
    /// A call of the macro with this name.
    Call(String),
    /// A rule of the macro with this name.
    Rule(String),
    Attribute,
}

impl Region {
    /// Test code and what a comment skips are not in the tree. Also returns the file's macros.
    pub fn of_file(text: &str, file: &SourceFile, include_tests: bool) -> (Self, Vocabulary) {
        let tokens = Vec::from_iter(text::tokens(text).unwrap_or_default());
        let (inner, items) = tokens.split_at(probe_syntax::item::inner_attributes_length(&tokens));
        let mut attributes = inner.iter().filter_map(|it| group(it, Delimiter::Bracket));
        let is_conditional = file.is_conditional || attributes.any(is_conditional);
        let last = (1..).zip(text.lines()).last().unwrap_or((1, ""));
        let extent = Extent { start: (1, 1), end: (last.0, last.1.chars().count() as u32 + 1) };
        let mut root = Self::new(RegionKind::File { is_conditional }, &file.module, extent);
        let scope = Scope { path: file.module.clone(), ..Scope::default() };
        let (exclusions, mut vocabulary) = (&file.exclusions, Vocabulary::default());
        let mut reader = Reader { exclusions, include_tests, vocabulary: &mut vocabulary };
        reader.walk(items, &scope, &mut root);
        (root, vocabulary)
    }

    fn new(kind: RegionKind, name: &str, extent: Extent) -> Self {
        let (landmarks, children) = Default::default();
        Self { kind, name: name.to_owned(), extent, inside: extent, landmarks, children }
    }

    /// The regions that `position` is inside, from the outermost.
    pub fn around(&self, position: text::Position) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), move |outer| {
            let after = outer.children.partition_point(|child| child.extent.start <= position);
            outer.children[..after].last().filter(|child| child.inside.contains(position))
        })
    }
}

#[derive(Clone, Default)]
struct Scope {
    /// The name of the module, or of the function.
    path: String,
    /// The header of the impl or trait.
    owner: Option<Vec<TokenTree>>,
    is_in_function: bool,
    is_in_macro: bool,
    /// The name of the macro whose rule this is.
    rule: Option<String>,
    /// The compiler evaluates it, so no branch here would have a probe.
    is_constant: bool,
}

impl Scope {
    fn name_of(&self, own: &str) -> String {
        if self.is_in_function { self.path.clone() } else { format!("{}::{own}", self.path) }
    }
}

struct Reader<'a> {
    exclusions: &'a Exclusions,
    include_tests: bool,
    vocabulary: &'a mut Vocabulary,
}

impl Reader<'_> {
    fn walk(&mut self, tokens: &[TokenTree], scope: &Scope, into: &mut Region) {
        let mut at = 0;
        while at < tokens.len() {
            at += match &tokens[at] {
                TokenTree::Group(inner) => {
                    self.walk_inside(inner, scope, into);
                    None
                }
                TokenTree::Ident(word) => self.word(&word.to_string(), tokens, at, scope, into),
                _ => self.attributes(&tokens[at..], scope, into),
            }
            .unwrap_or_else(|| {
                self.landmark(tokens, at, scope, into);
                1
            });
        }
    }

    fn walk_inside(&mut self, group: &Group, scope: &Scope, into: &mut Region) {
        self.walk(&Vec::from_iter(group.stream()), scope, into);
    }

    fn landmark(&mut self, tokens: &[TokenTree], at: usize, scope: &Scope, into: &mut Region) {
        let can_run = (scope.is_in_function || scope.is_in_macro) && !scope.is_constant;
        let found = landmarks::at(tokens, at)
            .filter(|it| can_run || it.kind == LandmarkKind::Closure)
            .filter(|_| !self.is_left_out(&tokens[at]));
        into.landmarks.extend(found);
    }

    fn is_left_out(&self, token: &TokenTree) -> bool {
        self.exclusions.why(position(token.span().start())).is_some()
    }

    /// Reads what `word`, which is `tokens[at]`, starts. Returns its length.
    fn word(
        &mut self,
        word: &str,
        tokens: &[TokenTree],
        at: usize,
        scope: &Scope,
        into: &mut Region,
    ) -> Option<usize> {
        let (before, rest) = tokens.split_at(at);
        self.vocabulary.note_word(word, rest.get(1));
        let follows = |marks: &str| {
            before.last().is_some_and(|last| marks.chars().any(|it| is_punct(last, it)))
        };
        match (word, rest) {
            ("macro_rules", [_, bang, ..]) if is_punct(bang, '!') => {
                let length =
                    rest.iter().take(5).position(|it| matches!(it, TokenTree::Group(_)))?;
                self.definition(&rest[..=length], scope, into);
                Some(length + 1)
            }
            (_, [_, _, TokenTree::Group(arguments), ..])
                if opens_opaque_group(&rest[..2]) && !is_punct(&rest[1], '#') =>
            {
                self.call(rest, arguments, scope, into);
                Some(3)
            }
            _ if follows("$") => None,
            ("fn", [_, next, ..]) if group(next, Delimiter::Parenthesis).is_none() => {
                let length = constructs::through_body(rest);
                let first = &tokens[at - constructs::qualifiers_at_end(before)];
                self.function(first, &rest[..length], scope, into);
                Some(length)
            }
            ("impl" | "trait" | "mod", _) => self.container(rest, scope, into),
            ("const", _) if !follows("*<,") => {
                let is_block = rest.get(1).is_some_and(is_braces);
                let is_item = rest.iter().take(4).any(|it| is_punct(it, ':'));
                let length =
                    if is_block { 2 } else { is_item.then(|| constructs::length(rest))? };
                let code = &rest[1..length];
                let has_closure = tokens::contains(code.iter().cloned(), |it| is_punct(it, '|'));
                self.walk(code, &Scope { is_constant: !has_closure, ..scope.clone() }, into);
                Some(length)
            }
            _ => None,
        }
    }

    fn function(&mut self, first: &TokenTree, own: &[TokenTree], scope: &Scope, into: &mut Region) {
        let [_, named @ .., last] = own else { return };
        let has_body = match group(last, Delimiter::Brace) {
            // A macro may put a `fn` of its own before an empty body, and then nothing is here.
            Some(body) => !(body.stream().is_empty() && scope.is_in_macro && scope.rule.is_none()),
            None => matches!(named, [_, _, .., dollar] if is_punct(dollar, '$')),
        };
        if !has_body || self.is_left_out(&own[0]) {
            return;
        }
        let name = sites::member_name(&scope.path, scope.owner.as_deref(), &name_at(named));
        let mut region = Region::new(RegionKind::Function, &name, extent_of(first, last));
        let inside = Scope {
            path: name,
            owner: None,
            is_in_function: true,
            is_constant: false,
            ..scope.clone()
        };
        self.walk(&own[own.len() - 1..], &inside, &mut region);
        into.children.push(region);
    }

    /// An impl, trait or module with a body.
    fn container(&mut self, rest: &[TokenTree], scope: &Scope, into: &mut Region) -> Option<usize> {
        let (last, header) = rest[..constructs::through_body(rest)].split_last()?;
        let body = group(last, Delimiter::Brace)?;
        let mut inside = Scope { is_in_function: false, owner: None, ..scope.clone() };
        if is_word(&rest[0], &["mod"]) {
            inside.path = format!("{}::{}", scope.path, name_at(&header[1..]));
        } else {
            inside.owner = Some(header.to_vec());
        }
        if !self.is_left_out(&rest[0]) {
            self.walk_inside(body, &inside, into);
        }
        Some(header.len() + 1)
    }

    fn call(&mut self, rest: &[TokenTree], arguments: &Group, scope: &Scope, into: &mut Region) {
        let own = rest[0].to_string();
        self.vocabulary.note_call(&own);
        if self.is_left_out(&rest[0]) {
            return;
        }
        let (name, extent) = (scope.name_of(&format!("{own}!")), extent_of(&rest[0], &rest[2]));
        let mut region = Region::new(RegionKind::Call(own), &name, extent);
        region.inside = extent_of(&rest[2], &rest[2]);
        if scope.is_in_function && rest.get(3).is_some_and(|it| is_punct(it, ';')) {
            into.landmarks.push(Landmark { kind: LandmarkKind::Statement, extent });
        }
        let Some(branches) = cfg_branches(&rest[0], &rest[2..]) else {
            self.walk_inside(arguments, &Scope { is_in_macro: true, ..scope.clone() }, &mut region);
            return into.children.push(region);
        };
        for branch in branches {
            if self.include_tests || !requires_test(branch.predicate) {
                let items = [TokenTree::from(branch.items)];
                region.children.push(self.conditional(&items, &items, scope));
            }
        }
        // Among items, the branch that holds is always measured.
        if scope.is_in_function {
            into.children.push(region);
        } else {
            into.children.append(&mut region.children);
        }
    }

    fn definition(&mut self, whole: &[TokenTree], scope: &Scope, into: &mut Region) {
        let [keyword, _, named @ .., TokenTree::Group(rules)] = whole else { return };
        if !self.is_left_out(keyword) {
            let own = name_at(named);
            self.vocabulary.note_definition(&own);
            let path = format!("{}::{own}!", scope.path);
            let inside = Scope { path, is_in_macro: true, rule: Some(own), ..Scope::default() };
            self.rules(rules, &inside, into);
        }
    }

    fn rules(&mut self, rules: &Group, scope: &Scope, into: &mut Region) {
        let (tokens, own) =
            (Vec::from_iter(rules.stream()), scope.rule.clone().unwrap_or_default());
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [matcher @ TokenTree::Group(_), equals, _, last @ TokenTree::Group(code), ..]
                    if is_punct(equals, '=')
                        && !self.is_left_out(matcher)
                        && !self.is_left_out(last) =>
                {
                    let takes_items =
                        tokens::contains([matcher.clone()], |it| is_word(it, &["item"]));
                    if takes_items && code.stream().is_empty() {
                        self.vocabulary.note_conditional(&own);
                    }
                    let kind = RegionKind::Rule(own.clone());
                    let mut region = Region::new(kind, &scope.path, extent_of(matcher, last));
                    let code = Vec::from_iter(code.stream());
                    // One call is no statement of its own, with a semicolon or without.
                    let end = code.iter().position(|it| is_punct(it, ';'));
                    let end = end.filter(|&end| end + 1 == code.len()).unwrap_or(code.len());
                    self.walk(&code[..end], scope, &mut region);
                    into.children.push(region);
                }
                [dollar, TokenTree::Group(repeated), ..] if is_punct(dollar, '$') => {
                    self.rules(repeated, scope, into);
                }
                _ => {}
            }
        }
    }

    /// Reads the attributes that `rest` starts with, and what they stand on if they decide about it.
    fn attributes(
        &mut self,
        rest: &[TokenTree],
        scope: &Scope,
        into: &mut Region,
    ) -> Option<usize> {
        let is_inner = rest.get(1).is_some_and(|it| is_punct(it, '!'));
        let width = 2 + usize::from(is_inner);
        let brackets = |one: &[TokenTree]| {
            group(&one[width - 1], Delimiter::Bracket).filter(|_| is_punct(&one[0], '#')).cloned()
        };
        let all: Vec<Group> = rest.chunks_exact(width).map_while(brackets).collect();
        let (own, after) = rest.split_at(width * all.len());
        let is_test = all.iter().any(marks_test_code);
        let is_passed_over = is_test && !self.include_tests || all.iter().any(narrows_probes);
        if !is_passed_over && !is_test && !all.iter().any(is_conditional) {
            into.children.extend(all.iter().filter_map(|it| self.attribute(it, scope)));
            return (!all.is_empty()).then_some(own.len());
        }
        let subject = &after[..if is_inner { after.len() } else { constructs::length(after) }];
        let whole = &rest[..own.len() + subject.len()];
        if !is_passed_over {
            if let (Some(name), [dollar, ..]) = (&scope.rule, subject)
                && is_punct(dollar, '$')
                && !constructs::is_item(subject)
            {
                self.vocabulary.note_conditional(name);
            }
            let mut region = self.conditional(whole, subject, scope);
            let attributes = all.iter().filter_map(|it| self.attribute(it, scope));
            region.children.splice(..0, attributes);
            into.children.push(region);
        }
        Some(whole.len())
    }

    fn conditional(&mut self, whole: &[TokenTree], subject: &[TokenTree], scope: &Scope) -> Region {
        let extent = extent_of(&whole[0], &whole[whole.len() - 1]);
        let mut region = Region::new(RegionKind::Conditional, &scope.path, extent);
        self.walk(subject, scope, &mut region);
        region
    }

    fn attribute(&mut self, brackets: &Group, scope: &Scope) -> Option<Region> {
        let tokens = Vec::from_iter(brackets.stream());
        let (last @ TokenTree::Group(arguments), [.., own]) = tokens.split_last()? else {
            return None;
        };
        let predicate = arguments.stream().into_iter().take_while(|it| !is_punct(it, ','));
        let is_for_tests = is_word(own, &["cfg_attr"]) && requires_test(predicate.collect());
        if is_for_tests && !self.include_tests || self.is_left_out(own) {
            return None;
        }
        let name = scope.name_of(&format!("#[{own}]"));
        let mut region = Region::new(RegionKind::Attribute, &name, extent_of(&tokens[0], last));
        let inside = Scope { is_in_macro: true, is_constant: false, ..scope.clone() };
        self.walk_inside(arguments, &inside, &mut region);
        Some(region)
    }
}

fn is_conditional(brackets: &Group) -> bool {
    let first = brackets.stream().into_iter().next();
    first.is_some_and(|it| is_word(&it, &["cfg", "cfg_attr"]))
        && tokens::contains(brackets.stream(), |it| is_word(it, &["cfg"]))
}

/// Whether the user's own `#[probe]` asks for fewer probes.
fn narrows_probes(brackets: &Group) -> bool {
    fn holds(tokens: &[TokenTree]) -> bool {
        tokens.windows(2).any(|pair| {
            let TokenTree::Group(arguments) = &pair[1] else { return false };
            let inside = Vec::from_iter(arguments.stream());
            is_word(&pair[0], &["probe"]) && inside.iter().any(|it| is_word(it, &["skip", "only"]))
                || is_word(&pair[0], &["cfg_attr"]) && holds(&inside)
        })
    }
    holds(&Vec::from_iter(brackets.stream()))
}

/// The name that `tokens` start with, which may be a `$fragment`.
fn name_at(tokens: &[TokenTree]) -> String {
    match tokens {
        [dollar, name, ..] if is_punct(dollar, '$') => format!("${name}"),
        [name, ..] => name.to_string().trim_start_matches("r#").to_owned(),
        [] => String::new(),
    }
}

fn extent_of(first: &TokenTree, last: &TokenTree) -> Extent {
    Extent::between(first.span(), last.span())
}

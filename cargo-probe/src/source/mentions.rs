//! What some tokens refer to, as far as their spelling tells.

use probe_syntax::attributes::each_applied;
use probe_syntax::tokens::{group, is_punct, is_word};
use proc_macro2::{Delimiter, Group, Literal, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::ext::IdentExt;

/// Keywords after which a `!` is the operator.
const BEFORE_AN_OPERAND: [&str; 9] =
    ["if", "while", "match", "return", "break", "in", "mut", "for", "impl"];

#[derive(Clone, Default)]
pub struct Mentions {
    /// Keywords too, and the words in format strings and in the strings of attributes.
    pub names: BTreeSet<String>,
    /// What follows a dot and is called.
    pub methods: BTreeSet<String>,
    /// The paths of the macros that are called.
    pub macros: BTreeSet<String>,
    /// The paths of attributes and of derived traits.
    pub attributes: BTreeSet<String>,
    /// The names of the `macro_rules!` that are defined here.
    pub own_macros: BTreeSet<String>,
    /// The outermost calls of macros: each one's text, with the macros that are called in it.
    pub calls: Vec<(String, BTreeSet<String>)>,
    pub strings: BTreeSet<String>,
    pub embedded: Vec<Embedded>,
    pub has_glob: bool,
    pub has_method_call: bool,
}

/// The argument of `include!`, `include_str!` or `include_bytes!`.
#[derive(Clone)]
pub enum Embedded {
    /// From the folder of the file that has the call.
    Beside(String),
    /// From the folder of the package.
    InPackage(String),
    /// Only these parts of the path are written out.
    Computed(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    Macro,
    Attribute,
}

impl Mentions {
    pub(super) fn add(&mut self, tokens: &[TokenTree]) {
        self.scan(tokens, Within::Code);
    }

    fn scan(&mut self, tokens: &[TokenTree], within: Within) {
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            match token {
                TokenTree::Ident(word) => {
                    self.word(word.unraw().to_string(), before, after, within)
                }
                TokenTree::Literal(literal) => self.literal(literal, within),
                TokenTree::Group(inner) => self.group(inner, before, within),
                TokenTree::Punct(_) => {
                    let follows_path =
                        matches!(before, [.., a, b] if is_punct(a, ':') && is_punct(b, ':'));
                    let ends_entry =
                        after.first().is_none_or(|it| is_punct(it, ',') || is_punct(it, ';'));
                    let starts_entry = before.last().is_none_or(|it| is_punct(it, ','));
                    self.has_glob |=
                        is_punct(token, '*') && (follows_path || starts_entry && ends_entry);
                }
            }
        }
    }

    fn word(&mut self, word: String, before: &[TokenTree], after: &[TokenTree], within: Within) {
        let has_colon = matches!(after, [TokenTree::Punct(it), ..] if it.as_char() == ':' && it.spacing() == Spacing::Alone);
        let follows_dot = before.last().is_some_and(|it| is_punct(it, '.'))
            && !matches!(before, [.., TokenTree::Punct(it), _] if it.as_char() == '.' && it.spacing() == Spacing::Joint);
        let is_called = after
            .first()
            .is_some_and(|it| is_punct(it, ':') || group(it, Delimiter::Parenthesis).is_some());
        self.has_method_call |= follows_dot && (is_called || within != Within::Code)
            || matches!(before, [.., dot, dollar] if is_punct(dot, '.') && is_punct(dollar, '$'));
        match before.last() {
            Some(last) if is_punct(last, '$') || is_punct(last, '\'') => {}
            // A macro may add the arguments.
            _ if follows_dot => {
                self.methods.extend((is_called || within != Within::Code).then_some(word))
            }
            // A field or a parameter.
            _ if has_colon && within == Within::Code && word.starts_with(char::is_lowercase) => {}
            _ => drop(self.names.insert(word)),
        }
    }

    fn literal(&mut self, literal: &Literal, within: Within) {
        let Some(text) = string(literal) else { return };
        let words = |text: &str| {
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            Vec::from_iter(words.filter(|it| !it.is_empty()).map(str::to_owned))
        };
        match within {
            Within::Attribute => self.names.extend(words(&text)),
            Within::Macro => {
                let fields = text.split('{').skip(1).filter_map(|rest| rest.split('}').next());
                self.names.extend(fields.flat_map(words));
            }
            Within::Code => {}
        }
        self.strings.insert(text);
    }

    fn group(&mut self, inner: &Group, before: &[TokenTree], within: Within) {
        let tokens = Vec::from_iter(inner.stream());
        let is_attribute = inner.delimiter() == Delimiter::Bracket
            && match before {
                [.., pound, bang] if is_punct(bang, '!') => is_punct(pound, '#'),
                _ => before.last().is_some_and(|pound| is_punct(pound, '#')),
            };
        match before {
            _ if is_attribute => self.attribute(inner, &tokens),
            [.., keyword, bang, name]
                if is_word(keyword, &["macro_rules"]) && is_punct(bang, '!') =>
            {
                self.own_macros.insert(name.to_string());
                let known = self.embedded.len();
                self.scan(&tokens, Within::Macro);
                // A path in a rule starts from the file that calls the macro.
                for embedded in &mut self.embedded[known..] {
                    if let Embedded::Beside(path) = embedded {
                        *embedded = Embedded::Computed(vec![path.clone()]);
                    }
                }
            }
            [path @ .., bang] if is_punct(bang, '!') => match macro_path(path) {
                Some(path) => self.call(path, inner, within),
                None => self.scan(&tokens, within),
            },
            _ => self.scan(&tokens, within),
        }
    }

    fn call(&mut self, path: String, arguments: &Group, within: Within) {
        match path.rsplit("::").next().unwrap_or_default() {
            "include" | "include_str" | "include_bytes" => {
                self.embedded.extend(embedded(arguments.stream()))
            }
            "write" | "writeln" => {
                self.methods.insert("write_fmt".to_owned());
                self.has_method_call = true;
            }
            _ => {}
        }
        let mut outer = std::mem::replace(&mut self.macros, [path.clone()].into());
        self.scan(&Vec::from_iter(arguments.stream()), Within::Macro);
        if within == Within::Code {
            self.calls.push((format!("{path}!{arguments}"), self.macros.clone()));
        }
        self.macros.append(&mut outer);
    }

    fn attribute(&mut self, brackets: &Group, tokens: &[TokenTree]) {
        let spelled = |tokens: TokenStream| tokens.to_string().replace(' ', "");
        match syn::parse2::<syn::Meta>(brackets.stream()) {
            Ok(syn::Meta::NameValue(pair))
                if pair.path.is_ident("doc") && matches!(pair.value, syn::Expr::Lit(_)) =>
            {
                return;
            }
            Ok(meta) => each_applied(&meta, &mut |_, meta| match meta {
                syn::Meta::List(list) if list.path.is_ident("derive") => {
                    let traits = spelled(list.tokens.clone());
                    self.attributes
                        .extend(traits.split(',').filter(|it| !it.is_empty()).map(Into::into));
                }
                _ => drop(self.attributes.insert(spelled(meta.path().to_token_stream()))),
            }),
            // In a rule. `#[$meta]` comes from the call, which is read too.
            Err(_) => self
                .attributes
                .extend(tokens.first().filter(|it| !is_punct(it, '$')).map(ToString::to_string)),
        }
        self.scan(tokens, Within::Attribute);
    }
}

/// The path that `tokens` end in, if a `!` after it calls a macro.
fn macro_path(tokens: &[TokenTree]) -> Option<String> {
    let (name @ TokenTree::Ident(word), mut rest) = tokens.split_last()? else { return None };
    let mut path = word.unraw().to_string();
    if rest.last().is_some_and(|it| is_punct(it, '$')) {
        path.insert(0, '$');
    }
    while let [earlier @ .., TokenTree::Ident(module), first, second] = rest
        && is_punct(first, ':')
        && is_punct(second, ':')
    {
        (path, rest) = (format!("{module}::{path}"), earlier);
    }
    (!is_word(name, &BEFORE_AN_OPERAND)).then_some(path)
}

fn string(literal: &Literal) -> Option<String> {
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(text) => Some(text.value()),
        _ => None,
    }
}

/// `None` for what a build script has written.
fn embedded(arguments: TokenStream) -> Option<Embedded> {
    match super::includes::included_path(&[
        Group::new(Delimiter::Parenthesis, arguments.clone()).into()
    ]) {
        Some(path) => match path.variable.as_ref().map(|variable| &*variable.value) {
            None => Some(Embedded::Beside(path.text)),
            Some("CARGO_MANIFEST_DIR") => Some(Embedded::InPackage(path.text)),
            Some("OUT_DIR") => None,
            Some(_) => Some(Embedded::Computed(vec![path.text])),
        },
        None => {
            let mut parts = Vec::new();
            written_parts(arguments, &mut parts);
            Some(Embedded::Computed(parts))
        }
    }
}

fn written_parts(stream: TokenStream, parts: &mut Vec<String>) {
    let tokens = Vec::from_iter(stream);
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[..at]) {
            (TokenTree::Literal(literal), _) => parts.extend(string(literal)),
            (TokenTree::Group(inner), [.., name, _]) if is_word(name, &["concat"]) => {
                written_parts(inner.stream(), parts)
            }
            _ => {}
        }
    }
}

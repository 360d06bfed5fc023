//! Which `const fn`s the compiler may evaluate, as far as names tell. It errs towards more.

use super::text;
use probe_syntax::is_known_macro;
use probe_syntax::tokens::{group, is_punct, is_word, opens_opaque_group};
use proc_macro2::{Delimiter, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::ext::IdentExt;

#[derive(Default)]
pub struct Evaluated {
    /// The names in code that the compiler evaluates.
    roots: BTreeSet<String>,
    /// By the name of a `const fn`, the names in its body.
    calls: BTreeMap<String, BTreeSet<String>>,
}

impl Evaluated {
    pub fn add(&mut self, text: &str) {
        self.scan(&Vec::from_iter(text::tokens(text).unwrap_or_default()));
    }

    pub fn names(mut self) -> BTreeSet<String> {
        let mut pending = Vec::from_iter(self.roots.clone());
        while let Some(name) = pending.pop() {
            let called = self.calls.remove(&name).into_iter().flatten();
            pending.extend(called.filter(|it| self.roots.insert(it.clone())));
        }
        self.roots
    }

    fn scan(&mut self, tokens: &[TokenTree]) {
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let follows =
                |all: &str| before.last().is_some_and(|it| all.chars().any(|c| is_punct(it, c)));
            if let TokenTree::Group(inner) = token {
                let inside = Vec::from_iter(inner.stream());
                let is_argument = inner.delimiter() == Delimiter::Brace
                    && (follows("<") || after.first().is_some_and(|next| is_punct(next, '>')));
                let length = inside.iter().position(|it| is_punct(it, ';'));
                match length.filter(|_| inner.delimiter() == Delimiter::Bracket && !follows("!")) {
                    _ if is_argument || may_make_constants(before) => {
                        note(&inside, &mut self.roots)
                    }
                    Some(length) => note(&inside[length..], &mut self.roots),
                    None => {}
                }
                self.scan(&inside);
            } else if let ([.., old], [TokenTree::Ident(new), ..]) = (before, after)
                && is_word(token, &["as"])
            {
                // An import may give a function another name.
                note(
                    std::slice::from_ref(old),
                    self.calls.entry(new.unraw().to_string()).or_default(),
                );
            } else if is_word(token, &["enum"]) {
                note(through_braces(after), &mut self.roots);
            } else if is_word(token, &["const", "static"]) && !follows("'*<,") {
                self.constant(after);
            }
        }
    }

    /// `tokens` follow a `const` or a `static`.
    fn constant(&mut self, tokens: &[TokenTree]) {
        let is_qualifier =
            |it: &&_| is_word(it, &["unsafe", "extern"]) || matches!(it, TokenTree::Literal(_));
        match &tokens[tokens.iter().take_while(is_qualifier).count()..] {
            [keyword, TokenTree::Ident(name), rest @ ..] if is_word(keyword, &["fn"]) => {
                note(through_braces(rest), self.calls.entry(name.unraw().to_string()).or_default());
            }
            [TokenTree::Group(_), ..] => note(&tokens[..1], &mut self.roots),
            _ => {
                note(tokens.split(|it| is_punct(it, ';')).next().unwrap_or(tokens), &mut self.roots)
            }
        }
    }
}

/// Whether a group after these tokens holds a macro's rules, or the arguments of an unknown macro.
fn may_make_constants(before: &[TokenTree]) -> bool {
    opens_opaque_group(before)
        && match before {
            [.., name, bang] if is_punct(bang, '!') => !is_known_macro(&name.to_string()),
            _ => before.last().is_some_and(|last| !is_punct(last, '#')),
        }
}

fn through_braces(tokens: &[TokenTree]) -> &[TokenTree] {
    let end = tokens.iter().position(|token| group(token, Delimiter::Brace).is_some());
    &tokens[..end.map_or(0, |end| end + 1)]
}

fn note(tokens: &[TokenTree], names: &mut BTreeSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(name) => drop(names.insert(name.unraw().to_string())),
            TokenTree::Group(inner) => note(&Vec::from_iter(inner.stream()), names),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_function_is_evaluated_if_a_constant_leads_to_it() {
        let mut found = super::Evaluated::default();
        found.add(
            "const A: u8 = f1(); static B: [u8; f2()] = [0; 2]; enum E { V = f3() }
             pub const unsafe fn f1() -> u8 { f4() } const fn g1() { g2() }
             fn g3<const N: usize>(x: &'static str, p: *const u8) {
                 g4(const { f5() }, S::<{ f6() }>, vec![0; g5()], [g6(); f7()]);
                 assert!(g7());
                 const_assert!(f8());
             }
             macro_rules! m { () => { other() } } use m::{f9 as other, g8 as unused};",
        );
        let names = found.names();
        let own = names.iter().filter(|name| name.len() == 2 && name.starts_with(['f', 'g']));
        assert_eq!(Vec::from_iter(own), ["f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9"]);
    }
}

//! The variables that patterns bind, and those that unparsed code may bind or use.

use super::tree::Origin;
use crate::tokens::{is_punct, is_word};
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, Member, Pat};

#[derive(Default)]
pub struct Names(pub Vec<(Ident, Origin)>);

impl Names {
    pub fn of(pattern: &mut Pat) -> Self {
        let mut names = Self::default();
        names.visit_pat_mut(pattern);
        names
    }

    /// Every name that stands where the arguments of a macro might have a pattern.
    pub fn perhaps_in(code: TokenStream) -> Self {
        let (tokens, mut names) = (Vec::from_iter(code), Self::default());
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let until = |end: &dyn Fn(&TokenTree) -> bool| {
                &after[..after.iter().position(end).unwrap_or(0)]
            };
            let pattern = match token {
                TokenTree::Group(group) => {
                    names.0.extend(Self::perhaps_in(group.stream()).0);
                    &[]
                }
                _ if is_word(token, &["let"]) => {
                    until(&|it| is_punct(it, '=') || is_punct(it, ';'))
                }
                _ if is_word(token, &["for"]) => until(&|it| is_word(it, &["in"])),
                _ if is_punct(token, '|') => until(&|it| is_punct(it, '|')),
                _ if is_punct(token, '=') && after.first().is_some_and(|it| is_punct(it, '>')) => {
                    before
                        .rsplit(|it| is_punct(it, ',') || is_punct(it, ';'))
                        .next()
                        .unwrap_or(before)
                }
                _ => &[],
            };
            let own = mentioned(pattern.iter().cloned().collect(), &mut Vec::new());
            names.0.extend(own.into_iter().map(|name| (name, Origin::Opaque)));
        }
        names
    }

    /// Adds those of the `let`s in a condition.
    pub fn of_condition(&mut self, condition: &mut Expr) {
        match condition {
            Expr::Let(test) => self.visit_pat_mut(&mut test.pat),
            Expr::Binary(chain) => {
                self.of_condition(&mut chain.left);
                self.of_condition(&mut chain.right);
            }
            _ => {}
        }
    }

    pub fn of_parameter(&mut self, parameter: FnArg) -> Vec<syn::Attribute> {
        match parameter {
            FnArg::Receiver(receiver) => {
                self.0.push((Ident::new("self", receiver.self_token.span), Origin::Bound));
                receiver.attrs
            }
            FnArg::Typed(mut typed) => {
                self.visit_pat_mut(&mut typed.pat);
                typed.attrs
            }
        }
    }
}

impl VisitMut for Names {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        // A pattern such as `None` looks the same, and names nothing new.
        let is_constant = pattern.ident.to_string().starts_with(char::is_uppercase);
        if !is_constant && self.0.iter().all(|(known, _)| *known != pattern.ident) {
            self.0.push((pattern.ident.clone(), Origin::Bound));
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

/// The names in `code` that may be variables. Those in a format's text go to `quoted`.
pub fn mentioned(code: TokenStream, quoted: &mut Vec<Ident>) -> Vec<Ident> {
    let (tokens, mut names) = (Vec::from_iter(code), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let dots = tokens[..at].iter().rev().take_while(|it| is_punct(it, '.')).count();
        match token {
            TokenTree::Group(group) => names.extend(mentioned(group.stream(), quoted)),
            TokenTree::Ident(name) if dots != 1 => names.push(name.clone()),
            TokenTree::Literal(text) => {
                for part in text.to_string().replace("{{", "").split('{').skip(1) {
                    let name = part
                        .split(['}', ':'])
                        .next()
                        .and_then(|it| syn::parse_str::<Ident>(it).ok());
                    quoted.extend(name.map(|it| Ident::new(&it.unraw().to_string(), text.span())));
                }
            }
            _ => {}
        }
    }
    names
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(number) => number.index.to_string(),
    }
}

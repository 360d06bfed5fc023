//! Takes an or-pattern apart into patterns without alternatives.

use crate::emit::generated;
use crate::position::{Section, Token};
use crate::spans;
use crate::tokens::refilled;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Pat, PatWild, Token};

/// One choice of an alternative in each or-pattern.
#[derive(Clone)]
pub struct Combination {
    pattern: Pat,
    /// The indices of the chosen alternatives.
    pub alternatives: Vec<usize>,
}

pub struct Alternative {
    pub section: Section,
    pub or_pattern: Section,
}

/// Whether the user wrote an or-pattern anywhere in `pattern`.
pub fn has_alternatives(pattern: &mut Pat) -> bool {
    if let Pat::Or(or) = pattern
        && let Some(syn::punctuated::Pair::Punctuated(_, bar)) = or.cases.pairs().next()
    {
        return Token::new(bar.span, "|").is_written();
    }
    children(pattern).into_iter().any(has_alternatives)
}

/// The combinations in the order in which the compiler tries them, or `None` if there are more than
/// `limit`, a `cfg` may remove some, or a copy may not compile. Their alternatives are added to
/// `found`.
pub fn combinations(
    mut pattern: Pat,
    limit: usize,
    found: &mut Vec<Alternative>,
) -> Option<Vec<Combination>> {
    let has_choice = has_alternatives(&mut pattern);
    if let Pat::Struct(it) = &pattern
        && has_choice
        && it.fields.iter().any(|field| !field.attrs.is_empty())
    {
        return None;
    }
    drop_binding(&mut pattern);
    if may_bind_packed_field(&mut pattern) {
        return None;
    }
    if let Pat::Or(or) = &pattern
        && or.cases.len() > 1
        && has_choice
    {
        let (or_pattern, mut all) = (Section::of_tokens(&or.cases), Vec::new());
        for case in &or.cases {
            let index = found.len();
            found.push(Alternative {
                section: Section::of_tokens(case),
                or_pattern: or_pattern.clone(),
            });
            for mut combination in combinations(case.clone(), limit - all.len(), found)? {
                combination.alternatives.insert(0, index);
                all.push(combination);
            }
        }
        return Some(all);
    }

    let parts = Vec::from_iter(children(&mut pattern).into_iter().map(take));
    let mut all = vec![Combination { pattern, alternatives: Vec::new() }];
    for (at, part) in parts.into_iter().enumerate() {
        let choices = combinations(part, limit / all.len(), found)?;
        let with = |mut whole: Combination, choice: &Combination| {
            *children(&mut whole.pattern)[at] = choice.pattern.clone();
            whole.alternatives.extend(&choice.alternatives);
            whole
        };
        all = all
            .iter()
            .flat_map(|it| choices.iter().map(|choice| with(it.clone(), choice)))
            .collect();
    }
    (all.len() <= limit).then_some(all)
}

impl Combination {
    /// The pattern, with spans that keep lints quiet about it.
    pub fn copy(&self) -> TokenStream {
        fn quiet(tokens: TokenStream) -> TokenStream {
            let respan = |mut token: TokenTree| {
                match &token {
                    TokenTree::Group(it) => token = refilled(it, quiet(it.stream())).into(),
                    // The meaning of `::`, `...`, `$crate` and a raw name depends on the span.
                    TokenTree::Punct(_) => return token,
                    TokenTree::Ident(it) if it.to_string().contains(['$', '#']) => return token,
                    _ => {}
                }
                token.set_span(generated(token.span()));
                token
            };
            tokens.into_iter().map(respan).collect()
        }
        quiet(self.pattern.to_token_stream())
    }
}

/// Removes what is surely a binding. A lone name may be a constant, so it has to stay.
fn drop_binding(pattern: &mut Pat) {
    match pattern {
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => {
            *pattern = take(inner);
            drop_binding(pattern);
        }
        Pat::Ident(it) if it.by_ref.is_some() || it.mutability.is_some() => *pattern = wildcard(),
        Pat::Struct(it) => {
            for field in it.fields.iter_mut().filter(|field| field.colon_token.is_none()) {
                (field.colon_token, *field.pat) = (Some(Default::default()), wildcard());
            }
        }
        _ => {}
    }
}

/// A guard borrows the bindings of its arm, which a packed struct forbids. Spelling cannot prove
/// that a path is a struct's or that a name binds, so it only decides to leave a pattern alone.
fn may_bind_packed_field(pattern: &mut Pat) -> bool {
    let is_capital = |name: &syn::Ident| name.to_string().starts_with(char::is_uppercase);
    let Pat::Struct(it) = pattern else { return false };
    let is_variant = it.path.segments.iter().rev().nth(1).is_some_and(|it| is_capital(&it.ident));
    !is_variant
        && it.fields.iter().any(|field| {
            matches!(&*field.pat, Pat::Ident(name)
                if name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
                    && !is_capital(&name.ident))
        })
}

fn children(pattern: &mut Pat) -> Vec<&mut Pat> {
    match pattern {
        Pat::Ident(it) => it.subpat.iter_mut().map(|(_, inner)| &mut **inner).collect(),
        Pat::Or(it) => it.cases.iter_mut().collect(),
        Pat::Struct(it) => it.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        Pat::Paren(syn::PatParen { pat, .. })
        | Pat::Reference(syn::PatReference { pat, .. })
        | Pat::Type(syn::PatType { pat, .. }) => vec![pat],
        Pat::Slice(syn::PatSlice { elems, .. })
        | Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => elems.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn take(pattern: &mut Pat) -> Pat {
    std::mem::replace(pattern, wildcard())
}

fn wildcard() -> Pat {
    Pat::Wild(PatWild { attrs: Vec::new(), underscore_token: Token![_](spans::mixed_site()) })
}

//! Lets the debugger list the fields of a struct, whether or not that has `Debug`.

use super::Lessons;
use super::code::{imports, look};
use super::facts::Demand;
use super::names::member_name;
use crate::attributes;
use crate::emit::generated;
use crate::position::Section;
use crate::spans;
use crate::tokens::{self, is_word, relocated};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{ItemStruct, Member, parse_quote_spanned};

/// What to add after `item`. A struct whose fields did not compile, as an unsized one, gets nothing.
pub fn implement(
    item: TokenStream,
    runtime: &TokenStream,
    lessons: &Lessons,
) -> Option<TokenStream> {
    let item: ItemStruct = syn::parse2(item).ok()?;
    let (span, name) = (generated(item.ident.span()), &item.ident);
    let section = Section::between(name.span(), name.span());
    let is_packed =
        |it: &syn::Attribute| tokens::contains(it.to_token_stream(), |it| is_word(it, &["packed"]));
    if item.attrs.iter().any(is_packed)
        || lessons.rounds.iter().flatten().any(|it| it.touches(&section))
    {
        return None;
    }
    let mut visits = TokenStream::new();
    let is_settled =
        lessons.trial.is_some_and(|share| share.index > 0 || !lessons.rounds.is_empty());
    for (field, member) in item.fields.iter().zip(item.fields.members()).filter(|_| !is_settled) {
        let cfgs = attributes::cfg_predicates(&field.attrs);
        // The numbers of those after it are not known.
        if matches!(member, Member::Unnamed(_)) && !cfgs.is_empty() {
            break;
        }
        let text = member_name(&member);
        let member = relocated(member.into_token_stream(), &|own| spans::blend(span, own));
        let look = look(quote_spanned!(span=> &self.#member), Demand::All, span);
        visits.extend(quote_spanned!(span=> #(#[cfg(#cfgs)])* __probe_visit(#text, #look);));
    }

    let implement = |generics: &syn::Generics, parameters: TokenStream| {
        let ((own, _, bounds), (_, arguments, _)) =
            (generics.split_for_impl(), item.generics.split_for_impl());
        quote_spanned! {span=>
            impl #own __probe_locals::Fields<#parameters> for #name #arguments #bounds {
                fn __probe_fields(&self, __probe_visit: __probe_locals::Visit<'_>) { #visits }
            }
        }
    };
    let mut generics = item.generics.clone();
    let implementations = if item.generics.type_params().next().is_none() {
        generics.params.push(parse_quote_spanned!(span=> __ProbeParameters));
        implement(&generics, quote_spanned!(span=> __ProbeParameters))
    } else {
        let bound: syn::TypeParamBound = parse_quote_spanned!(span=> ::core::fmt::Debug);
        generics.type_params_mut().for_each(|parameter| parameter.bounds.push(bound.clone()));
        let shown = implement(&generics, quote_spanned!(span=> __probe_locals::Shown));
        TokenStream::from_iter([
            shown,
            implement(&item.generics, quote_spanned!(span=> __probe_locals::Bare)),
        ])
    };
    let imports = imports(runtime, span);
    Some(quote_spanned!(span=> const _: () = { #imports #implementations };))
}

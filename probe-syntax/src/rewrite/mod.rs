//! Walks an annotated item down to its functions.
//!
//! An inner item with a `#[probe]` of its own is left for the compiler to expand, because only the
//! compiler can judge a `cfg_attr`. It gets one more attribute that carries the outer arguments,
//! and whichever attribute expands first takes in the others.

pub mod body;
mod constants;
mod copies;
mod dormant;
pub mod expansion;
mod function;
mod inlining;
pub mod locals;
mod unguarded;
pub mod wrappers;

use crate::item::{self, Item, ItemKind, OuterAttribute};
use crate::options::Options;
use crate::tokens::{self, is_punct, is_word, refilled};
use crate::{Mode, attributes};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Meta, Result};

/// Rewrites the item that the attribute stands on. `None` means that it stays as written.
pub fn annotated_item(
    stream: TokenStream,
    mut options: Options,
    mode: Mode,
) -> Result<Option<TokenStream>> {
    let Ok([mut item]) = <[Item; 1]>::try_from(item::split(stream)) else {
        return if options.skip { Ok(None) } else { Err(misplaced(Span::call_site())) };
    };
    if options.is_spliced() {
        // The user's own attribute, if there is one, goes first and takes this one in.
        return Ok(Walk { options: &options, mode }.inner_item(&mut item, true));
    }
    let took_others = take_other_probe_attributes(&mut item, &mut options)?;
    // Without events, the user's own attribute has only the probes that `cargo probe` wants.
    options.recorded = options.compilation.is_standalone && options.replaces_recorded;
    let mode =
        if options.compilation.is_standalone && !options.recorded { Mode::Off } else { mode };
    let rewritten = if options.skip {
        None
    } else {
        check_target(&item)?;
        check_secrets(&item, &options)?;
        Walk { options: &options, mode }.item(&item)
    };
    Ok(rewritten.or_else(|| took_others.then(|| item.unchanged())))
}

/// Rewrites items that stand in a function's body or a constant's value.
pub fn nested_items(stream: TokenStream, options: &Options) -> Option<TokenStream> {
    Walk { options, mode: Mode::On }.items(item::split(stream), true)
}

fn misplaced(span: Span) -> Error {
    Error::new(
        span,
        "put `#[probe]` on a function, a method, an `impl`, a trait or an inline module",
    )
}

fn check_target(item: &Item) -> Result<()> {
    let span = item.head.first().map_or_else(Span::call_site, TokenTree::span);
    match (item.kind, &item.body) {
        (ItemKind::Function | ItemKind::ImplOrTrait | ItemKind::Module, Some(_)) => Ok(()),
        (ItemKind::Function, None) => Err(Error::new(
            span,
            "this function has no body: put `#[probe]` on its implementations",
        )),
        (ItemKind::Module, None) => {
            Err(Error::new(span, "put `#[probe]` on the items in this module's file"))
        }
        _ => Err(misplaced(span)),
    }
}

/// A misspelt name would put the secret in every trace.
fn check_secrets(item: &Item, options: &Options) -> Result<()> {
    fn names(item: &Item) -> Vec<String> {
        match (item.kind, &item.body) {
            (ItemKind::Function, _) => body::values::argument_names(&item.head),
            (_, Some(body)) => item::split(body.stream()).iter().flat_map(names).collect(),
            _ => Vec::new(),
        }
    }
    let is_unknown =
        |secret: &&syn::Ident| *secret != "return" && !names(item).contains(&secret.to_string());
    options.secrets.iter().find(is_unknown).map_or(Ok(()), |secret| {
        Err(Error::new(secret.span(), format!("no argument here is named `{secret}`")))
    })
}

fn take_other_probe_attributes(item: &mut Item, options: &mut Options) -> Result<bool> {
    let count = item.attributes.len();
    for attribute in std::mem::take(&mut item.attributes) {
        let meta = probe_candidate(&attribute);
        let inherited = meta.as_ref().and_then(|meta| meta.require_list().ok()?.parse_args().ok());
        let named_by_itself =
            |meta| inherited.as_ref().is_some_and(|own| attributes::is_probe(meta, own));
        match &meta {
            Some(meta) if !attributes::is_probe(meta, options) && !named_by_itself(meta) => {
                item.attributes.push(attribute);
            }
            Some(Meta::Path(_)) => {}
            Some(meta) => options.inherit(meta.require_list()?.parse_args()?),
            None => item.attributes.push(attribute),
        }
    }
    Ok(item.attributes.len() < count)
}

/// Parses the attribute only if it may be a `probe`: most are doc comments.
fn probe_candidate(attribute: &OuterAttribute) -> Option<Meta> {
    attribute.mentions(|token| is_word(token, &["probe"])).then(|| attribute.meta())?
}

struct Walk<'a> {
    options: &'a Options,
    mode: Mode,
}

impl Walk<'_> {
    fn item(&self, item: &Item) -> Option<TokenStream> {
        let contents = match (item.kind, &item.body, self.mode) {
            (ItemKind::Function, Some(body), Mode::On) => {
                let options = self.options.for_function(&item.head);
                let contents = function::rewrite(item, body, &options)?;
                if let Some(inlined) = inlining::inlined(item, &contents, &options) {
                    return Some(inlined);
                }
                Some(contents)
            }
            (ItemKind::ConstOrStatic, _, Mode::On) => return constants::item(item, self.options),
            (ItemKind::ImplOrTrait, Some(body), Mode::On) => {
                self.items(item::split(body.stream()), true)
            }
            (ItemKind::Module, Some(body), _) => self.module(body),
            (ItemKind::Other, _, Mode::On) => return wrappers::rewrite(item, self.options),
            _ => None,
        };
        Some(item.rebuilt(TokenStream::new(), Some(contents?)))
    }

    fn module(&self, body: &Group) -> Option<TokenStream> {
        let items = item::split(body.stream());
        let has_import = self.options.is_spliced() || items.iter().any(may_import_probe);
        self.items(items, has_import)
    }

    fn items(&self, mut items: Vec<Item>, probe_is_in_scope: bool) -> Option<TokenStream> {
        let rewritten: Vec<Option<TokenStream>> =
            items.iter_mut().map(|item| self.inner_item(item, probe_is_in_scope)).collect();
        rewritten.iter().any(Option::is_some).then(|| {
            let pairs = rewritten.into_iter().zip(&items);
            pairs.map(|(rewritten, item)| rewritten.unwrap_or_else(|| item.unchanged())).collect()
        })
    }

    fn inner_item(&self, item: &mut Item, probe_is_in_scope: bool) -> Option<TokenStream> {
        if item.kind == ItemKind::Function && self.options.skips(&item.head) {
            return None;
        }
        let qualified = !probe_is_in_scope && self.qualify_probe_attributes(item);
        let rewritten = if !item.attributes.iter().any(|attribute| self.may_probe(attribute)) {
            self.item(item)
        } else if self.mode == Mode::On && item.body.is_some() {
            Some(item.rebuilt(self.options.to_attribute(), None))
        } else {
            None
        };
        rewritten.or_else(|| qualified.then(|| item.unchanged()))
    }

    fn may_probe(&self, attribute: &OuterAttribute) -> bool {
        let mut found = false;
        if let Some(meta) = probe_candidate(attribute) {
            attributes::each_applied(&meta, &mut |_, meta| {
                found |= attributes::is_probe(meta, self.options);
            });
        }
        found
    }

    /// Gives a bare `#[probe]` its full path, so that an annotated module needs no import of its
    /// own. This reaches the members of its impls and traits too.
    fn qualify_probe_attributes(&self, item: &mut Item) -> bool {
        let mut changed = false;
        for attribute in &mut item.attributes {
            if probe_candidate(attribute).is_some_and(|meta| meta.path().is_ident("probe")) {
                let (runtime, rest) = (self.options.runtime(), attribute.brackets.stream());
                attribute.brackets = refilled(&attribute.brackets, quote!(#runtime::#rest));
                changed = true;
            }
        }
        if let (ItemKind::ImplOrTrait, Some(body)) = (item.kind, &mut item.body) {
            let mut members = item::split(body.stream());
            if members
                .iter_mut()
                .fold(false, |any, member| self.qualify_probe_attributes(member) | any)
            {
                *body = refilled(body, members.iter().map(Item::unchanged).collect());
                changed = true;
            }
        }
        changed
    }
}

/// Whether the item is a `use` that can bring `probe` into scope. Its attributes must then keep
/// their names, or the import would be reported as unused.
fn may_import_probe(item: &Item) -> bool {
    let has = |test| tokens::contains(item.head.iter().cloned(), test);
    let is_glob = matches!(&item.head[..], [.., source, _, _, star, _]
        if is_punct(star, '*')
            && is_word(source, &["super", "crate", "probe_core", "probe_tools", "prelude"]));
    item.kind == ItemKind::Use && (is_glob || has(|token| is_word(token, &["probe"])))
}

//! Mutants that replace a function's body with a value.

use super::{Change, Rewriter, Site, values};
use crate::census::Hazard;
use crate::emit;
use crate::item::{Item, inner_attributes_length};
use crate::position::{Section, Token};
use crate::tokens::{self, is_word};
use probe_model::MutantKind;
use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, ExprCall, ReturnType, Signature, Stmt, Type, TypeParamBound};

/// The traits that the runtime's iterator passes on from the original.
const OF_ITERATORS: [&str; 7] = [
    "Clone",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "FusedIterator",
    "Iterator",
    "Send",
    "Sync",
];

pub(in crate::rewrite::body) struct Replacement {
    site: Site,
    /// Whether the function returns `impl Iterator`, and so one type for the original and its mutants.
    has_items: bool,
}

impl Rewriter<'_> {
    /// `is_boxed_future` says that an attribute has turned an `async fn` into one that returns a future.
    pub(in crate::rewrite::body) fn plan_body(
        &mut self,
        function: &Item,
        is_boxed_future: bool,
    ) -> Option<Replacement> {
        let braces = function.body.as_ref().filter(|_| self.mutator.is_some())?;
        let code = Vec::from_iter(braces.stream());
        if inner_attributes_length(&code) > 0 || !Token::new(braces.span_open(), "{").is_written() {
            return None;
        }
        let output = output_of(function)?;
        let output = if is_boxed_future { values::associated(&output, "Output")? } else { &output };
        let item = item_of(output).filter(|_| !self.is_const && ends_only_in_its_tail(&code));
        let values = item.map_or_else(|| values::of(output), values::iterators);

        let bare = |text: &str| text.replace(' ', "");
        let written =
            if code.is_empty() { "()".into() } else { bare(&braces.stream().to_string()) };
        let section = Section::between(braces.span_open(), braces.span_close());
        // Written out, such a value cannot stand beside the body.
        let parts = Vec::from_iter(item.map(|_| section.clone()));
        let change = |value| Change {
            parts: parts.clone(),
            ..Change::new(MutantKind::Body, &section, value)
        };
        let changes =
            values.into_iter().filter(|value| bare(value) != written).map(change).collect();
        let site = self.mutation_site(&section, Hazard::None, changes)?;
        Some(Replacement { site, has_items: item.is_some() })
    }

    pub(in crate::rewrite::body) fn replace_body(
        &self,
        replacement: &Replacement,
        body: &mut Block,
    ) {
        let Replacement { site, has_items } = replacement;
        let choice = self.choice(site, quote!({}), |variant| {
            let (value, unit) = (variant.tokens(), self.unit.constant(variant.anchor));
            let call = has_items.then(|| syn::parse2::<ExprCall>(value.clone()).ok()).flatten();
            match call.as_ref().map(|call| call.args.first()) {
                Some(Some(item)) => {
                    quote_spanned!(variant.anchor=> return #unit.one_item(|| #item))
                }
                Some(None) => quote_spanned!(variant.anchor=> return #unit.no_items()),
                None => quote_spanned!(variant.anchor=> return #value),
            }
        });
        if let Some(tail) = body.stmts.last_mut().filter(|_| *has_items) {
            let unit = self.unit.constant(site.place);
            *tail = Stmt::Expr(
                Expr::Verbatim(quote_spanned!(site.place=> #unit.original_items(#tail))),
                None,
            );
        }
        body.stmts.insert(0, emit::statements(choice));
    }
}

fn output_of(function: &Item) -> Option<Type> {
    let start = function.head.iter().position(|token| is_word(token, &["fn"]))?;
    let head = TokenStream::from_iter(function.head[start..].iter().cloned());
    match syn::parse2::<Signature>(head).ok()?.output {
        ReturnType::Default => syn::parse2(quote!(())).ok(),
        ReturnType::Type(_, output) => Some(*output),
    }
}

/// The `T` of `impl Iterator<Item = T>`.
fn item_of(output: &Type) -> Option<&Type> {
    let Type::ImplTrait(opaque) = output else { return None };
    let is_passed_on = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(it) => it
            .path
            .segments
            .last()
            .is_some_and(|name| OF_ITERATORS.iter().any(|it| name.ident == it)),
        _ => true,
    };
    values::associated(output, "Item").filter(|_| opaque.bounds.iter().all(is_passed_on))
}

fn ends_only_in_its_tail(code: &[TokenTree]) -> bool {
    let is_obstacle = |token: &_| is_word(token, &["return"]) || tokens::is_punct(token, '#');
    !tokens::contains(code.iter().cloned(), is_obstacle)
        && code.last().is_some_and(|last| !tokens::is_punct(last, ';'))
}

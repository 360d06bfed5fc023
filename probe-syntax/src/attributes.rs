//! Reads the attributes that bear on a probe: `cfg`, lint levels and `probe` itself.

use crate::options::Options;
use crate::tokens;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Expr, Meta, Stmt};

/// Calls `visit` with each attribute that `meta` can stand for, and the `cfg_attr` predicates
/// under which it does.
pub fn each_applied(meta: &Meta, visit: &mut dyn FnMut(&[TokenStream], &Meta)) {
    fn descend(meta: &Meta, under: &[TokenStream], visit: &mut dyn FnMut(&[TokenStream], &Meta)) {
        let list = match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => list,
            _ => return visit(under, meta),
        };
        let arguments: Vec<TokenTree> = list.tokens.clone().into_iter().collect();
        let parts = arguments.split(|token| tokens::is_punct(token, ','));
        let mut parts = parts.map(|part| part.iter().cloned().collect::<TokenStream>());
        let under: Vec<TokenStream> = under.iter().cloned().chain(parts.next()).collect();
        for inner in parts.filter_map(|part| syn::parse2(part).ok()) {
            descend(&inner, &under, visit);
        }
    }
    descend(meta, &[], visit);
}

/// The predicates that must all hold for the code under `attributes` to be compiled.
pub fn cfg_predicates(attributes: &[Attribute]) -> Vec<TokenStream> {
    let mut predicates = Vec::new();
    for attribute in attributes {
        each_applied(&attribute.meta, &mut |under, meta| match meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                let predicate = &list.tokens;
                predicates.push(quote!(any(#(not(#under),)* #predicate)));
            }
            _ => {}
        });
    }
    predicates
}

/// The attributes that a probe needs to stand before a statement that has `attributes`.
///
/// The probe becomes the first unreachable code there and takes the warning, so an `expect` of
/// that lint on the statement is changed to `allow`.
pub fn for_probe_before(attributes: &mut [Attribute]) -> TokenStream {
    fn covers_unreachable_code(meta: &Meta) -> bool {
        let Meta::List(list) = meta else { return false };
        let covers = |lint| tokens::is_word(&lint, &["unreachable_code", "unused", "warnings"]);
        (list.path.is_ident("allow") || list.path.is_ident("expect"))
            && list.tokens.clone().into_iter().any(covers)
    }

    let predicates = cfg_predicates(attributes);
    let mut copied = quote!(#(#[cfg(#predicates)])*);
    for attribute in attributes {
        each_applied(&attribute.meta, &mut |under, meta| {
            if covers_unreachable_code(meta) {
                copied.extend(quote!(#[cfg_attr(all(#(#under),*), allow(unreachable_code))]));
            }
        });
        if covers_unreachable_code(&attribute.meta)
            && let Meta::List(list) = &mut attribute.meta
        {
            let level = &mut list.path.segments[0].ident;
            *level = Ident::new("allow", level.span());
        }
    }
    copied
}

/// Whether `meta` is `probe`, `probe_core::probe` or that under the name that `options` gives.
pub fn is_probe(meta: &Meta, options: &Options) -> bool {
    let mut names = meta.path().segments.iter().rev().map(|segment| &segment.ident);
    names.next().is_some_and(|name| name == "probe")
        && names.next().is_none_or(|krate| options.names_runtime(krate))
}

/// An expression's own attributes, outer and inner.
pub fn of_expr(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! from {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(expr) => Some(&mut expr.attrs),)*
                _ => None,
            }
        };
    }
    from!(Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        Group If Index Infer Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference
        Repeat Return Struct Try TryBlock Tuple Unary Unsafe While Yield)
}

pub fn of_statement(statement: &mut Stmt) -> &mut [Attribute] {
    match statement {
        Stmt::Local(local) => &mut local.attrs,
        Stmt::Macro(call) => &mut call.attrs,
        Stmt::Expr(expr, _) => of_expr(expr).map_or(&mut [], |all| &mut all[..]),
        Stmt::Item(_) => &mut [],
    }
}

//! Code that runs at compile time, where no probe can go.
//!
//! It can still hold items, which are probed as usual, and closures. Those get a unit each if
//! they are only counted, and are otherwise listed as not measured.

use crate::item::Item;
use crate::options::Options;
use crate::position::Section;
use crate::table::Table;
use crate::tokens::{self, is_punct, is_word};
use crate::{emit, fragments};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt};

/// Rewrites a `const` or `static` item, if it has anything of the kind.
pub fn item(item: &Item, options: &Options) -> Option<TokenStream> {
    let is_candidate = |token: &_| is_punct(token, '|') || is_word(token, &["fn"]);
    if !tokens::contains(item.head.iter().cloned(), is_candidate) {
        return None;
    }
    let mut parsed =
        syn::parse2(fragments::protect_deep(item.head.iter().cloned().collect())).ok()?;
    let mut visitor = Constant::new(options);
    match &mut parsed {
        syn::Item::Const(constant) => visitor.visit_expr_mut(&mut constant.expr),
        syn::Item::Static(variable) => visitor.visit_expr_mut(&mut variable.expr),
        _ => {}
    }
    visitor
        .changed
        .then(|| TokenStream::from_iter([item.attribute_tokens(), parsed.into_token_stream()]))
}

pub struct Constant<'a> {
    options: &'a Options,
    /// Whether the code around has been listed as not measured already.
    listed: bool,
    changed: bool,
}

impl<'a> Constant<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, listed: false, changed: false }
    }

    pub fn already_listed(options: &'a Options) -> Self {
        Self { listed: true, ..Self::new(options) }
    }
}

impl VisitMut for Constant<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Item(item) => self.changed |= rewrite_nested(item, self.options),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.options.recorded
            && let Expr::Closure(closure) = expr
        {
            self.changed |= super::body::Rewriter::lone_closure(closure, self.options);
            return;
        }
        let section =
            (!self.listed && matches!(expr, Expr::Closure(_))).then(|| Section::of_expr(expr));
        let (Some(section), Expr::Closure(closure)) = (section, &mut *expr) else {
            return visit_mut::visit_expr_mut(self, expr);
        };
        if let Expr::Block(body) = &*closure.body
            && body.block.stmts.first().is_some_and(|it| emit::declares_unit(it.to_token_stream()))
        {
            return;
        }
        Constant::already_listed(self.options).visit_expr_mut(&mut closure.body);
        let declaration = Table::unmeasured(probe_model::UnmeasuredReason::ConstContext, &section)
            .declaration(self.options);
        emit::prefix_closure(closure, declaration);
        self.changed = true;
    }
}

/// Rewrites an item that stands among statements, and returns whether it changed.
pub fn rewrite_nested(item: &mut syn::Item, options: &Options) -> bool {
    use syn::Item::{Const, Fn, Impl, Mod, Static, Trait};
    let can_hold_code = matches!(item, Const(_) | Fn(_) | Impl(_) | Mod(_) | Static(_) | Trait(_));
    let rewritten = can_hold_code.then(|| super::nested_items(item.to_token_stream(), options));
    rewritten.flatten().map(|tokens| *item = syn::Item::Verbatim(tokens)).is_some()
}

//! Code that has a unit of its own and is no function: a macro's expansion, or a constant's closure.

use super::{Arrival, Context, Obstacle, Rewriter};
use crate::emit;
use crate::options::Options;
use crate::position::first_token;
use probe_model::UnmeasuredReason;
use proc_macro2::TokenStream;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprClosure, Stmt, UnOp};

impl Rewriter<'_> {
    /// Rewrites the statements of an expansion, and returns whether they have changed.
    pub fn expansion(block: &mut Block, options: &Options) -> Result<bool, UnmeasuredReason> {
        if let [only @ Stmt::Macro(_)] = &mut block.stmts[..]
            && let Stmt::Macro(call) = only.clone()
        {
            let expr = Expr::Macro(syn::ExprMacro { attrs: call.attrs, mac: call.mac });
            *only = Stmt::Expr(expr, call.semi_token);
        }
        // It must stay one expression.
        if let [Stmt::Expr(expr, _)] = &mut block.stmts[..] {
            return Self::expanded_expr(expr, is_code(expr), options);
        }
        let mut this = Rewriter::of_expansion(options);
        this.block(block, Arrival::default());
        block.stmts.insert(0, emit::statements(this.declaration()));
        this.has_probes()
    }

    fn expanded_expr(
        expr: &mut Expr,
        is_statement: bool,
        options: &Options,
    ) -> Result<bool, UnmeasuredReason> {
        // A block would turn a place into a value.
        if let Some(parts) = parts_of_place(expr) {
            let rewrite = |any, part| Ok(Self::expanded_expr(part, false, options)? | any);
            return parts.into_iter().try_fold(false, rewrite);
        }
        let (mut this, mut new) = (Rewriter::of_expansion(options), expr.clone());
        if is_statement {
            this.expr_as_block(&mut new, Arrival::default(), Rewriter::declaration);
        } else {
            // It may be a pattern or a type, unless something in it gets probes.
            let place = first_token(expr).span;
            this.visit_expr_mut(&mut new);
            emit::shield(&mut new, place);
            emit::prefix(&mut new, this.declaration(), place);
        }
        let has_probes = this.has_probes()?;
        if has_probes {
            *expr = new;
        }
        Ok(has_probes)
    }

    /// The call may stand in a constant or in async code.
    fn of_expansion(options: &Options) -> Rewriter<'_> {
        Rewriter::new(options, Context::new(true), true)
    }

    fn has_probes(&self) -> Result<bool, UnmeasuredReason> {
        match self.obstacle {
            None => Ok(self.table.has_slots()),
            Some(Obstacle::ProbedAlready) => Ok(false),
            Some(Obstacle::LongChain) => Err(UnmeasuredReason::LongChain),
        }
    }

    /// Returns whether the closure has changed.
    pub fn lone_closure(closure: &mut ExprClosure, options: &Options) -> bool {
        let (mut this, mut new) =
            (Rewriter::new(options, Context::new(false), false), closure.clone());
        this.closure(&mut new);
        if this.obstacle.is_some() || !this.table.has_slots() {
            return false;
        }
        emit::prefix_closure(&mut new, this.declaration());
        *closure = new;
        true
    }

    fn declaration(&self) -> TokenStream {
        self.table.declaration(self.options)
    }
}

/// The expressions from which `expr` is found, if it is a place.
fn parts_of_place(expr: &mut Expr) -> Option<Vec<&mut Expr>> {
    match expr {
        Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
            parts_of_place(expr)
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some(vec![expr]),
        Expr::Field(field) => Some(vec![&mut field.base]),
        Expr::Index(index) => Some(vec![&mut index.expr, &mut index.index]),
        Expr::Path(_) => Some(Vec::new()),
        _ => None,
    }
}

/// Whether `expr` is worth a statement's probe, and can be nothing but an expression.
fn is_code(expr: &Expr) -> bool {
    emit::is_block_like(expr) && !matches!(expr, Expr::Const(_))
        || matches!(expr, Expr::Assign(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_))
}

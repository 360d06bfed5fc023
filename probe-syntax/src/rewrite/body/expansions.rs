//! Code that has a unit of its own and is no function: a macro's expansion, or a constant's closure.

use super::{Arrival, Context, Rewriter};
use crate::emit;
use crate::options::Options;
use crate::position::first_token;
use proc_macro2::TokenStream;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprClosure, Stmt, UnOp};

impl Rewriter<'_> {
    /// Rewrites the statements of an expansion. After `None` they must be thrown away.
    pub fn expansion(block: &mut Block, options: &Options) -> Option<()> {
        // The call may stand in a constant or in async code.
        let mut this = Rewriter::new(options, Context::new(true), true);
        if let [only @ Stmt::Macro(_)] = &mut block.stmts[..]
            && let Stmt::Macro(call) = only.clone()
        {
            let expr = Expr::Macro(syn::ExprMacro { attrs: call.attrs, mac: call.mac });
            *only = Stmt::Expr(expr, call.semi_token);
        }
        match &mut block.stmts[..] {
            // It must stay one expression, and a block would turn a place into a value.
            [Stmt::Expr(expr, _)] if is_place(expr) => return None,
            [Stmt::Expr(expr, _)] if is_code(expr) => {
                this.expr_as_block(expr, Arrival::default(), Rewriter::declaration);
            }
            // It may be a pattern or a type, unless something in it gets probes.
            [Stmt::Expr(expr, _)] => {
                let place = first_token(expr).span;
                this.visit_expr_mut(expr);
                emit::shield(expr, place);
                emit::prefix(expr, this.declaration(), place);
            }
            _ => {
                this.block(block, Arrival::default());
                block.stmts.insert(0, emit::statements(this.declaration()));
            }
        }
        (this.obstacle.is_none() && this.table.has_slots()).then_some(())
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

fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
            is_place(expr)
        }
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => matches!(expr, Expr::Field(_) | Expr::Index(_) | Expr::Path(_)),
    }
}

/// Whether `expr` is worth a statement's probe, and can be nothing but an expression.
fn is_code(expr: &Expr) -> bool {
    emit::is_block_like(expr) && !matches!(expr, Expr::Const(_))
        || matches!(expr, Expr::Assign(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_))
}

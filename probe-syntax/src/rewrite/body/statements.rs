//! Statement probes. Each goes before its statement: one after it could be unreachable, or become
//! the block's tail.

use super::{Arrival, Rewriter};
use crate::options::Kind;
use crate::position::{Section, Token, first_token, last_span, macro_end, path_start};
use crate::rewrite::{constants, locals};
use crate::table::Slot;
use crate::tokens::is_assignment;
use crate::{attributes, emit};
use probe_model::{NodeKind, Outcome};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Local, Stmt};

impl Rewriter<'_> {
    /// Probes the statements of `block`, and starts it with the code of `arrival`.
    pub(super) fn block(&mut self, block: &mut Block, arrival: Arrival) {
        let Arrival { code, mut slot } = arrival;
        let prepared = block.stmts.iter().take_while(|it| locals::is_preparation(it)).count();
        let mut rewritten = Vec::from_iter(block.stmts.drain(..prepared));
        rewritten.push(emit::statements(code));
        let mut release = None;
        // After a jump a probe would be unreachable code, even before a macro that only declares
        // items. So each statement there gets a slot that nothing hits.
        let mut after_jump = false;
        let count = block.stmts.len();
        for (number, mut statement) in (1..).zip(std::mem::take(&mut block.stmts)) {
            if locals::is_release(&statement) {
                release = Some(statement);
                continue;
            }
            if let Stmt::Item(item) = &mut statement {
                if let syn::Item::Macro(definition) = item {
                    self.local_macros.extend(definition.ident.clone());
                }
                constants::rewrite_nested(item, self.options);
                rewritten.push(statement);
                continue;
            }
            if after_jump && self.options.inserts(Kind::Statements) {
                slot = Some(self.table.new_slots(1));
            }
            let attributes = attributes::of_statement(&mut statement).to_vec();
            after_jump |= always_jumps(&mut statement);
            let mut before = Arrival { code: TokenStream::new(), slot };
            let omitted = self.plan_statement(&mut statement, number == count);
            let after =
                self.under_cfg(&attributes, |this| this.statement(&mut statement, &mut before));
            if let Some(site) = omitted {
                statement = emit::statements(self.omit(&site, &statement));
            }

            let mut attributed = |code: TokenStream| {
                (!code.is_empty()).then(|| {
                    let copied =
                        attributes::for_probe_before(attributes::of_statement(&mut statement));
                    emit::statements(quote!(#copied #code))
                })
            };
            let (before, after_code) = (attributed(before.code), attributed(after.code));
            rewritten.extend(
                before.into_iter().chain(release.take()).chain([statement]).chain(after_code),
            );
            slot = after.slot.filter(|_| attributes.is_empty());
        }
        block.stmts = rewritten;
    }

    /// Probes the body of an arm or a closure, in braces if it needs them. `declarations` runs
    /// afterwards, and what it returns goes first.
    pub(super) fn expr_as_block(
        &mut self,
        body: &mut Expr,
        mut arrival: Arrival,
        declarations: impl FnOnce(&Self) -> TokenStream,
    ) {
        if let Expr::Group(fragment) = body {
            return self.expr_as_block(&mut fragment.expr, arrival, declarations);
        }
        if let Expr::Block(inner) = body {
            self.block(&mut inner.block, arrival);
            return inner.block.stmts.insert(0, emit::statements(declarations(self)));
        }
        let place = first_token(body).span;
        let omitted = self.plan_omission(body, None, false);
        self.expr_statement(body, None, &mut arrival);
        if let Some(site) = omitted {
            *body = Expr::Verbatim(self.omit(&site, &*body));
        }
        let code = TokenStream::from_iter([declarations(self), arrival.code]);
        if !code.is_empty() {
            emit::prefix(body, code, place);
        }
    }

    /// Adds the statement's probe to `before`, and returns what must run after the statement.
    fn statement(&mut self, statement: &mut Stmt, before: &mut Arrival) -> Arrival {
        match statement {
            Stmt::Local(local) => return self.local(local, before),
            Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => {}
            Stmt::Expr(expr, semicolon) => {
                let slot = self.expr_statement(expr, semicolon.map(|token| token.span), before);
                return Arrival { code: TokenStream::new(), slot };
            }
            Stmt::Macro(call) => {
                let end = call.semi_token.map_or_else(|| macro_end(&call.mac), |token| token.span);
                self.statement_site(
                    NodeKind::Macro,
                    &path_start(&None, &call.mac.path),
                    end,
                    before,
                );
                self.visit_macro_mut(&mut call.mac);
            }
            Stmt::Item(_) => {}
        }
        Arrival::default()
    }

    /// Returns a slot that counts exactly how often the statement ends, if there is one.
    fn expr_statement(
        &mut self,
        expr: &mut Expr,
        semicolon: Option<Span>,
        before: &mut Arrival,
    ) -> Option<Slot> {
        match expr {
            Expr::Group(fragment) => self.expr_statement(&mut fragment.expr, semicolon, before),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block, Arrival { code: TokenStream::new(), slot: before.slot });
                None
            }
            _ => {
                let end = semicolon.unwrap_or_else(|| last_span(expr));
                self.statement_site(kind_of(expr), &first_token(expr), end, before);
                if let Expr::If(_) = expr {
                    return self.if_expr(expr);
                }
                self.expr(expr);
                None
            }
        }
    }

    fn local(&mut self, local: &mut Local, before: &mut Arrival) -> Arrival {
        let keyword = Token::new(local.let_token.span, "let");
        self.statement_site(NodeKind::Let, &keyword, local.semi_token.span, before);
        let mut matched = Arrival::default();
        let Some(init) = &mut local.init else { return matched };
        let decided_at =
            init.diverge.as_ref().and_then(|_| self.branch_point(&keyword, &init.expr));
        let look = self.initialiser(&mut local.pat, &mut init.expr);
        if !look.is_empty() {
            // It must be one statement, to come under the `cfg`s of the `let`.
            let code = &before.code;
            before.code = quote_spanned!(emit::generated(keyword.span)=> { #code #look });
        }
        if let Some((_, diverge)) = &mut init.diverge {
            let mut unmatched = Arrival::default();
            self.outcome(Outcome::Matched, &decided_at, &mut matched, keyword.span);
            self.outcome(Outcome::Unmatched, &decided_at, &mut unmatched, keyword.span);
            self.expr_as_block(diverge, unmatched, |_| TokenStream::new());
        }
        matched
    }

    fn statement_site(&mut self, kind: NodeKind, first: &Token, last: Span, before: &mut Arrival) {
        if self.options.inserts(Kind::Statements) && first.is_written() {
            let slot = self.slot_for(before, first.span);
            self.table.site(kind, slot, &Section::between(first.span, last));
        }
    }
}

/// An attribute might be a `cfg` that removes the jump.
pub(super) fn always_jumps(statement: &mut Stmt) -> bool {
    matches!(statement, Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _))
        && attributes::of_statement(statement).is_empty()
}

/// The statement's variant of `NodeKind`.
pub(super) fn kind_of(mut expr: &Expr) -> NodeKind {
    while let Expr::Try(syn::ExprTry { expr: inner, .. })
    | Expr::Await(syn::ExprAwait { base: inner, .. })
    | Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    match expr {
        Expr::Assign(_) => NodeKind::Assign,
        Expr::Binary(binary) if is_assignment(binary.op) => NodeKind::Assign,
        Expr::Call(_) | Expr::MethodCall(_) => NodeKind::Call,
        Expr::If(_) => NodeKind::If,
        Expr::Match(_) => NodeKind::Match,
        Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => NodeKind::Loop,
        Expr::Return(_) => NodeKind::Return,
        Expr::Break(_) => NodeKind::Break,
        Expr::Continue(_) => NodeKind::Continue,
        Expr::Macro(_) => NodeKind::Macro,
        _ => NodeKind::Expression,
    }
}

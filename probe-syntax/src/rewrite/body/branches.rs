//! The outcomes of `if`, `while`, `for` and `?`.

use super::alternatives::into_match;
use super::statements::always_jumps;
use super::{Arrival, Context, Obstacle, Rewriter, declare_around};
use crate::emit::{self, generated, number};
use crate::options::Kind;
use crate::position::{Section, Token, first_token, last_span};
use crate::table::Slot;
use probe_model::{MutantKind, Outcome};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop, ExprIf, ExprLoop, ExprTry, Lit, Token};

/// Probes put each `else if` in a block of its own, and some hundreds overflow the compiler's stack.
const MAX_ELSE_IFS: usize = 200;

impl Rewriter<'_> {
    /// The section from `keyword` through `subject`, if this branch gets probes.
    pub(super) fn branch_point(&self, keyword: &Token, subject: &Expr) -> Option<Section> {
        self.probes_branch(keyword).then(|| Section::between(keyword.span, last_span(subject)))
    }

    fn probes_branch(&self, token: &Token) -> bool {
        self.options.inserts(Kind::Branches) && token.is_written()
    }

    pub(super) fn outcome(
        &mut self,
        outcome: Outcome,
        point: &Option<Section>,
        arrival: &mut Arrival,
        place: Span,
    ) {
        if let Some(section) = point {
            let slot = self.slot_for(arrival, place);
            self.table.outcome(outcome, slot, section);
        }
    }

    /// `if C { A }` becomes `if C { hit; A } else { hit; }`. If control can get past it only
    /// through that new `else`, this returns the slot that counts it.
    pub(super) fn if_expr(&mut self, expr: &mut Expr) -> Option<Slot> {
        let Expr::If(inner) = expr else { return None };
        let is_guard = inner.else_branch.is_none()
            && !has_let(&inner.cond)
            && inner.then_branch.stmts.last_mut().is_some_and(always_jumps);
        let keyword = Token::new(inner.if_token.span, "if");
        let point = self.branch_point(&keyword, &inner.cond);
        let forced = self.plan_forcing(MutantKind::Condition, &keyword, false, &inner.cond);
        let (mut decision, added) = self.condition(&mut inner.cond);
        self.force(forced, &mut inner.cond);
        self.outcome(Outcome::Then, &point, &mut decision.when_true, keyword.span);
        self.outcome(Outcome::Else, &point, &mut decision.when_false, keyword.span);
        let passed = decision.when_false.slot.filter(|_| is_guard);
        self.block(&mut inner.then_branch, decision.when_true);
        self.else_branch(inner, decision.when_false);
        into_match(expr, added);
        if let Some(declaration) = decision.declaration {
            declare_around(expr, declaration, keyword.span);
        }
        passed
    }

    /// New braces here take the user's span. They end the `if`, whose span decides by which
    /// edition's rule the temporaries of an `if let` are dropped.
    fn else_branch(&mut self, inner: &mut ExprIf, arrival: Arrival) {
        match &mut inner.else_branch {
            Some((_, otherwise)) if matches!(**otherwise, Expr::Block(_)) => {
                self.expr_as_block(otherwise, arrival, |_| TokenStream::new());
            }
            Some(_) if self.else_if_depth == MAX_ELSE_IFS => {
                self.obstacle.get_or_insert(Obstacle::LongChain);
            }
            Some((keyword, otherwise)) => {
                self.else_if_depth += 1;
                self.visit_expr_mut(otherwise);
                self.else_if_depth -= 1;
                if !arrival.code.is_empty() || !matches!(**otherwise, Expr::If(_)) {
                    let tail = Some(emit::take(otherwise));
                    **otherwise = emit::block_expr(emit::block(arrival.code, tail, keyword.span));
                }
            }
            None if arrival.code.is_empty() => {}
            None => {
                let braces = inner.then_branch.brace_token.span.join();
                let otherwise = emit::block_expr(emit::block(arrival.code, None, braces));
                inner.else_branch = Some((Token![else](braces), Box::new(otherwise)));
            }
        }
    }

    /// `while C { A }` becomes `loop { if C { hit; A } else { hit; break } }`, as in the compiler.
    pub(super) fn while_loop(&mut self, expr: &mut Expr) {
        let Expr::While(inner) = expr else { return };
        let keyword = Token::new(inner.while_token.span, "while");
        let place = keyword.span;
        let point = self.branch_point(&keyword, &inner.cond);
        // It never exits, and it must keep its `while_true` warning.
        let is_endless = matches!(&*inner.cond, Expr::Lit(literal) if matches!(&literal.lit, Lit::Bool(flag) if flag.value));
        let forced = self.plan_forcing(MutantKind::Condition, &keyword, true, &inner.cond);
        let (mut decision, added) = self.condition(&mut inner.cond);
        self.force(forced, &mut inner.cond);
        self.outcome(Outcome::Repeat, &point, &mut decision.when_true, place);
        self.outcome(Outcome::Exit, &point, &mut decision.when_false, place);
        self.block(&mut inner.body, decision.when_true);

        let mut exit = decision.when_false.code;
        if is_endless || exit.is_empty() && decision.declaration.is_none() {
            return;
        }
        let Expr::While(inner) = emit::take(expr) else { return };
        let braces = inner.body.brace_token.span.join();
        exit.extend(quote_spanned!(generated(place)=> break));
        let exit = emit::block_expr(emit::block(exit, None, braces));
        let mut test = Expr::If(ExprIf {
            attrs: Vec::new(),
            if_token: Token![if](place),
            cond: inner.cond,
            then_branch: inner.body,
            else_branch: Some((Token![else](place), Box::new(exit))),
        });
        into_match(&mut test, added);
        *expr = Expr::Loop(ExprLoop {
            attrs: inner.attrs,
            label: inner.label,
            loop_token: Token![loop](place),
            body: emit::block(decision.declaration.unwrap_or_default(), Some(test), braces),
        });
    }

    /// Only the iterator can tell running out from a `break`, which a macro may hide.
    pub(super) fn for_loop(&mut self, inner: &mut ExprForLoop) {
        let keyword = Token::new(inner.for_token.span, "for");
        let point = self.branch_point(&keyword, &inner.expr);
        let start = first_token(&inner.expr).span;
        self.note_alternatives(&mut inner.pat);
        self.visit_expr_mut(&mut inner.expr);
        let mut next = Arrival::default();
        self.outcome(Outcome::Next, &point, &mut next, keyword.span);
        if let Some(section) = &point {
            let slot = self.table.new_slots(1);
            self.table.outcome(Outcome::Exhausted, slot, section);
            let (method, counters) = match self.context {
                Context::Sync { .. } => {
                    let method = if self.counts_by_call() { "iterate_by_call" } else { "iterate" };
                    (method, self.run_time_frame(start))
                }
                Context::Async { .. } => {
                    let call = quote_spanned!(generated(start)=> on_any_thread());
                    ("iterate", self.unit.trusted(call, start))
                }
            };
            let slot = number(slot);
            let arguments = quote_spanned!(generated(start)=> #counters, #slot);
            // A `#[track_caller]` `into_iter` is told that the keyword called it.
            self.unit.adapt(&mut inner.expr, start, Ident::new(method, keyword.span), arguments);
        }
        self.block(&mut inner.body, next);
    }

    /// The `?` stays, so conversions, inference and temporaries are the compiler's own.
    pub(super) fn question_mark(&mut self, inner: &mut ExprTry) {
        let token = Token::new(inner.question_token.span, "?");
        let start = first_token(&inner.expr).span;
        self.visit_expr_mut(&mut inner.expr);
        if self.probes_branch(&token) {
            let section = Section::between(token.span, token.span);
            let slot = self.table.new_slots(2);
            self.table.outcome(Outcome::Unwrapped, slot, &section);
            self.table.outcome(Outcome::Propagated, slot + 1, &section);
            let (frame, slot) = (self.run_time_frame(token.span), number(slot));
            let arguments = quote_spanned!(generated(token.span)=> #frame, #slot);
            let method = if self.counts_by_call() { "question_by_call" } else { "question" };
            self.unit.adapt(&mut inner.expr, start, Ident::new(method, start), arguments);
        }
    }
}

/// The temporaries of a `let` in a condition may be dropped after the `else`.
pub(super) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) => has_let(&chain.left) || has_let(&chain.right),
        Expr::Group(fragment) => has_let(&fragment.expr),
        _ => false,
    }
}

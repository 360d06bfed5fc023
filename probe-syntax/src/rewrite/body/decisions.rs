//! The outcomes of the operands of `&&` and `||`.
//!
//! The chain must keep its shape, because the compiler tracks initialisation and `let` bindings
//! along each of its edges. So an operand's outcome is counted where it leads: at the start of the
//! next operand, or in a branch. Where several operands lead to one place, a local tells which
//! ran last:
//!
//! ```text
//! if a && b { T } else { F }
//!
//! let mut last = A;
//! if a && { hit(A); last = B; b } { hit(B); T } else { hit(last + 1); F }
//! ```
//!
//! An operand has two slots. The first is for the outcome that counts toward making the whole
//! decision true, so all the edges that meet at one place have the same offset.

use super::paths::{Edge, Paths};
use super::{Arrival, Rewriter};
use crate::emit::{self, generated, number};
use crate::options::Kind;
use crate::position::{Section, Template, Token, first_token};
use crate::table::Slot;
use crate::tokens::is_word;
use probe_model::{EvaluationPath, Outcome, UnmeasuredReason};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, ExprBinary, UnOp};

#[derive(Default)]
pub(super) struct Decision {
    /// The slot of the first operand, if the operands have probes.
    pub first_operand: Option<Slot>,
    /// Declares the locals, and must stand before the decision.
    pub declaration: Option<TokenStream>,
    pub when_true: Arrival,
    pub when_false: Arrival,
}

/// The outcomes that lead to one place, and their offset in their operands' slots.
struct Edges {
    list: Vec<Edge>,
    offset: usize,
}

impl Rewriter<'_> {
    /// Probes the condition of an `if`, a `while` or a guard.
    pub(super) fn decision(&mut self, condition: &mut Expr) -> Decision {
        let Some(place) = self.probed_operator(condition) else {
            self.visit_expr_mut(condition);
            return Decision::default();
        };
        if let Some(rule) = self.options.template.as_ref().filter(|rule| rule.has(place)) {
            self.pin_arguments(condition, rule);
        }
        let first_operand = self.table.new_slots(0);
        let (section, mut paths) = (Section::of_expr(condition), Paths::new(condition));
        let [when_true, when_false] = self.operands(condition, false, None, &mut paths);
        let is_in_rule = |it: &Section| self.options.template.iter().any(|rule| rule.holds(it));
        if paths.operands.iter().any(|operand| is_in_rule(operand) != is_in_rule(&section)) {
            // Its operands lie apart, and differ from one expansion to the next.
            self.table.note_unmeasured(UnmeasuredReason::InMacro, &section);
            paths.is_measured = false;
        } else if paths.is_measured {
            self.table.decision(&section, &paths.operands);
        } else {
            self.table.note_unmeasured(UnmeasuredReason::LargeDecision, &section);
        }
        let first = number(first_operand);
        let mut declaration = quote_spanned!(generated(place)=> let mut __probe_last = #first;);
        if paths.has_counters {
            declaration.extend(quote_spanned!(generated(place)=> let mut __probe_path = 0;));
        }
        Decision {
            first_operand: Some(first_operand),
            declaration: Some(declaration),
            when_true: self.conclude(&when_true, true, &paths, place),
            when_false: self.conclude(&when_false, false, &paths, place),
        }
    }

    /// Makes each `$argument` in a rule's chain one operand that lies in the rule, whatever the call
    /// gives for it, so that all expansions have the same decision.
    fn pin_arguments(&mut self, expr: &mut Expr, rule: &Template) {
        let is_own_chain = chain_in(expr).map(|chain| rule.has(chain.op.span()));
        match expr {
            Expr::Binary(chain) if is_own_chain == Some(true) => {
                self.pin_arguments(&mut chain.left, rule);
                self.pin_arguments(&mut chain.right, rule);
            }
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
                if is_own_chain == Some(true) =>
            {
                self.pin_arguments(expr, rule);
            }
            _ if is_own_chain.is_none() && rule.holds(&Section::of_expr(expr)) => {}
            _ => {
                let first = expr.to_token_stream().into_iter().next().map(|token| token.span());
                let Some(span) = first.filter(|&span| rule.has(span)) else { return };
                self.visit_expr_mut(expr);
                emit::shield(expr, span);
                *expr = Expr::Verbatim(quote_spanned!(generated(span)=> (#expr)));
            }
        }
    }

    /// The arrival at the decision's `result`, which also counts the path that was taken.
    fn conclude(&mut self, edges: &Edges, result: bool, paths: &Paths, place: Span) -> Arrival {
        let mut arrival = self.arrive(edges, paths, place);
        let first = self.table.new_slots(0);
        for edge in &edges.list {
            for path in &edge.paths {
                let slot = if paths.has_counters {
                    self.table.new_slots(1)
                } else {
                    edge.operand + edges.offset
                };
                if paths.is_measured {
                    self.table.path(slot, EvaluationPath::new(path.iter().copied(), result));
                }
            }
        }
        if paths.has_counters {
            let (frame, first) = (self.frame(place), number(first));
            let slot = quote_spanned!(generated(place)=> __probe_path + #first);
            let hit = emit::call_at(generated(place), self.computed_hit(), None, slot);
            arrival.code.extend(quote_spanned!(generated(place)=> #frame.#hit;));
        }
        arrival
    }

    /// A chain whose value is used. It still ends in an operator, for the sake of
    /// `unused_must_use`.
    pub(super) fn decision_as_value(&mut self, chain: &mut Expr) {
        let Some(place) = self.probed_operator(chain) else {
            return syn::visit_mut::visit_expr_mut(self, chain);
        };
        let Decision { declaration, when_true, when_false, .. } = self.decision(chain);
        let (when_true, when_false) = (when_true.code, when_false.code);
        let ended = quote_spanned! {generated(place)=>
            (#chain) && { #when_true true } || { #when_false false }
        };
        *chain = Expr::Verbatim(ended);
        emit::prefix(chain, declaration.unwrap_or_default(), place);
    }

    /// An operand whose neighbours have no probes.
    pub(super) fn lone_operand(&mut self, operand: &mut Expr) {
        let (section, first) = (Section::of_expr(operand), first_token(operand));
        let point =
            Some(section).filter(|_| self.options.inserts(Kind::Conditions) && first.is_written());
        let (mut when_true, mut when_false) = (Arrival::default(), Arrival::default());
        self.outcome(Outcome::True, &point, &mut when_true, first.span);
        self.outcome(Outcome::False, &point, &mut when_false, first.span);
        self.visit_expr_mut(operand);
        if point.is_some() {
            let (when_true, when_false) = (when_true.code, when_false.code);
            *operand = Expr::Verbatim(quote_spanned! {generated(first.span)=>
                ((#operand) && { #when_true true } || { #when_false false })
            });
        }
    }

    /// The span of the chain's outermost operator, if it is a chain that gets probes.
    fn probed_operator(&self, expr: &Expr) -> Option<Span> {
        let operator = match chain_in(expr)?.op {
            BinOp::And(token) => Token::new(token.spans[0], "&"),
            BinOp::Or(token) => Token::new(token.spans[0], "|"),
            _ => return None,
        };
        (self.options.inserts(Kind::Conditions) && operator.is_written()).then_some(operator.span)
    }

    /// Probes the operands of `expr`, and returns the edges on which it is true and false.
    fn operands(
        &mut self,
        expr: &mut Expr,
        negated: bool,
        from: Option<Edges>,
        paths: &mut Paths,
    ) -> [Edges; 2] {
        if chain_in(expr).is_none() {
            return self.operand(expr, negated, from, paths);
        }
        match expr {
            Expr::Binary(chain) => {
                let [left_true, left_false] = self.operands(&mut chain.left, negated, from, paths);
                let is_and = matches!(chain.op, BinOp::And(_));
                let (onward, short) =
                    if is_and { (left_true, left_false) } else { (left_false, left_true) };
                let mut edges = self.operands(&mut chain.right, negated, Some(onward), paths);
                edges[usize::from(is_and)].list.extend(short.list);
                edges
            }
            Expr::Unary(not) => {
                let [when_true, when_false] = self.operands(&mut not.expr, !negated, from, paths);
                [when_false, when_true]
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.operands(expr, negated, from, paths)
            }
            _ => self.operand(expr, negated, from, paths),
        }
    }

    fn operand(
        &mut self,
        operand: &mut Expr,
        negated: bool,
        from: Option<Edges>,
        paths: &mut Paths,
    ) -> [Edges; 2] {
        let (section, place) = (Section::of_expr(operand), first_token(operand).span);
        let slot = self.table.new_slots(2);
        let [when_true, when_false] = [negated, !negated].map(usize::from);
        self.table.outcome(Outcome::True, slot + when_true, &section);
        self.table.outcome(Outcome::False, slot + when_false, &section);
        let [if_true, if_false] =
            paths.through(section, from.as_ref().map(|edges| &edges.list[..]));
        self.visit_expr_mut(operand);
        if let Some(edges) = from {
            let (arrival, slot) = (self.arrive(&edges, paths, place).code, number(slot));
            let code = quote_spanned!(generated(place)=> #arrival __probe_last = #slot;);
            run_before(operand, code, place);
        }
        [(when_true, if_true), (when_false, if_false)]
            .map(|(offset, paths)| Edges { list: vec![Edge { operand: slot, paths }], offset })
    }

    fn arrive(&mut self, edges: &Edges, paths: &Paths, place: Span) -> Arrival {
        if let [edge] = &edges.list[..] {
            let slot = edge.operand + edges.offset;
            return Arrival { code: self.hit(slot, place), slot: Some(slot) };
        }
        let (frame, offset) = (self.frame(place), number(edges.offset));
        let join = paths.join(&edges.list, place);
        let slot = quote_spanned!(generated(place)=> __probe_last + #offset);
        let hit = emit::call_at(place, self.computed_hit(), None, slot);
        let code = quote_spanned!(generated(place)=> #frame.#hit; #join);
        Arrival { code, slot: None }
    }

    /// The method that hits a slot whose number is known only at run time.
    fn computed_hit(&self) -> &'static str {
        if self.counts_by_call() { "count_by_call" } else { "hit_slot" }
    }
}

pub(super) fn is_lazy(binary: &ExprBinary) -> bool {
    matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
}

/// The chain that `expr` is, inside any parentheses and `!`. Another `!x` need not be a `bool`.
pub(super) fn chain_in(expr: &Expr) -> Option<&ExprBinary> {
    match expr {
        Expr::Binary(binary) if is_lazy(binary) => Some(binary),
        Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => chain_in(expr),
        _ => None,
    }
}

/// Runs `code` just before the first operand of `condition`.
pub(super) fn run_before(condition: &mut Expr, code: TokenStream, place: Span) {
    let is_chain = chain_in(condition).is_some();
    let has_let = match condition {
        Expr::Verbatim(marked) => marked.clone().into_iter().any(|token| is_word(&token, &["let"])),
        _ => matches!(condition, Expr::Let(_)),
    };
    match condition {
        Expr::Binary(ExprBinary { left: first, .. })
        | Expr::Unary(syn::ExprUnary { expr: first, .. })
        | Expr::Paren(syn::ExprParen { expr: first, .. })
        | Expr::Group(syn::ExprGroup { expr: first, .. })
            if is_chain =>
        {
            run_before(first, code, place);
        }
        // A `let` cannot go in a block, and only ever stands in a chain of `&&`.
        _ if has_let => {
            *condition =
                Expr::Verbatim(quote_spanned!(generated(place)=> { #code true } && #condition));
        }
        _ => {
            emit::shield(condition, place);
            emit::prefix(condition, code, place);
        }
    }
}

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

use super::{Arrival, Rewriter};
use crate::emit::{self, generated, number};
use crate::options::Kind;
use crate::position::{Section, Token, first_token};
use crate::table::Slot;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, ExprBinary, UnOp};

#[derive(Default)]
pub(super) struct Decision {
    /// The slot of the first operand, if the operands have probes.
    pub first_operand: Option<Slot>,
    /// Declares the local, and must stand before the decision.
    pub declaration: Option<TokenStream>,
    pub when_true: Arrival,
    pub when_false: Arrival,
}

/// The operands that can be the last to run before some place, and their outcome's offset.
struct Edges {
    operands: Vec<Slot>,
    offset: usize,
}

impl Rewriter<'_> {
    /// Probes the condition of an `if`, a `while` or a guard.
    pub(super) fn decision(&mut self, condition: &mut Expr) -> Decision {
        let Some(place) = self.probed_operator(condition) else {
            self.visit_expr_mut(condition);
            return Decision::default();
        };
        let first_operand = self.table.new_slots(0);
        let [when_true, when_false] = self.operands(condition, false, None);
        let first = number(first_operand);
        Decision {
            first_operand: Some(first_operand),
            declaration: Some(quote_spanned!(generated(place)=> let mut __probe_last = #first;)),
            when_true: self.arrive(&when_true, place),
            when_false: self.arrive(&when_false, place),
        }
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
    fn operands(&mut self, expr: &mut Expr, negated: bool, from: Option<Edges>) -> [Edges; 2] {
        if chain_in(expr).is_none() {
            return self.operand(expr, negated, from);
        }
        match expr {
            Expr::Binary(chain) => {
                let [left_true, left_false] = self.operands(&mut chain.left, negated, from);
                let is_and = matches!(chain.op, BinOp::And(_));
                let (onward, short) =
                    if is_and { (left_true, left_false) } else { (left_false, left_true) };
                let mut edges = self.operands(&mut chain.right, negated, Some(onward));
                edges[usize::from(is_and)].operands.extend(short.operands);
                edges
            }
            Expr::Unary(not) => {
                let [when_true, when_false] = self.operands(&mut not.expr, !negated, from);
                [when_false, when_true]
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.operands(expr, negated, from)
            }
            _ => self.operand(expr, negated, from),
        }
    }

    fn operand(&mut self, operand: &mut Expr, negated: bool, from: Option<Edges>) -> [Edges; 2] {
        let (section, place) = (Section::of_expr(operand), first_token(operand).span);
        let slot = self.table.new_slots(2);
        let [when_true, when_false] = [negated, !negated].map(usize::from);
        self.table.site("True", slot + when_true, &section);
        self.table.site("False", slot + when_false, &section);
        self.visit_expr_mut(operand);
        if let Some(edges) = from {
            let (arrival, slot) = (self.arrive(&edges, place).code, number(slot));
            let code = quote_spanned!(generated(place)=> #arrival __probe_last = #slot;);
            run_before(operand, code, place);
        }
        [when_true, when_false].map(|offset| Edges { operands: vec![slot], offset })
    }

    fn arrive(&mut self, edges: &Edges, place: Span) -> Arrival {
        if let [operand] = edges.operands[..] {
            let slot = operand + edges.offset;
            return Arrival { code: self.hit(slot, place), slot: Some(slot) };
        }
        let (frame, offset) = (self.frame(place), number(edges.offset));
        let code = quote_spanned!(generated(place)=> #frame.hit_slot(__probe_last + #offset););
        Arrival { code, slot: None }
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
        Expr::Let(_) => {
            *condition =
                Expr::Verbatim(quote_spanned!(generated(place)=> { #code true } && #condition));
        }
        _ => {
            emit::shield(condition, place);
            emit::prefix(condition, code, place);
        }
    }
}

//! The outcomes of a `match` and of its guards.

use super::{Arrival, Rewriter, decisions, declare_around};
use crate::attributes;
use crate::emit::{self, generated, number};
use crate::position::{Section, Token};
use probe_model::Outcome;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Arm, Expr, Pat, PatGuard, parse_quote_spanned};

impl Rewriter<'_> {
    pub(super) fn match_expr(&mut self, expr: &mut Expr) {
        let Expr::Match(inner) = expr else { return };
        let keyword = Token::new(inner.match_token.span, "match");
        let point = self.branch_point(&keyword, &inner.expr);
        self.visit_expr_mut(&mut inner.expr);

        let written = std::mem::take(&mut inner.arms);
        let written_count = written.len();
        for (index, mut arm) in written.into_iter().enumerate() {
            let attributes = arm.attrs.clone();
            let on_failure = self.under_cfg(&attributes, |this| this.arm(&mut arm, index, &point));
            let place = arm.fat_arrow_token.spans[0];
            inner.arms.push(arm);
            inner.arms.extend(on_failure.map(|code| {
                let predicates = attributes::cfg_predicates(&attributes);
                parse_quote_spanned! {generated(place)=>
                    #(#[cfg(#predicates)])* _ if { #code false } => loop {},
                }
            }));
        }
        if inner.arms.len() > written_count {
            let declaration = quote_spanned!(generated(keyword.span)=> let (mut __probe_last, mut __probe_path) = (!0usize, 0usize););
            declare_around(expr, declaration, keyword.span);
        }
    }

    /// Returns code that must run if the arm is passed over.
    fn arm(&mut self, arm: &mut Arm, index: usize, point: &Option<Section>) -> Option<TokenStream> {
        let place = arm.fat_arrow_token.spans[0];
        let (pattern, (mut chosen, on_failure)) = match &mut arm.pat {
            Pat::Guard(guarded) => (Section::of_tokens(&guarded.pat), self.guard(guarded)),
            pattern => (Section::of_tokens(pattern), Default::default()),
        };
        if let Some(section) = point {
            let slot = self.slot_for(&mut chosen, place);
            self.table.arm(slot, section, index, &pattern);
        }
        let only_discards = only_discards(&arm.body);
        self.expr_as_block(&mut arm.body, chosen, |_| TokenStream::new());
        if only_discards
            && let Expr::Block(wrapped) = &mut *arm.body
            && let Some(call) = wrapped.block.stmts.last_mut()
        {
            *call = emit::statements(quote_spanned!(generated(place)=> match () { () => #call }));
        }
        on_failure
    }

    /// Returns the arrival at the arm's body, and code that must run if the arm is passed over.
    fn guard(&mut self, guarded: &mut PatGuard) -> (Arrival, Option<TokenStream>) {
        let keyword = Token::new(guarded.if_token.span, "if");
        let (place, guard) = (keyword.span, &mut *guarded.guard);
        let point = self.branch_point(&keyword, guard);
        let is_simple = can_take_an_operand(guard);
        let mut decision = self.decision(guard);
        self.outcome(Outcome::GuardPassed, &point, &mut decision.when_true, place);
        self.outcome(Outcome::GuardFailed, &point, &mut decision.when_false, place);

        let failed = decision.when_false.code;
        if failed.is_empty() {
            return (decision.when_true, None);
        }
        if is_simple {
            *guard =
                Expr::Verbatim(quote_spanned!(generated(place)=> (#guard) || { #failed false }));
            return (decision.when_true, None);
        }
        (
            decision.when_true,
            Some(count_failure_later(guard, decision.first_operand, &failed, place)),
        )
    }
}

/// The lints on `drop` spare a call that is a whole arm, so it must remain one.
fn only_discards(body: &Expr) -> bool {
    let Expr::Call(call) = body else { return false };
    let Expr::Path(function) = &*call.func else { return false };
    function.path.segments.last().is_some_and(|name| name.ident == "drop")
}

/// Whether `guard || more` compiles as `guard` does. After a chain or a `let` it loses bindings and
/// initialisations, and after a guard that diverges it is unreachable.
fn can_take_an_operand(guard: &Expr) -> bool {
    use Expr::{Break, Continue, Let, Macro, Return};
    let may_diverge = match guard {
        Macro(call) => !call.mac.path.is_ident("matches"),
        other => matches!(other, Break(_) | Continue(_) | Return(_)),
    };
    !may_diverge && !matches!(guard, Let(_)) && decisions::chain_in(guard).is_none()
}

/// Notes that the guard has begun. If that note is still there when the guard begins again, for
/// the next alternative of an or-pattern, or in the arm that is added after it, the guard failed.
fn count_failure_later(
    guard: &mut Expr,
    first_operand: Option<usize>,
    failed: &TokenStream,
    place: Span,
) -> TokenStream {
    let check = quote_spanned! {generated(place)=>
        if __probe_last != !0 { #failed __probe_last = !0; }
    };
    let first = number(first_operand.unwrap_or(0));
    let begin = quote_spanned!(generated(place)=> #check __probe_last = #first; __probe_path = 0;);
    decisions::run_before(guard, begin, place);
    check
}

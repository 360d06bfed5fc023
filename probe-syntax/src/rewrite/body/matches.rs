//! The outcomes of a `match` and of its guards.

use super::{Arrival, Rewriter, decisions, declare_around, mutants};
use crate::attributes;
use crate::emit::{self, generated, number};
use crate::position::{Section, Token};
use probe_model::{MutantKind, Outcome};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Arm, Expr, Pat, Token, parse_quote_spanned};

/// What the probes of one arm add to its `match`.
#[derive(Default)]
pub(super) struct Added {
    pub before: Vec<Arm>,
    pub after: Option<Arm>,
    /// The locals, which must stand before the `match`.
    pub declarations: TokenStream,
}

impl Rewriter<'_> {
    pub(super) fn match_expr(&mut self, expr: &mut Expr) {
        let Expr::Match(inner) = expr else { return };
        let keyword = Token::new(inner.match_token.span, "match");
        let point = self.branch_point(&keyword, &inner.expr);
        self.visit_expr_mut(&mut inner.expr);

        let mut declarations = TokenStream::new();
        let catch_all =
            inner.arms.iter().position(mutants::is_catch_all).filter(|_| keyword.is_written());
        for (index, mut arm) in std::mem::take(&mut inner.arms).into_iter().enumerate() {
            let attributes = arm.attrs.clone();
            let added = self.under_cfg(&attributes, |this| {
                let omitted = catch_all.filter(|&at| index < at).and_then(|_| this.plan_arm(&arm));
                let added = this.arm(&mut arm, index, &point);
                omitted.inspect(|site| this.omit_arm(site, &mut arm.pat));
                added
            });
            let predicates = attributes::cfg_predicates(&attributes);
            let under_cfg = |arm: Arm| {
                let span = arm.fat_arrow_token.spans[0];
                let attrs = predicates.iter().map(|it| parse_quote_spanned!(span=> #[cfg(#it)]));
                Arm { attrs: attrs.collect(), ..arm }
            };
            inner.arms.extend(added.before.into_iter().map(under_cfg));
            inner.arms.push(arm);
            inner.arms.extend(added.after.map(under_cfg));
            declarations.extend(added.declarations);
        }
        if !declarations.is_empty() {
            declare_around(expr, declarations, keyword.span);
        }
    }

    fn arm(&mut self, arm: &mut Arm, index: usize, point: &Option<Section>) -> Added {
        let (place, mut added) = (arm.fat_arrow_token.spans[0], Added::default());
        let pattern = match &arm.pat {
            Pat::Guard(guarded) => Section::of_tokens(&guarded.pat),
            pattern => Section::of_tokens(pattern),
        };
        let mut chosen = self.arm_pattern(&mut arm.pat, &mut added);
        if let Some(section) = point {
            let slot = self.slot_for(&mut chosen, place);
            self.table.arm(slot, section, index, &pattern);
        }
        self.arm_body(&mut arm.body, chosen, place);
        added
    }

    /// Probes an arm's alternatives and its guard, and returns the arrival at its body.
    pub(super) fn arm_pattern(&mut self, pattern: &mut Pat, added: &mut Added) -> Arrival {
        let Pat::Guard(guarded) = pattern else {
            self.alternatives(pattern, added);
            return Arrival::default();
        };
        let keyword = Token::new(guarded.if_token.span, "if");
        let place = keyword.span;
        let point = self.branch_point(&keyword, &guarded.guard);
        let is_simple = can_take_an_operand(&guarded.guard);
        let forced = self.plan_forcing(MutantKind::Guard, &keyword, false, &guarded.guard);
        let mut decision = self.decision(&mut guarded.guard);
        self.force(forced, &mut guarded.guard);
        self.outcome(Outcome::GuardPassed, &point, &mut decision.when_true, place);
        self.outcome(Outcome::GuardFailed, &point, &mut decision.when_false, place);
        self.guarded_alternatives(guarded, added);

        let (guard, failed) = (&mut *guarded.guard, decision.when_false.code);
        if failed.is_empty() {
            return decision.when_true;
        }
        if is_simple {
            *guard =
                Expr::Verbatim(quote_spanned!(generated(place)=> (#guard) || { #failed false }));
        } else {
            let check = count_failure_later(guard, decision.first_operand, &failed, place);
            added.after = Some(never_taken(quote_spanned!(generated(place)=> _), check, place));
            added.declarations.extend(quote_spanned! {generated(place)=>
                let (mut __probe_last, mut __probe_path) = (!0usize, 0usize);
            });
        }
        decision.when_true
    }

    pub(super) fn arm_body(&mut self, body: &mut Expr, chosen: Arrival, place: Span) {
        let only_discards = only_discards(body);
        self.expr_as_block(body, chosen, |_| TokenStream::new());
        if only_discards
            && let Expr::Block(wrapped) = body
            && let Some(call) = wrapped.block.stmts.last_mut()
        {
            *call = emit::statements(quote_spanned!(generated(place)=> match () { () => #call }));
        }
    }
}

/// An arm that runs `code` if `pattern` matches, and then lets the next arm be tried.
pub(super) fn never_taken(pattern: TokenStream, code: TokenStream, place: Span) -> Arm {
    let span = generated(place);
    Arm {
        attrs: Vec::new(),
        pat: Pat::Verbatim(quote_spanned!(span=> #pattern if { #code false })),
        fat_arrow_token: Token![=>](span),
        body: Box::new(Expr::Verbatim(quote_spanned!(span=> loop {}))),
        comma: Some(Token![,](span)),
    }
}

/// The lints on `drop` spare a call that is a whole arm, so it must remain one.
fn only_discards(body: &Expr) -> bool {
    matches!(body, Expr::Call(call) if is_drop(call))
}

pub(super) fn is_drop(call: &syn::ExprCall) -> bool {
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

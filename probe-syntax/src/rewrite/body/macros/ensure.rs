//! `ensure!`, which is a branch.

use super::assertions::Checked;
use super::{Call, Rewriter, lists, unread};
use crate::emit::{self, generated, number};
use crate::position::{Section, path_start};
use crate::rewrite::body::decisions::chain_in;
use crate::rewrite::body::{declare_around, suspensions};
use probe_model::{Outcome, UnmeasuredReason};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr};

impl Rewriter<'_> {
    pub(super) fn ensure(&mut self, call: &mut Call) -> Option<TokenStream> {
        let Checked { mut operands, message } = call.parse(|input| Checked::parse(input, 1))?;
        let condition = operands.pop()?;
        let name = path_start(&None, &call.written.path);
        let point = self.branch_point(&name, &condition);
        if !message.is_empty() {
            let message = call.parse_tokens(message, lists::plain)?;
            call.is_visited = true;
            let condition = self.ensured(condition, &point, name.span);
            let message = self.parts(message);
            return Some(quote!(#condition, #message));
        }

        let has_probes = self.would_probe(|trial| trial.visit_expr_mut(&mut condition.clone()));
        let may_leave =
            unread::may_leave(call.written.tokens.clone(), &suspensions::is_straight_macro);
        if (has_probes || may_leave) && !is_comparison(&condition) {
            call.is_visited = true;
            let before = self.insertions();
            let condition = self.ensured(condition, &point, name.span);
            if self.insertions() != before {
                self.table.import_stand_in();
            }
            let (stand_in, written) =
                (self.unit.stand_in(generated(name.span)), &call.written.tokens);
            return Some(quote!(#condition, #stand_in!(failed_condition #written)));
        }
        if may_leave {
            return None;
        } else if has_probes {
            self.note_in_call(call, UnmeasuredReason::InMacro, &Section::of_expr(&condition));
        }
        Some(point.map(|point| self.ensured_from_outside(call, &point)).unwrap_or_default())
    }

    /// A condition of the same value that counts the outcomes.
    fn ensured(&mut self, mut condition: Expr, point: &Option<Section>, place: Span) -> Expr {
        let is_chain = chain_in(&condition).is_some();
        let mut decision = self.decision(&mut condition);
        self.outcome(Outcome::Ensured, point, &mut decision.when_true, place);
        self.outcome(Outcome::Bailed, point, &mut decision.when_false, place);
        let (held, failed) = (decision.when_true.code, decision.when_false.code);
        // The macro takes a `&bool` too.
        let negations = (!is_chain).then(|| quote_spanned!(generated(place)=> !!));
        let mut test = Expr::Verbatim(quote_spanned! {generated(place)=>
            if #negations (#condition) { #held true } else { #failed false }
        });
        declare_around(&mut test, decision.declaration.unwrap_or_default(), place);
        emit::parenthesised(test, generated(place))
    }

    /// Leaves the call whole, so that it makes its own message, and sees whether it returns.
    fn ensured_from_outside(&mut self, call: &mut Call, point: &Section) -> TokenStream {
        let (written, slot) = (call.written, self.table.new_slots(2));
        self.table.outcome(Outcome::Ensured, slot, point);
        self.table.outcome(Outcome::Bailed, slot + 1, point);
        self.use_stand_in(call);
        let place = written.bang_token.span;
        let (frame, slot) = (self.run_time_frame(place), number(slot));
        quote_spanned!(generated(place)=> ensure #frame.check(#slot), #written)
    }
}

/// The message for a comparison shows the values of its two sides.
fn is_comparison(condition: &Expr) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(condition, Expr::Binary(it) if matches!(it.op, Eq(_) | Ge(_) | Gt(_) | Le(_) | Lt(_) | Ne(_)))
}

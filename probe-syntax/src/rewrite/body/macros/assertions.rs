//! `assert!` and its kin, and `matches!`.
//!
//! An assertion is not meant to fail. So its message gets no probes, and nor does an operand of
//! which one outcome would make it fail.

use super::{Call, Rewriter, assertion_text};
use crate::emit::{self, generated};
use crate::known_macros::Grammar;
use crate::position::{first_token, path_start};
use crate::rewrite::body::decisions::{chain_in, is_lazy};
use crate::rewrite::body::{declare_around, matches};
use probe_model::UnmeasuredReason;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, Pat, PatGuard, Result, Token, UnOp};

/// The first arguments of a call, and the message after them.
pub struct Checked {
    pub operands: Vec<Expr>,
    pub message: TokenStream,
}

impl Checked {
    pub fn parse(input: ParseStream, count: usize) -> Result<Self> {
        let mut operands = Vec::new();
        while operands.len() < count {
            operands.push(input.parse()?);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self { operands, message: input.parse()? })
    }
}

impl Rewriter<'_> {
    pub(super) fn assertion(
        &mut self,
        call: &mut Call,
        operands: usize,
        is_debug: bool,
    ) -> Option<TokenStream> {
        let checked = call.parse(|input| Checked::parse(input, operands))?;
        let outer = self.table.enter_cfg(is_debug.then(|| quote!(debug_assertions)).as_slice());
        let arguments = self.checked_operands(call, checked);
        self.table.leave_cfg(outer);
        Some(arguments)
    }

    fn checked_operands(&mut self, call: &mut Call, checked: Checked) -> TokenStream {
        let Checked { mut operands, mut message } = checked;
        if let [condition] = &mut operands[..] {
            if message.is_empty() {
                let Some(text) = default_message(call) else {
                    if self.would_probe(|trial| trial.asserted(condition, true)) {
                        self.note_in_call(call, UnmeasuredReason::InMacro, &call.section());
                    }
                    return call.written.tokens.clone();
                };
                // In every edition this panics with a `&str`, as an `assert!` without a message does.
                message = quote!("{0}", #text);
            }
            self.asserted(condition, true);
        } else {
            operands.iter_mut().for_each(|operand| self.visit_expr_mut(operand));
        }
        call.is_visited = true;
        quote!(#(#operands,)* #message)
    }

    /// Visits an expression that must come out as `expected` for the assertion to hold.
    fn asserted(&mut self, expr: &mut Expr, expected: bool) {
        match expr {
            Expr::Binary(chain) if is_lazy(chain) => {
                if matches!(chain.op, BinOp::And(_)) == expected {
                    self.asserted(&mut chain.left, expected);
                } else if chain_in(&chain.left).is_some() {
                    self.decision_as_value(&mut chain.left);
                } else {
                    self.lone_operand(&mut chain.left);
                }
                self.asserted(&mut chain.right, expected);
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                self.asserted(expr, !expected);
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.asserted(expr, expected);
            }
            Expr::Macro(inner) if self.grammar_of(&inner.mac) == Some(Grammar::Matches) => {
                self.macro_call_with(&mut inner.mac, |this, call, _| {
                    this.matches_macro(call, Some(expected))
                });
            }
            _ => self.visit_expr_mut(expr),
        }
    }

    /// `matches!(E, P if G)` becomes `matches!(match E { P if G => true, _ => false }, true)`.
    /// `expected` is the value that an assertion needs it to have.
    pub(super) fn matches_macro(
        &mut self,
        call: &mut Call,
        expected: Option<bool>,
    ) -> Option<TokenStream> {
        let (mut scrutinee, mut pat) = call.parse(scrutinee_and_pattern)?;
        call.is_visited = true;
        let place = path_start(&None, &call.written.path).span;
        self.visit_expr_mut(&mut scrutinee);

        let (mut added, mut passed) = (matches::Added::default(), TokenStream::new());
        match (expected, &mut pat) {
            (None, _) => passed = self.arm_pattern(&mut pat, &mut added).code,
            (Some(expected), Pat::Guard(guarded)) => {
                self.asserted(&mut guarded.guard, expected);
                if expected {
                    self.guarded_alternatives(guarded, &mut added);
                }
            }
            (Some(true), _) => _ = self.arm_pattern(&mut pat, &mut added),
            (Some(false), _) => {}
        }
        let start = generated(first_token(&scrutinee).span);
        let scrutinee = emit::parenthesised(scrutinee, start);
        let matches::Added { before, after, declarations } = added;
        let mut test = Expr::Verbatim(quote_spanned! {generated(place)=>
            match #scrutinee { #(#before)* #pat => { #passed true } #after _ => false }
        });
        declare_around(&mut test, declarations, place);
        Some(quote_spanned!(generated(place)=> #test, true))
    }
}

fn default_message(call: &Call) -> Option<String> {
    let written =
        (|input: ParseStream| Checked::parse(input, 1)).parse2(call.written.tokens.clone());
    Some(format!("assertion failed: {}", assertion_text::of(&written.ok()?.operands[0])?))
}

fn scrutinee_and_pattern(input: ParseStream) -> Result<(Expr, Pat)> {
    let (scrutinee, _) = (input.parse()?, input.parse::<Token![,]>()?);
    let mut pat = Pat::parse_multi_with_leading_vert(input)?;
    if let Some(if_token) = input.parse()? {
        let guard = input.parse()?;
        pat = Pat::Guard(PatGuard { attrs: Vec::new(), pat: Box::new(pat), if_token, guard });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok((scrutinee, pat))
}

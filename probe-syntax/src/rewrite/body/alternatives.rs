//! Counts which alternative of an or-pattern matches.
//!
//! The user's arm stays whole. Before it goes an arm for each alternative, whose guard counts and
//! then fails, so that it moves nothing and plays no part in exhaustiveness:
//!
//! ```text
//! let mut seen = false;
//! match value {
//!     A if { if !seen { seen = true; hit(A) } false } => loop {},
//!     B if { if !seen { seen = true; hit(B) } false } => loop {},
//!     A | B => body,
//! }
//! ```
//!
//! A `let` has no arms, so its value goes through such a `match` first.

use super::matches::{Added, never_taken};
use super::or_patterns::{self, has_alternatives};
use super::{Rewriter, decisions};
use crate::emit::{self, generated};
use crate::options::Kind;
use crate::position::{Section, first_token};
use probe_model::UnmeasuredReason;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprIf, ExprLet, Pat, PatGuard, UnOp};

/// Each is an arm, and the compiler's checks take time with the square of their number.
const MAX_COMBINATIONS: usize = 256;

/// The combinations of a pattern, each with the code that counts it.
struct Counted {
    combinations: Vec<(TokenStream, TokenStream)>,
    /// A name for a local.
    local: Ident,
}

/// What a scrutinee is, as far as its syntax tells.
#[derive(PartialEq)]
enum Scrutinee {
    /// It can be moved through a local.
    Value,
    /// It can be named twice.
    Variable,
    /// It may call `Deref` or `Index`, but makes no temporary that has a destructor.
    Projection,
    Other,
}

impl Rewriter<'_> {
    /// The alternatives of an arm without a guard.
    pub(super) fn alternatives(&mut self, pattern: &mut Pat, added: &mut Added) {
        let Some(Counted { combinations, local }) = self.count(pattern, MAX_COMBINATIONS) else {
            return;
        };
        let span = local.span();
        added.declarations.extend(quote_spanned!(span=> let mut #local = false;));
        for (pattern, hits) in combinations {
            let code = quote_spanned!(span=> if !#local { #local = true; #hits });
            added.before.push(never_taken(pattern, code, span));
        }
    }

    /// A guard runs once for each combination that matches, until it passes. So the added arms only
    /// set a bit each, and each run of the guard counts and clears the lowest.
    pub(super) fn guarded_alternatives(&mut self, guarded: &mut PatGuard, added: &mut Added) {
        let Some(Counted { combinations, local }) = self.count(&mut guarded.pat, 128) else {
            return;
        };
        let (span, mut cases) = (local.span(), TokenStream::new());
        added.declarations.extend(quote_spanned!(span=> let mut #local = 0u128;));
        for (index, (pattern, hits)) in (0..).zip(combinations) {
            let index = Literal::u32_unsuffixed(index);
            let code = quote_spanned!(span=> #local |= 1 << #index;);
            added.before.push(never_taken(pattern, code, span));
            cases.extend(quote_spanned!(span=> #index => { #hits }));
        }
        let code = quote_spanned! {span=>
            match #local.trailing_zeros() { #cases _ => {} }
            #local &= #local.wrapping_sub(1);
        };
        decisions::run_before(&mut guarded.guard, code, guarded.if_token.span);
    }

    /// Visits a `let` in a chain or a guard, or a lone one that tests a value.
    pub(super) fn let_test(&mut self, expr: &mut Expr) {
        let Expr::Let(ExprLet { let_token, pat, expr: scrutinee, .. }) = expr else { return };
        let (keyword, kind) = (let_token.span, Scrutinee::of(scrutinee));
        let was_block = matches!(emit::last_operand(scrutinee), Expr::Block(_));
        self.visit_expr_mut(scrutinee);
        emit::keep_edition(scrutinee, was_block, keyword);
        match kind {
            Scrutinee::Value => _ = self.tap(pat, scrutinee, keyword),
            Scrutinee::Variable => {
                if let Some(look) = self.look(pat, &**scrutinee) {
                    decisions::run_before(expr, look, keyword);
                }
            }
            _ => self.note_alternatives(pat),
        }
    }

    /// Probes the condition of an `if` or a `while`. If it returns arms, the `if` must become a
    /// `match` with those: see [`into_match`].
    pub(super) fn condition(&mut self, condition: &mut Expr) -> (decisions::Decision, Added) {
        let (mut decision, mut added) = (decisions::Decision::default(), Added::default());
        match condition {
            Expr::Let(test) if Scrutinee::of(&test.expr) == Scrutinee::Variable => {
                decision.declaration = self.look(&mut test.pat, &*test.expr);
            }
            Expr::Let(test) if Scrutinee::of(&test.expr) == Scrutinee::Projection => {
                self.alternatives(&mut test.pat, &mut added);
                let declarations = std::mem::take(&mut added.declarations);
                decision.declaration = Some(declarations).filter(|it| !it.is_empty());
            }
            _ => decision = self.decision(condition),
        }
        (decision, added)
    }

    /// Visits the value of a `let` statement, and returns code that must run before the statement.
    pub(super) fn initialiser(&mut self, pattern: &mut Pat, value: &mut Expr) -> TokenStream {
        let (kind, place) = (Scrutinee::of(value), first_token(value).span);
        let can_move = kind == Scrutinee::Value && !may_extend_a_temporary(value);
        self.visit_expr_mut(value);
        // A type may coerce the value before it is matched.
        if matches!(pattern, Pat::Type(_)) || !can_move && kind != Scrutinee::Variable {
            self.note_alternatives(pattern);
        } else if kind == Scrutinee::Variable {
            return self.look(pattern, &*value).unwrap_or_default();
        } else if self.tap(pattern, value, generated(place)) {
            // No `}` may stand before the `else`.
            *value = emit::parenthesised(emit::take(value), generated(place));
        }
        TokenStream::new()
    }

    /// Notes that the alternatives in `pattern`, if it has any, are not counted.
    pub(super) fn note_alternatives(&mut self, pattern: &mut Pat) {
        if self.options.inserts(Kind::Conditions) && has_alternatives(pattern) {
            self.table.note_unmeasured(UnmeasuredReason::OrPattern, &Section::of_tokens(pattern));
        }
    }

    /// Makes `value` count the alternative that it matches. Its temporaries live as long as before.
    fn tap(&mut self, pattern: &mut Pat, value: &mut Expr, span: Span) -> bool {
        let local = Ident::new("__probe_value", generated(span));
        let look = self.look(pattern, &local);
        look.map(|look| emit::pass_through(value, &local, look, span)).is_some()
    }

    /// A statement that counts the alternative that `variable` matches.
    fn look(&mut self, pattern: &mut Pat, variable: impl quote::ToTokens) -> Option<TokenStream> {
        let mut added = Added::default();
        self.alternatives(pattern, &mut added);
        let Added { before, declarations, .. } = added;
        let span = before.first()?.fat_arrow_token.spans[0];
        Some(quote_spanned!(span=> { #declarations match (#variable) { #(#before)* _ => {} } }))
    }

    fn count(&mut self, pattern: &mut Pat, limit: usize) -> Option<Counted> {
        if !self.options.inserts(Kind::Conditions) || !has_alternatives(pattern) {
            return None;
        }
        let mut alternatives = Vec::new();
        let Some(all) = or_patterns::combinations(pattern.clone(), limit, &mut alternatives) else {
            self.note_alternatives(pattern);
            return None;
        };
        let first = self.table.new_slots(alternatives.len());
        for (slot, it) in (first..).zip(&alternatives) {
            self.table.alternative(slot, &it.section, &it.or_pattern);
        }
        let counted = all.iter().map(|combination| {
            let hit = |&at: &usize| self.hit(first + at, alternatives[at].section.first_span());
            (combination.copy(), combination.alternatives.iter().map(hit).collect())
        });
        let span = generated(alternatives.first()?.section.first_span());
        let local = format_ident!("__probe_matched_{first}", span = span);
        Some(Counted { combinations: counted.collect(), local })
    }
}

/// Turns `if let P = PLACE { A } else { B }` into a `match` that starts with the added arms. The two
/// differ only in when they drop temporaries, and this place has none.
pub(super) fn into_match(expr: &mut Expr, added: Added) {
    let Expr::If(ExprIf { attrs, if_token, cond, then_branch, else_branch }) = expr else { return };
    let (Expr::Let(ExprLet { pat, expr: place, .. }), [_, ..]) = (&**cond, &added.before[..])
    else {
        return;
    };
    let (span, before) = (generated(if_token.span), added.before);
    let otherwise = else_branch.as_ref().map_or_else(|| quote!({}), |(_, it)| quote!(#it));
    let code = quote_spanned! {span=>
        match (#place) { #(#before)* #pat => #then_branch _ => #otherwise }
    };
    let block = emit::block(code, None, span);
    *expr = Expr::Block(syn::ExprBlock { attrs: std::mem::take(attrs), label: None, block });
}

impl Scrutinee {
    fn of(expr: &Expr) -> Self {
        let projection = |base: &Expr| match base {
            _ if is_plain(base) => Self::Projection,
            _ => Self::Other,
        };
        match expr {
            Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
                Self::of(expr)
            }
            Expr::Path(_) => Self::Variable,
            Expr::Field(it) => projection(&it.base),
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => projection(&it.expr),
            Expr::Index(it) if is_plain(&it.index) => projection(&it.expr),
            Expr::Index(_) | Expr::Macro(_) | Expr::Verbatim(_) => Self::Other,
            _ => Self::Value,
        }
    }
}

/// Whether `expr` is made of names, literals and projections, so that it has nothing to drop.
fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Range(it) => it.start.iter().chain(&it.end).all(|end| is_plain(end)),
        _ => matches!(Scrutinee::of(expr), Scrutinee::Variable | Scrutinee::Projection),
    }
}

/// Whether a `let` may keep a temporary of `value` alive, as in `let x = &make();`.
fn may_extend_a_temporary(value: &Expr) -> bool {
    let is_constructor = |function: &Expr| {
        let Expr::Path(it) = function else { return false };
        let name = it.path.segments.last().map(|last| last.ident.to_string());
        name.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    match value {
        Expr::Reference(it) => !is_plain(&it.expr),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().any(may_extend_a_temporary)
        }
        Expr::Call(it) => is_constructor(&it.func) && it.args.iter().any(may_extend_a_temporary),
        Expr::Struct(it) => it.fields.iter().any(|field| may_extend_a_temporary(&field.expr)),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. }) => may_extend_a_temporary(expr),
        _ => emit::is_block_like(value) || matches!(value, Expr::Macro(_)),
    }
}

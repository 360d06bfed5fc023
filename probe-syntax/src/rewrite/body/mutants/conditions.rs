//! Mutants of conditions and guards, and of the chains of `&&` and `||`.

use super::constants::is_constant;
use super::precedence::{section_of, text_of};
use super::{Change, Rewriter, Site};
use crate::census::Hazard;
use crate::emit::{self, generated};
use crate::known_macros::name_of;
use crate::options::Kind;
use crate::position::{Section, Token};
use crate::rewrite::body::branches::has_let;
use crate::rewrite::body::decisions::{chain_in, is_lazy};
use crate::table::Slot;
use probe_model::MutantKind;
use quote::quote_spanned;
use syn::{BinOp, Expr, ExprBinary, UnOp};

/// One site has the swap of the operator, and the negation of either operand. By De Morgan's laws
/// the swap negates both operands and the result, so no operand is repeated.
pub(in crate::rewrite::body) struct Chain {
    site: Site,
    right_slot: Slot,
    /// The numbers of the three variants, or 0.
    numbers: [usize; 3],
}

/// A condition that can be forced.
pub(in crate::rewrite::body) struct Forced {
    site: Site,
    has_let: bool,
}

impl Rewriter<'_> {
    /// `keyword` is the `if` or the `while`. A loop that is forced on would seldom do more than hang.
    pub(in crate::rewrite::body) fn plan_forcing(
        &mut self,
        kind: MutantKind,
        keyword: &Token,
        is_loop: bool,
        condition: &Expr,
    ) -> Option<Forced> {
        self.mutator.as_mut().filter(|_| keyword.is_written())?.note_scope(condition);
        let is_chain = chain_in(condition).is_some();
        // Only edition 2024 can put anything before a lone `let`.
        if is_fixed(condition)
            || matches!(condition, Expr::Let(_))
            || is_chain && self.counts_paths()
        {
            return None;
        }
        let (section, has_let) = (Section::of_expr(condition), has_let(condition));
        let parts = Vec::from_iter((is_chain && !has_let).then(|| section.clone()));
        let values = ["true", "false"].into_iter().skip(usize::from(is_loop || has_let));
        let change = |value| Change { parts: parts.clone(), ..Change::new(kind, &section, value) };
        let site =
            self.mutation_site(&section, Hazard::Expression, values.map(change).collect())?;
        Some(Forced { site, has_let })
    }

    pub(in crate::rewrite::body) fn force(&self, forced: Option<Forced>, condition: &mut Expr) {
        let Some(Forced { site, has_let }) = forced else { return };
        *condition = if has_let {
            let picked = self.picked(&site);
            Expr::Verbatim(quote_spanned!(generated(site.place)=> #picked == 0 && #condition))
        } else {
            site.enclose(self.choice(&site, emit::take(condition), |variant| variant.tokens()))
        };
    }

    pub(super) fn plan_chain(&mut self, chain: &ExprBinary) -> Option<Chain> {
        let operator = Section::of_tokens(&chain.op);
        let (start, new) = if text_of(&chain.op) == "&&" { ("&", "||") } else { ("|", "&&") };
        let mutator = self.mutator.as_mut()?;
        [&chain.left, &chain.right].into_iter().for_each(|operand| mutator.note_scope(operand));
        if self.counts_paths()
            || is_fixed(&chain.left)
            || is_fixed(&chain.right)
            || !Token::new(operator.first_span(), start).is_written()
        {
            return None;
        }
        let right_slot = self.table.new_slots(1);
        let swap = (!has_let(&chain.left) && !has_let(&chain.right)).then_some(Change {
            parts: self.mutator.as_ref()?.enclosures(chain, new),
            ..Change::new(MutantKind::Logical, &operator, new)
        });
        let right = negation(&chain.right).map(|it| Change { slot: Some(right_slot), ..it });
        let (changes, mut last) = ([swap, negation(&chain.left), right], 0);
        let numbers = changes.each_ref().map(|change| {
            last += usize::from(change.is_some());
            if change.is_some() { last } else { 0 }
        });
        let changes = changes.into_iter().flatten().collect();
        let site = self.mutation_site(&section_of(chain), Hazard::Expression, changes)?;
        Some(Chain { site, right_slot, numbers })
    }

    pub(super) fn build_chain(&self, chain: &Chain, expr: &mut Expr) {
        let (Chain { site, right_slot, numbers: [swap, left, right] }, Expr::Binary(binary)) =
            (chain, &mut *expr)
        else {
            return;
        };
        self.flip(site, site.slot, &[*swap, *left], &mut binary.left);
        self.flip(site, *right_slot, &[*swap, *right], &mut binary.right);
        self.flip(site, site.slot, &[*swap], expr);
    }

    /// Whether the user's own attribute counts the paths through a chain. A mutant would lead to
    /// paths that have no counter.
    fn counts_paths(&self) -> bool {
        self.options.inserts(Kind::Conditions)
    }
}

/// `None` where another mutant does the same, or the operand cannot be negated.
fn negation(operand: &Expr) -> Option<Change> {
    let needs_parentheses = match operand {
        _ if chain_in(operand).is_some() => return None,
        Expr::Binary(ExprBinary {
            op: BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_),
            ..
        })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), .. })
        | Expr::Break(_)
        | Expr::Continue(_)
        | Expr::Let(_)
        | Expr::Return(_) => return None,
        _ => matches!(operand, Expr::Binary(_) | Expr::Cast(_)),
    };
    let section = Section::of_expr(operand);
    let parts = Vec::from_iter(needs_parentheses.then(|| section.clone()));
    Some(Change { parts, ..Change::new(MutantKind::Operand, &section, "!") })
}

/// Whether the compiler decides it, or an operand of it. The code that it rules out need not link.
fn is_fixed(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(chain) if is_lazy(chain) => is_fixed(&chain.left) || is_fixed(&chain.right),
        Expr::Macro(call) => name_of(&call.mac.path) == "cfg",
        Expr::Path(name) => is_constant(&name.path),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
            is_fixed(expr)
        }
        _ => matches!(condition, Expr::Lit(_)),
    }
}

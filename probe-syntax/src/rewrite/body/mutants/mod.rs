//! Compiles mutants in beside the code that they change.
//!
//! A *site* is code that asks the runtime which of its variants to run, where 0 is the original:
//!
//! ```text
//! a + b
//!
//! match UNIT.mutant(SLOT, KEY) { 0 => a + b, 1 => a - b, _ => a * b }
//! ```
//!
//! Each is planned from the code as written, and built once the code inside has its probes. The
//! rewriter has no types, so the compiler is asked which variants make sense: see [`crate::census`].

mod anchors;
mod bodies;
mod conditions;
mod constants;
mod omissions;
mod operators;
mod precedence;
mod values;

pub(super) use omissions::is_catch_all;

use super::{Rewriter, declare_around};
use crate::census::{Census, Hazard, Member};
use crate::emit::{self, generated};
use crate::position::{Section, Token, point};
use crate::table::Slot;
use crate::tokens::relocated;
use crate::{attributes, spans};
use anchors::Anchors;
use constants::Constants;
use probe_model::table::Mutant;
use probe_model::{MutantKind, Presence};
use proc_macro2::{Ident, LineColumn, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::Expr;

/// The low bits of a key, which number the variants of a site.
const VARIANT_BITS: u32 = 8;

/// What is kept while one function gets its mutants.
pub(super) struct Mutator {
    census: Census,
    anchors: Anchors,
    constants: Constants,
    /// By where its operator starts, how tightly an operand of another operator must bind.
    floors: HashMap<LineColumn, u8>,
    /// The variables that were declared without a value.
    unset: Vec<Ident>,
    /// Where the operators start of the expressions that end their own temporaries, as a condition does.
    scopes: HashSet<LineColumn>,
    /// Where the last of the closures and async blocks so far ends.
    closures_end: LineColumn,
    /// The outermost parentheses round the expression that is planned next.
    parentheses: Option<Span>,
}

/// One variant of a site, as it is planned.
struct Change {
    kind: MutantKind,
    section: Section,
    text: String,
    parts: Vec<Section>,
    constant: Option<Section>,
    /// The slot that tells whether it can act, if that is not the site's.
    slot: Option<Slot>,
}

impl Change {
    fn new(kind: MutantKind, section: &Section, text: impl Into<String>) -> Self {
        Self {
            kind,
            section: section.clone(),
            text: text.into(),
            parts: Vec::new(),
            constant: None,
            slot: None,
        }
    }
}

/// A site of which some variant is to be built.
pub(super) struct Site {
    slot: Slot,
    key: u64,
    /// The user's first token there.
    place: Span,
    /// An operation in parentheses panics at those.
    parentheses: Option<Span>,
    variants: Vec<Variant>,
}

struct Variant {
    /// From 1, by the order of the changes.
    number: usize,
    text: String,
    anchor: Span,
}

/// What is to be done to an expression, once its parts have been rewritten.
pub(super) enum Plan {
    /// With whether its operands are repeated as they are.
    Swap(Site, bool),
    Negation(Site),
    Chain(conditions::Chain),
    Unary(Site),
    Fields(Site),
}

impl Mutator {
    /// `tokens` are the function's, with its body.
    pub(super) fn new(function: &Section, tokens: TokenStream) -> Self {
        let (file, anchors) = (function.file.clone(), Anchors::among(tokens, &function.file));
        let census = Census { file, function: function.extent(), members: Vec::new() };
        Self {
            census,
            anchors,
            constants: Constants::default(),
            floors: HashMap::new(),
            unset: Vec::new(),
            scopes: HashSet::new(),
            closures_end: function.start,
            parentheses: None,
        }
    }

    fn note_scope(&mut self, expr: &Expr) {
        if let Expr::Binary(binary) = expr {
            self.scopes.insert(Section::of_tokens(&binary.op).start);
        }
    }

    pub(super) fn report(&self) {
        if !self.census.members.is_empty() {
            crate::effects::report(&self.census);
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn plan_expr(&mut self, expr: &mut Expr) -> Option<Plan> {
        let mutator = self.mutator.as_mut()?;
        let parentheses = mutator.parentheses.take();
        mutator.constants.pass(expr);
        if matches!(expr, Expr::Async(_) | Expr::Closure(_)) {
            mutator.closures_end = mutator.closures_end.max(Section::of_expr(expr).end);
        }
        if has_attributes(expr) {
            return None;
        }
        let mut plan = match expr {
            Expr::Paren(inner) => {
                let span = inner.paren_token.span;
                let written = Token::new(span.open(), "(").is_written().then(|| span.join());
                self.mutator.as_mut()?.parentheses = parentheses.or(written);
                None
            }
            Expr::Binary(binary) => self.plan_binary(binary),
            Expr::Unary(unary) => self.plan_unary(unary).map(Plan::Unary),
            Expr::Struct(literal) => self.plan_fields(literal).map(Plan::Fields),
            _ => None,
        };
        if let Some(Plan::Swap(site, _) | Plan::Unary(site)) = &mut plan {
            site.parentheses = parentheses;
        }
        plan
    }

    pub(super) fn build_expr(&self, plan: Plan, expr: &mut Expr) {
        match (&plan, &mut *expr) {
            (Plan::Swap(site, repeats), Expr::Binary(binary)) => {
                *expr = site.enclose(self.swap(site, *repeats, binary))
            }
            (Plan::Negation(site), _) => self.flip(site, site.slot, &[1], expr),
            (Plan::Chain(chain), _) => self.build_chain(chain, expr),
            (Plan::Unary(site), Expr::Unary(unary)) => {
                *expr = site.enclose(self.unary(site, unary))
            }
            (Plan::Fields(site), Expr::Struct(literal)) => {
                *expr = site.enclose(self.fields(site, literal));
            }
            _ => unreachable!("probes go inside such an expression"),
        }
    }

    /// If `expr` is a loop, tells the runtime of each round, so that it can stop an endless one.
    pub(super) fn count_rounds(&self, expr: &mut Expr) {
        let body = match expr {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
                if self.mutator.is_some() =>
            {
                body
            }
            _ => return,
        };
        let span = generated(body.brace_token.span.open());
        let unit = self.unit.constant(span);
        let round = quote_spanned!(span=> __probe_rounds = #unit.round(__probe_rounds););
        body.stmts.insert(0, emit::statements(round));
        declare_around(expr, quote_spanned!(span=> let mut __probe_rounds = 0;), span);
    }

    /// Whether the compiler may keep `borrowed` for ever, which it could not with a switch in it.
    pub(super) fn may_be_promoted(&self, borrowed: &Expr) -> bool {
        self.mutator.as_ref().is_some_and(|mutator| mutator.constants.has(borrowed))
    }

    /// Runs `visit` on code that gets no mutants.
    pub(super) fn without_mutants<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let mutator = self.mutator.take();
        let result = visit(self);
        self.mutator = mutator;
        result
    }

    /// Lists `changes` to the code at `whole`. `None` if none of them is to be built.
    fn mutation_site(
        &mut self,
        whole: &Section,
        hazard: Hazard,
        changes: Vec<Change>,
    ) -> Option<Site> {
        let Mutator { census, anchors, .. } = self.mutator.as_mut()?;
        let first = changes.first().filter(|_| whole.file == census.file)?;
        let identity = (&whole.file, whole.extent(), first.kind);
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(identity) << VARIANT_BITS;
        let (slot, place) = (self.table.new_slots(1), whole.first_span());
        let mut variants = Vec::new();
        for (number, change) in (1..1 << VARIANT_BITS).zip(changes) {
            let (key, Change { kind, section, text, parts, .. }) = (key + number as u64, &change);
            // Every attempt to compile must give a mutant the same anchor.
            let (anchor, span) = anchors.take_near(point(section.start));
            let presence = self.options.compilation.unbuilt.get(&key).copied().unwrap_or_default();
            if presence == Presence::Built {
                census.members.push(Member { key, hazard, site: whole.extent(), anchor });
                variants.push(Variant {
                    number,
                    text: text.clone(),
                    anchor: spans::blend(span, place),
                });
            }
            let (slot, kind) = (change.slot.unwrap_or(slot) as u32, *kind);
            let (text, parts) = (text.clone(), parts.iter().collect());
            let constant = change.constant.as_ref();
            self.table.mutant(Mutant { slot, key, kind, presence, text, parts, constant }, section);
        }
        (!variants.is_empty()).then_some(Site { slot, key, place, parentheses: None, variants })
    }

    /// An expression for the number of the variant to run.
    fn picked(&self, site: &Site) -> TokenStream {
        let span = generated(site.place);
        let (unit, slot) = (self.unit.constant(span), emit::number(site.slot));
        let key = Literal::u64_unsuffixed(site.key);
        quote_spanned!(span=> #unit.mutant(#slot, #key))
    }

    /// The original comes first, so that a variant of another type is the one at fault.
    fn choice(
        &self,
        site: &Site,
        original: impl ToTokens,
        code: impl Fn(&Variant) -> TokenStream,
    ) -> TokenStream {
        let (span, picked) = (generated(site.place), self.picked(site));
        let mut arms = match site.parentheses {
            Some(written) => quote_spanned!(written=> 0 => (#original),),
            None => quote_spanned!(span=> 0 => #original,),
        };
        for (index, variant) in (1..).zip(&site.variants) {
            let (number, code) = (emit::number(variant.number), code(variant));
            arms.extend(match index == site.variants.len() {
                true => quote_spanned!(span=> _ => #code,),
                false => quote_spanned!(span=> #number => #code,),
            });
        }
        quote_spanned!(span=> match #picked { #arms })
    }

    /// Negates `value`, a `bool`, under the variants of these `numbers`, and counts in `slot`.
    fn flip(&self, site: &Site, slot: Slot, numbers: &[usize], value: &mut Expr) {
        let built = site.variants.iter().map(|it| it.number).filter(|it| numbers.contains(it));
        let mask = built.fold(0, |mask, number| mask | 1 << number);
        if mask != 0 {
            let (span, key) = (generated(site.place), Literal::u64_unsuffixed(site.key));
            let (unit, [slot, mask]) = (self.unit.constant(span), [slot, mask].map(emit::number));
            *value = site.enclose(quote_spanned!(span=> #unit.flip(#slot, #key, #mask, #value)));
        }
    }
}

impl Site {
    /// The parentheses have the user's span, because an operation that starts with them panics there.
    fn enclose(&self, code: TokenStream) -> Expr {
        emit::parenthesised(Expr::Verbatim(code), self.place)
    }
}

impl Variant {
    /// `code` as this variant's own.
    fn claim(&self, code: impl ToTokens) -> TokenStream {
        relocated(code.into_token_stream(), &|span| spans::blend(self.anchor, span))
    }

    fn tokens(&self) -> TokenStream {
        let parsed = self.text.parse().expect("the rewriter has written it");
        relocated(parsed, &|_| self.anchor)
    }
}

/// An attribute may be a `cfg`, which cannot move into other code.
fn has_attributes(expr: &mut Expr) -> bool {
    attributes::of_expr(expr).is_some_and(|all| !all.is_empty())
}

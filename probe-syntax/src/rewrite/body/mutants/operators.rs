//! Mutants that swap an operator, or remove one.
//!
//! An operator stays an operator, because a call would change how integers are inferred. So each
//! variant repeats the operands, which are bound first unless they are plain.

use super::precedence::{is_assignment, is_comparison, section_of, text_of};
use super::{Change, Plan, Rewriter, Site, has_attributes};
use crate::census::Hazard;
use crate::emit::{self, generated};
use crate::position::{Section, Token, first_token, last_span};
use crate::rewrite::body::decisions::is_lazy;
use crate::rewrite::copies::may_declare;
use probe_model::MutantKind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprBinary, ExprUnary, UnOp};

/// Each operator, and those that take its place.
const SWAPS: &[(&str, &[&str])] = &[
    ("==", &["!="]),
    ("!=", &["=="]),
    ("<", &["<=", "==", ">"]),
    (">", &[">=", "==", "<"]),
    ("<=", &["<", ">"]),
    (">=", &[">", "<"]),
    ("+", &["-", "*"]),
    ("-", &["+", "/"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("%", &["/", "+"]),
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&", &["|", "^"]),
    ("|", &["&", "^"]),
    ("^", &["|", "&"]),
    ("+=", &["-=", "*="]),
    ("-=", &["+=", "/="]),
    ("*=", &["+=", "/="]),
    ("/=", &["%=", "*="]),
    ("%=", &["/=", "+="]),
    ("<<=", &[">>="]),
    (">>=", &["<<="]),
    ("&=", &["|="]),
    ("|=", &["&="]),
    ("^=", &["|=", "&="]),
];

impl Rewriter<'_> {
    pub(super) fn plan_binary(&mut self, binary: &mut ExprBinary) -> Option<Plan> {
        self.mutator.as_mut()?.note_operands(binary);
        if is_lazy(binary) {
            return self.plan_chain(binary).map(Plan::Chain);
        }
        let (old, section) = (text_of(&binary.op), Section::of_tokens(&binary.op));
        let (old, swaps) = SWAPS.iter().find(|(known, _)| *known == old)?;
        // Borrowed first, the left side of `self.at < self.next()` would be in the way of the right.
        let is_in_the_way = is_comparison(old)
            && is_plain(&binary.left)
            && matches!(*binary.right, Expr::Call(_) | Expr::MethodCall(_) | Expr::Index(_))
            && self.mutator.as_ref()?.scopes.contains(&section.start);
        // The type decides which side of an assignment is evaluated first, which matters unless one is plain.
        let must_repeat = is_assignment(old) && !is_plain(&binary.left);
        let repeats =
            (is_in_the_way || must_repeat) && !may_declare(binary.to_token_stream(), self.options);
        if !Token::new(section.first_span(), &old[..1]).is_written()
            || has_attributes(&mut binary.left)
            || must_repeat && !repeats
        {
            return None;
        }
        let kind = match old {
            _ if is_assignment(old) => MutantKind::Assignment,
            _ if is_comparison(old) => MutantKind::Comparison,
            _ => MutantKind::Arithmetic,
        };
        let mutator = self.mutator.as_ref()?;
        let is_known = |operand| mutator.constants.has(operand);
        let is_constant =
            kind != MutantKind::Comparison && is_known(&binary.right) && is_known(&binary.left);
        let change = |new: &&str| Change {
            constant: is_constant.then(|| Section::of_expr(&binary.right)),
            parts: mutator.enclosures(binary, new),
            ..Change::new(kind, &section, *new)
        };
        let changes = swaps.iter().map(change).collect();
        let site = self.mutation_site(&section_of(binary), Hazard::Expression, changes)?;
        Some(if matches!(*old, "==" | "!=") {
            Plan::Negation(site)
        } else {
            Plan::Swap(site, repeats)
        })
    }

    pub(super) fn swap(&self, site: &Site, repeats: bool, binary: &mut ExprBinary) -> TokenStream {
        let (operator, mut bindings) = (text_of(&binary.op), Bindings::default());
        let ExprBinary { left, right, .. } = binary;
        // A comparison does not consume its operands.
        let (is_borrowed, binds_right) = (is_comparison(&operator), !repeats && !is_plain(right));
        let goes_first =
            binds_right && !is_assignment(&operator) && !matches!(**left, Expr::Lit(_));
        if goes_first || !repeats && !is_plain(left) {
            bindings.add(left, "__probe_left", is_borrowed);
        }
        if binds_right {
            bindings.add(right, "__probe_right", is_borrowed);
        }
        let choice = self.choice(site, &*binary, |variant| {
            // Other code may hold mutants, which have anchors of their own.
            let [left, right] = [&binary.left, &binary.right]
                .map(|it| if is_plain(it) { variant.claim(it) } else { it.to_token_stream() });
            let (left, operator) = (quote_spanned!(variant.anchor=> (#left)), variant.tokens());
            quote_spanned!(variant.anchor=> #left #operator (#right))
        });
        bindings.around(choice, site.place)
    }

    pub(super) fn plan_unary(&mut self, unary: &ExprUnary) -> Option<Site> {
        let operator = match unary.op {
            UnOp::Not(token) => Token::new(token.span, "!"),
            UnOp::Neg(token) => Token::new(token.span, "-"),
            _ => return None,
        };
        let section = operator.is_written().then(|| Section::of_tokens(&unary.op))?;
        let whole = Section::between(operator.span, last_span(&unary.expr));
        let is_constant = self.mutator.as_ref()?.constants.has(&unary.expr);
        let constant = is_constant.then(|| Section::of_expr(&unary.expr));
        let changes = vec![Change { constant, ..Change::new(MutantKind::Unary, &section, "") }];
        self.mutation_site(&whole, Hazard::Expression, changes)
    }

    pub(super) fn unary(&self, site: &Site, unary: &mut ExprUnary) -> TokenStream {
        let mut bindings = Bindings::default();
        if !is_plain(&unary.expr) {
            bindings.add(&mut unary.expr, "__probe_operand", false);
        }
        bindings
            .around(self.choice(site, &*unary, |variant| variant.claim(&unary.expr)), site.place)
    }
}

/// Operands that are evaluated once, in a scrutinee, where their temporaries live as long as before.
#[derive(Default)]
struct Bindings {
    names: Vec<Ident>,
    values: Vec<TokenStream>,
}

impl Bindings {
    /// Puts `name` in the place of `operand`. It has the user's span, at which the operation panics.
    fn add(&mut self, operand: &mut Expr, name: &str, is_borrowed: bool) {
        let span = first_token(operand).span;
        let (name, value) = (Ident::new(name, span), emit::take(operand));
        let (value, read) = match is_borrowed {
            true => (quote_spanned!(span=> &(#value)), quote_spanned!(span=> *#name)),
            false => (quote!(#value), quote!(#name)),
        };
        *operand = syn::parse2(read).expect("it is an expression");
        self.names.push(name);
        self.values.push(value);
    }

    fn around(self, code: TokenStream, place: Span) -> TokenStream {
        let Self { names, values } = self;
        if names.is_empty() {
            return code;
        }
        quote_spanned!(generated(place)=> match (#(#values,)*) { (#(#names,)*) => #code })
    }
}

/// Whether `expr` only names a value, so that it is short and leaves no temporary to drop.
fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_plain(expr),
        _ => false,
    }
}

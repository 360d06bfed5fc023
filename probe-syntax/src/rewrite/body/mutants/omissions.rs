//! Mutants that leave something out: a statement, a match arm or a field.

use super::{Change, Rewriter, Site, has_attributes};
use crate::census::Hazard;
use crate::emit::{self, generated};
use crate::known_macros::{is_own, name_of};
use crate::position::{Section, first_token, last_span, path_start};
use crate::rewrite::body::Context;
use crate::rewrite::body::matches::is_drop;
use crate::rewrite::body::statements::kind_of;
use crate::rewrite::copies::may_declare;
use crate::spans;
use crate::tokens::is_punct;
use probe_model::{MutantKind, NodeKind};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Pair;
use syn::{Arm, Expr, ExprStruct, Local, Pat, Path, Stmt};

/// Each of them repeats all the others.
const MAX_FIELDS: usize = 24;

/// The macros whose effect a test should notice, and that neither declare nor always jump.
const EFFECTS: [&str; 7] = ["ensure", "eprint", "eprintln", "print", "println", "write", "writeln"];

impl Rewriter<'_> {
    /// `is_last` says that the statement ends its block.
    pub(in crate::rewrite::body) fn plan_statement(
        &mut self,
        statement: &mut Stmt,
        is_last: bool,
    ) -> Option<Site> {
        self.mutator.as_ref()?;
        match statement {
            Stmt::Local(local) => {
                self.note_unset(local);
                self.mutator.as_mut()?.constants.declare(local);
                None
            }
            Stmt::Expr(expr, semicolon) => {
                self.plan_omission(expr, semicolon.map(|it| it.span), is_last)
            }
            Stmt::Macro(call) => {
                let path = &call.mac.path;
                let is_effect = EFFECTS.contains(&&*name_of(path)) && !is_own(path, self.options);
                let first = Some(path_start(&None, path))
                    .filter(|it| is_effect && call.attrs.is_empty() && it.is_written())?;
                self.omission(
                    &Section::between(first.span, call.semi_token?.span),
                    Hazard::None,
                    "",
                )
            }
            Stmt::Item(_) => None,
        }
    }

    /// Without a `semicolon`, only an assignment is known to have no value.
    pub(in crate::rewrite::body) fn plan_omission(
        &mut self,
        expr: &mut Expr,
        semicolon: Option<Span>,
        is_last: bool,
    ) -> Option<Site> {
        let unset = &self.mutator.as_ref()?.unset;
        let is_async = matches!(self.context, Context::Async { .. });
        let hazard = match (kind_of(expr), &*expr) {
            (_, Expr::Assign(assignment)) => match &*assignment.left {
                Expr::Path(name) if unset.iter().any(|it| name.path.is_ident(it)) => return None,
                // Its value cannot have been moved before.
                Expr::Path(name) if mentions(assignment.right.to_token_stream(), &name.path) => {
                    Hazard::None
                }
                _ => Hazard::Assignment,
            },
            (NodeKind::Assign, _) => Hazard::None,
            // The error would come where the future is spawned, which may be in another crate.
            (_, Expr::Call(call)) if is_async && is_drop(call) => return None,
            (NodeKind::Call, _) if is_async && !is_last => semicolon.map(|_| Hazard::Move)?,
            (NodeKind::Call, _) if is_last => semicolon.map(|_| Hazard::Ending)?,
            // As in `write!(f, "..")?;`.
            (NodeKind::Call, _) | (_, Expr::Try(_) | Expr::Await(_)) => {
                semicolon.map(|_| Hazard::None)?
            }
            _ => return None,
        };
        let has_attributes = has_attributes(expr)
            || matches!(expr, Expr::Assign(syn::ExprAssign { left, .. })
                | Expr::Binary(syn::ExprBinary { left, .. }) if has_attributes(&mut left.clone()));
        let first = Some(first_token(expr)).filter(|it| it.is_written() && !has_attributes)?;
        let section = Section::between(first.span, semicolon.unwrap_or_else(|| last_span(expr)));
        self.omission(&section, hazard, if semicolon.is_some() { "" } else { "()" })
    }

    /// Code that runs `statement`, unless the site's mutant is picked.
    pub(in crate::rewrite::body) fn omit(
        &self,
        site: &Site,
        statement: impl ToTokens,
    ) -> TokenStream {
        let picked = self.picked(site);
        quote_spanned!(generated(site.place)=> if #picked == 0 { #statement })
    }

    fn omission(&mut self, section: &Section, hazard: Hazard, text: &str) -> Option<Site> {
        self.mutation_site(section, hazard, vec![Change::new(MutantKind::Statement, section, text)])
    }

    /// The first assignment to such a variable cannot be left out.
    fn note_unset(&mut self, local: &Local) {
        let Some(mutator) = self.mutator.as_mut().filter(|_| local.init.is_none()) else { return };
        let mut pending = vec![&local.pat];
        while let Some(pattern) = pending.pop() {
            match pattern {
                Pat::Ident(name) => mutator.unset.push(name.ident.clone()),
                Pat::Tuple(tuple) => pending.extend(&tuple.elems),
                Pat::Type(typed) => pending.push(&typed.pat),
                _ => {}
            }
        }
    }

    /// For an arm that has a catch-all after it.
    pub(in crate::rewrite::body) fn plan_arm(&mut self, arm: &Arm) -> Option<Site> {
        self.mutator.as_ref().filter(|_| !matches!(arm.pat, Pat::Guard(_)))?;
        let pattern = Section::of_tokens(&arm.pat);
        let end = arm.comma.map_or_else(|| last_span(&arm.body), |comma| comma.span);
        let section = Section::between(pattern.first_span(), end);
        let change = Change { parts: vec![pattern], ..Change::new(MutantKind::Arm, &section, "") };
        self.mutation_site(&section, Hazard::None, vec![change])
    }

    pub(in crate::rewrite::body) fn omit_arm(&self, site: &Site, pattern: &mut Pat) {
        let picked = self.picked(site);
        *pattern = Pat::Verbatim(quote_spanned!(generated(site.place)=> #pattern if #picked == 0));
    }

    pub(super) fn plan_fields(&mut self, literal: &ExprStruct) -> Option<Site> {
        let start = path_start(&literal.qself, &literal.path);
        // A closure would capture the base's field too, and drop it sooner.
        let is_enclosed = spans::start(start.span) < self.mutator.as_ref()?.closures_end;
        let has_own_base = |base: &Expr| matches!(base, Expr::Call(_) | Expr::MethodCall(_));
        if literal.rest.as_deref().is_none_or(|base| is_enclosed && !has_own_base(base))
            || literal.fields.len() > MAX_FIELDS
            || literal.fields.iter().any(|field| !field.attrs.is_empty())
            || !start.is_written()
            || may_declare(literal.to_token_stream(), self.options)
        {
            return None;
        }
        let change =
            |field: Pair<_, _>| Change::new(MutantKind::Field, &Section::of_tokens(&field), "");
        let whole = Section::between(start.span, literal.brace_token.span.close());
        self.mutation_site(&whole, Hazard::Expression, literal.fields.pairs().map(change).collect())
    }

    /// The original is the tail of a block, which unlike an arm leaves its temporaries alone.
    pub(super) fn fields(&self, site: &Site, literal: &ExprStruct) -> TokenStream {
        let span = generated(site.place);
        let label = syn::Lifetime::new("'__probe_fields", span);
        let choice = self.choice(site, quote!({}), |variant| {
            let kept = (1..).zip(literal.fields.pairs()).filter(|(at, _)| *at != variant.number);
            let fields = kept.map(|(_, field)| field.cloned()).collect();
            let fewer =
                emit::parenthesised(Expr::Struct(ExprStruct { fields, ..literal.clone() }), span);
            quote_spanned!(span=> break #label #fewer)
        });
        quote_spanned!(span=> #label: { #choice #literal })
    }
}

/// Whether `arm` takes whatever reaches it.
pub(in crate::rewrite::body) fn is_catch_all(arm: &Arm) -> bool {
    let is_variable = |name: &syn::PatIdent| {
        name.subpat.is_none() && !name.ident.to_string().starts_with(char::is_uppercase)
    };
    arm.attrs.is_empty()
        && (matches!(arm.pat, Pat::Wild(_))
            || matches!(&arm.pat, Pat::Ident(it) if is_variable(it)))
}

fn mentions(code: TokenStream, variable: &Path) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inner) => mentions(inner.stream(), variable),
        TokenTree::Ident(name) => {
            variable.is_ident(name) && !(at > 0 && is_punct(&tokens[at - 1], '.'))
        }
        _ => false,
    })
}

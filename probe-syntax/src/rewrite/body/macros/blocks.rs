//! Macros that take statements or items: `stream!`, `cfg_if!` and `thread_local!`.

use super::lists::Part;
use super::{Call, Rewriter, unread};
use crate::emit;
use crate::position::Token;
use crate::rewrite::body::{Arrival, Context, suspensions};
use crate::rewrite::wrappers::cfg_branches;
use crate::tokens::{self, group, is_word, refilled};
use probe_model::{Outcome, UnmeasuredReason};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ExprForLoop, Pat, Result, Stmt, Token, Type, Visibility};

/// `for await item in` is parsed as `for MARKER @ item in`.
const AWAIT_MARKER: &str = "__probe_await";

impl Rewriter<'_> {
    /// The statements of a stream run in an async block.
    pub(super) fn stream(&mut self, call: &mut Call) -> Option<TokenStream> {
        let tokens = mark_awaiting_loops(call.written.tokens.clone());
        let statements = call.parse_tokens(tokens, Block::parse_within)?;
        call.is_visited = true;
        let outer = std::mem::replace(&mut self.context, Context::new(true));
        let rewritten = self.statements(statements);
        self.context = outer;
        Some(rewritten)
    }

    /// Rewrites `expr` if it is a stream's `for await`. No adapter fits a stream, so running out is
    /// counted after the loop, if nothing else leads there.
    pub(in super::super) fn awaiting_loop(&mut self, expr: &mut Expr) -> bool {
        let Expr::ForLoop(ExprForLoop {
            attrs,
            label,
            for_token,
            pat,
            in_token,
            expr: items,
            body,
        }) = expr
        else {
            return false;
        };
        let Pat::Ident(syn::PatIdent { ident: marker, subpat: Some((_, pat)), .. }) = &**pat else {
            return false;
        };
        if marker != AWAIT_MARKER {
            return false;
        }
        let keyword = Token::new(for_token.span, "for");
        let mut point = self.branch_point(&keyword, items);
        if unread::may_jump(body.to_token_stream(), &["break"], &suspensions::is_straight_macro)
            && let Some(section) = point.take()
        {
            self.table.note_unmeasured(UnmeasuredReason::InMacro, &section);
        }
        self.visit_expr_mut(items);
        let (mut next, mut exhausted) = (Arrival::default(), Arrival::default());
        self.outcome(Outcome::Next, &point, &mut next, keyword.span);
        self.outcome(Outcome::Exhausted, &point, &mut exhausted, keyword.span);
        self.block(body, next);

        let (awaits, after) = (Ident::new("await", marker.span()), exhausted.code);
        let code = quote!(#label #for_token #awaits #pat #in_token #items #body #after);
        let block = emit::block(code, None, emit::generated(keyword.span));
        *expr = Expr::Block(syn::ExprBlock { attrs: std::mem::take(attrs), label: None, block });
        true
    }

    pub(super) fn cfg_if(&mut self, call: &mut Call) -> Option<TokenStream> {
        let (name, written) = (&call.written.path.segments.last()?.ident, &call.written.tokens);
        let arguments = Group::new(Delimiter::Brace, written.clone());
        let branches = cfg_branches(&name.clone().into(), &[arguments.into()])?;
        let parse = |items: &Group| call.parse_tokens(items.stream(), Block::parse_within);
        let bodies: Vec<_> =
            branches.iter().map(|it| &it.items).map(parse).collect::<Option<_>>()?;
        call.is_visited = true;

        let (mut rewritten, mut earlier) = (Vec::new(), Vec::new());
        for (branch, statements) in branches.iter().zip(bodies) {
            let own = &branch.predicate;
            let outer = self.table.enter_cfg(&[quote!(all(#(not(#earlier),)* #own))]);
            rewritten.push(refilled(&branch.items, self.statements(statements)));
            self.table.leave_cfg(outer);
            earlier.push(own);
        }
        let mut rewritten = rewritten.into_iter();
        let replace = |token| match group(&token, Delimiter::Brace) {
            Some(_) => rewritten.next().map_or(token, TokenTree::from),
            None => token,
        };
        Some(written.clone().into_iter().map(replace).collect())
    }

    /// Each value is computed in a function of its own, which cannot reach this one's locals.
    pub(super) fn lazy_statics(&mut self, call: &mut Call) -> Option<TokenStream> {
        let statics = call.parse(statics)?;
        call.is_visited = true;
        let outer = std::mem::replace(&mut self.context, Context::new(true));
        let mut rewritten = TokenStream::new();
        for (attributes, parts) in statics {
            let rest = self.under_cfg(&attributes, |this| this.parts(parts));
            rewritten.extend(quote!(#(#attributes)* #rest));
        }
        self.context = outer;
        Some(rewritten)
    }

    fn statements(&mut self, stmts: Vec<Stmt>) -> TokenStream {
        let mut block = Block { brace_token: Default::default(), stmts };
        self.block(&mut block, Arrival::default());
        block.stmts.iter().map(Stmt::to_token_stream).collect()
    }
}

fn mark_awaiting_loops(stream: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(stream);
    let mark = |(at, token): (usize, &TokenTree)| match (&tokens[..at], token) {
        (before, TokenTree::Group(group)) if !tokens::opens_opaque_group(before) => {
            refilled(group, mark_awaiting_loops(group.stream())).into_token_stream()
        }
        ([.., keyword], _) if is_word(keyword, &["for"]) && is_word(token, &["await"]) => {
            let marker = Ident::new(AWAIT_MARKER, token.span());
            quote!(#marker @)
        }
        _ => token.to_token_stream(),
    };
    tokens.iter().enumerate().map(mark).collect()
}

/// `static NAME: Type = value;`, any number of times. `lazy_static!` has a `ref` before the name.
fn statics(input: ParseStream) -> Result<Vec<(Vec<Attribute>, Vec<Part>)>> {
    let mut statics = Vec::new();
    while !input.is_empty() {
        let attributes = Attribute::parse_outer(input)?;
        let parts = vec![
            Part::kept(input.parse::<Visibility>()?),
            Part::kept(input.parse::<Token![static]>()?),
            Part::kept(input.parse::<Option<Token![ref]>>()?),
            Part::kept(input.parse::<Ident>()?),
            Part::kept(input.parse::<Token![:]>()?),
            Part::kept(input.parse::<Type>()?),
            Part::kept(input.parse::<Token![=]>()?),
            Part::Code(input.parse()?),
            Part::kept(input.parse::<Option<Token![;]>>()?),
        ];
        statics.push((attributes, parts));
    }
    Ok(statics)
}

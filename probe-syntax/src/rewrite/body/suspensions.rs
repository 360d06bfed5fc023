//! The places where an async function gives up its thread.

use super::{Context, Rewriter};
use crate::emit::generated;
use crate::position::first_token;
use crate::tokens::{self, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprAsync, ExprAwait, Ident, Macro, Stmt};

impl Rewriter<'_> {
    pub(super) fn await_expr(&mut self, inner: &mut ExprAwait) {
        let start = first_token(&inner.base).span;
        self.visit_expr_mut(&mut inner.base);
        if self.context == (Context::Async { has_call: true }) {
            self.watched_awaits += 1;
            let call = quote_spanned!(generated(inner.await_token.span)=> &__probe_call);
            self.unit.adapt(&mut inner.base, start, Ident::new("watch", start), call);
        }
    }
}

/// The block that the user wrote as the body, and whether it is async. An attribute such as
/// `#[async_trait]` may have turned `async fn f() { .. }` into `fn f() { Box::pin(async { .. }) }`.
pub(super) fn real_body(body: &mut Block, is_async: bool) -> (&mut Block, bool) {
    if is_async || generated_future(body).is_none() {
        return (body, is_async);
    }
    (&mut generated_future(body).expect("found just above").block, true)
}

fn generated_future(body: &mut Block) -> Option<&mut ExprAsync> {
    let [Stmt::Expr(Expr::Call(call), None)] = &mut body.stmts[..] else { return None };
    let Some(Expr::Async(future)) = call.args.first_mut() else { return None };
    // The `async` says nothing: it may have the span of the one in the signature.
    (!first_token(&call.func).is_written()).then_some(future)
}

/// The standard macros and our own.
const STANDARD: &str = "assert assert_eq assert_ne cfg column concat dbg debug_assert \
    debug_assert_eq debug_assert_ne env eprint eprintln event event_span file format format_args \
    include_bytes include_str line matches module_path option_env panic pin print println \
    stringify todo unimplemented unreachable vec write writeln";

/// Those of log, tracing and anyhow. Suspecting them would leave much of a server untimed.
const COMMON: &str = "trace debug info warn error span trace_span debug_span info_span warn_span \
    error_span anyhow bail ensure";

/// Whether a macro call may expand to an `.await`. A function with values can watch for one, so it
/// need not trust the names of other crates' macros. Arguments that were visited speak for themselves.
pub(super) fn may_await(call: &Macro, has_values: bool, is_visited: bool) -> bool {
    let is_known = |name: &Ident| {
        let is_in = |names: &str| names.split(' ').any(|known| name == known);
        is_in(STANDARD) || !has_values && is_in(COMMON)
    };
    !call.path.segments.last().is_some_and(|segment| is_known(&segment.ident))
        || !is_visited && arguments_may_await(call.tokens.clone(), &is_known)
}

/// Whether a macro of this name neither awaits nor jumps, unless its arguments do.
pub(super) fn is_straight_macro(name: &TokenTree) -> bool {
    let names = STANDARD.split(' ').chain(COMMON.split(' '));
    !is_word(name, &["bail", "ensure"]) && is_word(name, &Vec::from_iter(names))
}

fn arguments_may_await(arguments: TokenStream, is_known: &dyn Fn(&Ident) -> bool) -> bool {
    let tokens = Vec::from_iter(arguments);
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return is_word(token, &["await"]) };
        let is_unknown_call = tokens::opens_opaque_group(&tokens[..at])
            && !matches!(&tokens[..at], [.., TokenTree::Ident(name), _] if is_known(name));
        is_unknown_call || arguments_may_await(group.stream(), is_known)
    })
}

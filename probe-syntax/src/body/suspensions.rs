//! The places where an async function gives up its thread.

use super::{Context, Rewriter};
use crate::emit::{self, generated};
use crate::position::first_token;
use crate::tokens::{self, is_punct, is_word};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprAsync, ExprAwait, Ident, Macro, Stmt};

impl Rewriter<'_> {
    pub(super) fn await_expr(&mut self, inner: &mut ExprAwait) {
        let start = first_token(&inner.base).span;
        self.visit_expr_mut(&mut inner.base);
        if self.context == (Context::Async { has_call: true }) {
            let call = quote_spanned!(generated(inner.await_token.span)=> &__probe_call);
            emit::adapt(&mut inner.base, start, Ident::new("watch", start), call);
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

/// Whether a macro call may expand to an `.await`. Only the standard macros and our own are known
/// not to.
pub(super) fn may_await(call: &Macro) -> bool {
    const STANDARD: &str = "assert assert_eq assert_ne cfg column concat dbg debug_assert \
        debug_assert_eq debug_assert_ne env eprint eprintln event event_span file format \
        format_args include_bytes include_str line matches module_path option_env panic pin print \
        println stringify todo unimplemented unreachable vec write writeln";
    let name = call.path.segments.last().map(|segment| &segment.ident);
    let is_standard = name.is_some_and(|name| STANDARD.split(' ').any(|known| name == known));
    // A `!` may start another macro call.
    let is_suspect = |token: &_| is_word(token, &["await"]) || is_punct(token, '!');
    !is_standard || tokens::contains(call.tokens.clone(), is_suspect)
}

//! The building blocks of generated code.
//!
//! Generated code carries no lint attributes, which `forbid` would refuse. Its spans mark it as a
//! macro's, which keeps lints quiet and its locals out of the user's sight. The names are unlikely
//! as well, because a user's constant of the same name would turn a `let` into a pattern.

use crate::options::Options;
use crate::position;
use crate::spans;
use crate::tokens::is_word;
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::{Block, Expr, ExprBlock, ExprClosure, ExprParen, Stmt, token};

/// The span of generated code that errors should show at `place`.
pub fn generated(place: Span) -> Span {
    spans::blend(place, spans::mixed_site())
}

/// Names the items that a unit adds to a body.
///
/// Stable Rust has no hygiene for items, so a fixed name would shadow a user's item. These end in a
/// hash of the function's name, which unlike its position outlasts an edit above it.
#[derive(Clone, Copy)]
pub struct UnitName(u32);

impl UnitName {
    pub fn new(options: &Options) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Self(hasher.hash_one((&options.functions, &options.labels, options.serial)) as u32)
    }

    /// The constant whose methods generated code calls.
    pub fn constant(self, span: Span) -> Ident {
        Ident::new(&format!("__PROBE_{:08X}", self.0), span)
    }

    pub fn constructor(self, span: Span) -> Ident {
        Ident::new(&format!("__probe_{:08x}", self.0), span)
    }

    /// The macro that takes the place of a user's call. It is imported, so that its call can keep
    /// the user's span, which `line!()` and panics report.
    pub fn stand_in(self, span: Span) -> Ident {
        Ident::new(&format!("__probe_stand_in_{:08x}", self.0), span)
    }

    /// A call of one of the unit's `unsafe` methods, through which any slot could be hit. What it
    /// returns must stay out of the user's reach, in a temporary or a local of a generated span.
    pub fn trusted(self, call: TokenStream, place: Span) -> TokenStream {
        let unit = self.constant(generated(place));
        quote_spanned!(generated(place)=> (unsafe { #unit.#call }))
    }

    /// An expression for the current thread's counters.
    pub fn frame(self, place: Span) -> TokenStream {
        self.trusted(quote_spanned!(generated(place)=> frame()), place)
    }

    /// Turns `operand` into `UNIT.method(operand, arguments)`.
    ///
    /// The call has the span of the operand's first token, because an expression that starts with
    /// the call reports that span when it panics.
    pub fn adapt(self, operand: &mut Expr, start: Span, method: Ident, arguments: impl ToTokens) {
        shield(operand, start);
        let unit = self.constant(start);
        *operand = Expr::Verbatim(quote_spanned!(start=> #unit.#method(#operand, #arguments)));
    }
}

/// The end of a method call, `method(arguments)`, that a native debugger shows at `place`. With a
/// [`generated`] span it would show the attribute's line.
pub fn call_at(
    place: Span,
    method: &str,
    slot: Option<usize>,
    arguments: TokenStream,
) -> TokenStream {
    let (method, slot) = (Ident::new(method, place), slot.map(number).into_iter());
    quote_spanned!(place=> #method #(::<#slot>)* (#arguments))
}

/// The guard of a plain function. Left unset, it costs a flag test on the way out rather than a call.
pub fn guard(frame: &TokenStream, is_armed: TokenStream, place: Span) -> TokenStream {
    let announce = call_at(place, "announce_entry", None, TokenStream::new());
    quote_spanned! {generated(place)=>
        let __probe_call;
        if #is_armed { __probe_call = #frame.#announce; }
    }
}

/// Whether these statements have been rewritten before, by a `#[probe]` under another name.
pub fn declares_unit(statements: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = statements.into_iter().collect();
    tokens.windows(4).any(|path| is_word(&path[0], &["__private"]) && is_word(&path[3], &["unit"]))
}

pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// Whole statements, with their semicolons.
pub fn statements(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// `{ before; tail }`, with braces of the given span.
pub fn block(before: TokenStream, tail: Option<Expr>, braces: Span) -> Block {
    let stmts = std::iter::once(statements(before)).chain(tail.map(|tail| Stmt::Expr(tail, None)));
    Block { brace_token: token::Brace(braces), stmts: stmts.collect() }
}

pub fn block_expr(block: Block) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}

/// Turns `expr` into `{ before; expr }`. The block has probe-macros' edition, 2021, in which it
/// leaves the temporaries of `expr` alone.
pub fn prefix(expr: &mut Expr, before: TokenStream, place: Span) {
    let mut tail = take(expr);
    if starts_like_a_statement(&tail) {
        tail = parenthesised(tail, generated(place));
    }
    *expr = block_expr(block(before, Some(tail), generated(place)));
}

/// Turns the body of a closure into `{ before; body }`, or puts `before` into its block.
pub fn prefix_closure(closure: &mut ExprClosure, before: TokenStream) {
    if let Expr::Block(body) = &mut *closure.body {
        return body.block.stmts.insert(0, statements(before));
    }
    let place = position::first_token(&closure.body).span;
    shield(&mut closure.body, place);
    prefix(&mut closure.body, before, place);
    keep_captures(closure);
}

/// Gives the new braces round a closure's body the closure's edition. The compiler decides what a
/// closure captures by a span that reaches to its last token.
pub fn keep_captures(closure: &mut ExprClosure) {
    let mut body = &mut *closure.body;
    while let Expr::Group(fragment) = body {
        body = &mut fragment.expr;
    }
    if let Expr::Block(ExprBlock { block, .. }) = body {
        let braces = block.brace_token.span.join();
        block.brace_token = token::Brace(spans::blend(braces, closure.inputs_end.span));
    }
}

/// Gives the end of a scrutinee the edition of its `let`, which may stand in a chain only if both of
/// its ends are of edition 2024. `was_block` says that it ended in a block of the user's.
pub fn keep_edition(scrutinee: &mut Expr, was_block: bool, keyword: Span) {
    match last_operand(scrutinee) {
        // Those of a fragment are generated.
        Expr::Paren(ExprParen { paren_token, .. }) => {
            *paren_token = token::Paren(spans::blend(paren_token.span.join(), keyword));
        }
        // The block itself must keep its edition, for the sake of its temporaries.
        block @ Expr::Block(_) if !was_block => {
            let local = Ident::new("__probe_value", generated(keyword));
            pass_through(block, &local, TokenStream::new(), keyword);
        }
        _ => {}
    }
}

/// Turns `value` into `match value { local => { code; local } }`, which has the edition of `span`.
pub fn pass_through(value: &mut Expr, local: &Ident, code: TokenStream, span: Span) {
    let arm = quote_spanned!(generated(span)=> #local => { #code #local });
    let scrutinee = parenthesised(take(value), generated(span));
    *value = Expr::Verbatim(quote_spanned!(span=> match #scrutinee { #arm }));
}

/// The innermost operand that `expr` ends with.
pub fn last_operand(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Assign(syn::ExprAssign { right: last, .. })
        | Expr::Binary(syn::ExprBinary { right: last, .. })
        | Expr::Break(syn::ExprBreak { expr: Some(last), .. })
        | Expr::Group(syn::ExprGroup { expr: last, .. })
        | Expr::Range(syn::ExprRange { end: Some(last), .. })
        | Expr::Reference(syn::ExprReference { expr: last, .. })
        | Expr::Return(syn::ExprReturn { expr: Some(last), .. })
        | Expr::Unary(syn::ExprUnary { expr: last, .. }) => last_operand(last),
        _ => expr,
    }
}

/// Whether a block would take the start of `expr` for a statement: `name! {}`, `unsafe { x } + 1`.
/// syn would put parentheses round that start alone, which moves the location of a panic.
fn starts_like_a_statement(expr: &Expr) -> bool {
    match position::leftmost(expr) {
        Expr::Macro(call) => matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)),
        start => is_block_like(start) && !is_block_like(expr),
    }
}

pub fn is_block_like(expr: &Expr) -> bool {
    use Expr::{Block, Const, ForLoop, If, Loop, Match, Unsafe, While};
    matches!(
        expr,
        Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)
    )
}

pub fn parenthesised(expr: Expr, span: Span) -> Expr {
    Expr::Paren(ExprParen {
        attrs: Vec::new(),
        paren_token: token::Paren(span),
        expr: Box::new(expr),
    })
}

/// Hides the user's delimiters from `unused_parens` and `unused_braces` before `expr` moves to a
/// place where they are not needed.
pub fn shield(expr: &mut Expr, place: Span) {
    if let Expr::Group(fragment) = expr {
        shield(&mut fragment.expr, place);
    } else if matches!(expr, Expr::Paren(_) | Expr::Block(_)) {
        *expr = parenthesised(take(expr), generated(place));
    }
}

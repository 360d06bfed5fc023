//! Where syntax starts and ends, and whether the user wrote it.
//!
//! `Spanned` would print a whole statement to find its ends, at every level of nesting.

use crate::Rule;
use crate::census::Point;
use crate::spans;
use proc_macro2::{LineColumn, Span, TokenTree};
use quote::ToTokens;
use std::borrow::Cow;
use std::ops::Range;
use syn::{Expr, Label, Macro, Member, Path, QSelf};

/// A stretch of a source file. Columns start at 0 here, as in proc-macro2.
#[derive(Clone)]
pub struct Section {
    pub file: String,
    pub start: LineColumn,
    pub end: LineColumn,
    first: Span,
    last: Span,
}

/// The lines of a macro's rule. The other tokens of its expansion come from the call.
#[derive(Clone)]
pub struct Template {
    pub rule: Rule,
    /// Whether the call is in a file that `cargo probe` knows. A doc test has the name of its
    /// source file, and lines of its own.
    pub knows_caller: bool,
}

impl Template {
    pub fn has(&self, span: Span) -> bool {
        // The rule was compiled from a text that is gone, unlike the doc test.
        self.rule.has(span) && (self.knows_caller || spans::source_text(span).is_none())
    }

    /// Whether either end of `section` is in the rule.
    pub fn holds(&self, section: &Section) -> bool {
        self.has(section.first) || self.has(section.last)
    }

    /// `section`, or if just one of its ends is in the rule, that end. It is then the same in every
    /// expansion.
    pub fn confine(&self, section: &Section) -> Section {
        match [section.first, section.last].map(|end| self.has(end).then_some(end)) {
            [Some(end), None] | [None, Some(end)] => Section::between(end, end),
            [None, None] if !self.knows_caller => {
                Section { file: String::new(), ..section.clone() }
            }
            _ => section.clone(),
        }
    }
}

impl Section {
    pub fn between(first: Span, last: Span) -> Self {
        let (file, start, end) = (spans::file(first), spans::start(first), spans::end(last));
        // In a macro's expansion the two tokens can come from different places.
        let end = if end >= start && spans::file(last) == file { end } else { spans::end(first) };
        Self { file, start, end, first, last }
    }

    pub fn first_span(&self) -> Span {
        self.first
    }

    pub fn extent(&self) -> Range<Point> {
        point(self.start)..point(self.end)
    }

    pub fn of_expr(expr: &Expr) -> Self {
        Self::between(first_token(expr).span, last_span(expr))
    }

    pub fn of_tokens(syntax: &impl ToTokens) -> Self {
        Self::between(first_of(syntax).span, last_of(syntax))
    }
}

pub fn point(at: LineColumn) -> Point {
    (at.line as u32, at.column as u32 + 1)
}

pub struct Token {
    pub span: Span,
    text: Cow<'static, str>,
}

impl Token {
    pub fn new(span: Span, text: &'static str) -> Self {
        Self { span, text: text.into() }
    }

    /// Whether the source has this token where its span says. Code that another attribute made
    /// borrows the user's spans, and would show as lines that never ran.
    pub fn is_written(&self) -> bool {
        // async-trait renames `self` to `__self`, and `$` starts a fragment.
        fn plain(text: &str) -> &str {
            text.trim_start_matches("r#").trim_start_matches('_')
        }
        spans::source_text(self.span).is_none_or(|source| {
            let (source, text) = (plain(&source), plain(&self.text));
            let is_word = text.starts_with(char::is_alphabetic);
            source.starts_with('$')
                || if is_word { source == text } else { source.starts_with(text) }
        })
    }
}

/// The first token after the expression's attributes.
pub fn first_token(expr: &Expr) -> Token {
    own_first_token(leftmost(expr))
}

/// The innermost expression that `expr` starts with.
pub fn leftmost(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Assign(inner) => &inner.left,
            Expr::Await(inner) => &inner.base,
            Expr::Binary(inner) => &inner.left,
            Expr::Call(inner) => &inner.func,
            Expr::Cast(inner) => &inner.expr,
            Expr::Field(inner) => &inner.base,
            Expr::Group(inner) => &inner.expr,
            Expr::Index(inner) => &inner.expr,
            Expr::MethodCall(inner) => &inner.receiver,
            Expr::Try(inner) => &inner.expr,
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => start,
            _ => return expr,
        };
    }
}

fn own_first_token(expr: &Expr) -> Token {
    let labelled = |label: &Option<Label>, span, text| match label {
        Some(label) => Token::new(label.name.apostrophe, "'"),
        None => Token::new(span, text),
    };
    match expr {
        Expr::Array(inner) => Token::new(inner.bracket_token.span.open(), "["),
        Expr::Async(inner) => Token::new(inner.async_token.span, "async"),
        Expr::Block(inner) => labelled(&inner.label, inner.block.brace_token.span.open(), "{"),
        Expr::Break(inner) => Token::new(inner.break_token.span, "break"),
        Expr::Closure(inner) => match (inner.asyncness, inner.capture) {
            (Some(keyword), _) => Token::new(keyword.span, "async"),
            (_, Some(keyword)) => Token::new(keyword.span, "move"),
            _ => Token::new(inner.inputs_begin.span, "|"),
        },
        Expr::Const(inner) => Token::new(inner.const_token.span, "const"),
        Expr::Continue(inner) => Token::new(inner.continue_token.span, "continue"),
        Expr::ForLoop(inner) => labelled(&inner.label, inner.for_token.span, "for"),
        Expr::If(inner) => Token::new(inner.if_token.span, "if"),
        Expr::Let(inner) => Token::new(inner.let_token.span, "let"),
        Expr::Lit(inner) => first_of(&inner.lit),
        Expr::Loop(inner) => labelled(&inner.label, inner.loop_token.span, "loop"),
        Expr::Macro(inner) => path_start(&None, &inner.mac.path),
        Expr::Match(inner) => Token::new(inner.match_token.span, "match"),
        Expr::Paren(inner) => Token::new(inner.paren_token.span.open(), "("),
        Expr::Path(inner) => path_start(&inner.qself, &inner.path),
        Expr::RawAddr(inner) => Token::new(inner.and_token.span, "&"),
        Expr::Reference(inner) => Token::new(inner.and_token.span, "&"),
        Expr::Repeat(inner) => Token::new(inner.bracket_token.span.open(), "["),
        Expr::Return(inner) => Token::new(inner.return_token.span, "return"),
        Expr::Struct(inner) => path_start(&inner.qself, &inner.path),
        Expr::Tuple(inner) => Token::new(inner.paren_token.span.open(), "("),
        Expr::Unary(inner) => first_of(&inner.op),
        Expr::Unsafe(inner) => Token::new(inner.unsafe_token.span, "unsafe"),
        Expr::While(inner) => labelled(&inner.label, inner.while_token.span, "while"),
        other => first_of(other),
    }
}

pub fn path_start(qself: &Option<QSelf>, path: &Path) -> Token {
    match (qself, path.leading_colon, path.segments.first()) {
        (Some(qself), ..) => Token::new(qself.lt_token.span, "<"),
        (_, None, Some(first)) => {
            Token { span: first.ident.span(), text: first.ident.to_string().into() }
        }
        _ => first_of(path),
    }
}

pub fn last_span(mut expr: &Expr) -> Span {
    loop {
        expr = match expr {
            Expr::Assign(inner) => &inner.right,
            Expr::Binary(inner) => &inner.right,
            Expr::Closure(inner) => &inner.body,
            Expr::Group(inner) => &inner.expr,
            Expr::Let(inner) => &inner.expr,
            Expr::RawAddr(inner) => &inner.expr,
            Expr::Reference(inner) => &inner.expr,
            Expr::Unary(inner) => &inner.expr,
            Expr::If(syn::ExprIf { else_branch: Some((_, last)), .. })
            | Expr::Break(syn::ExprBreak { expr: Some(last), .. })
            | Expr::Range(syn::ExprRange { end: Some(last), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(last), .. }) => last,
            _ => return own_last_span(expr),
        };
    }
}

fn own_last_span(expr: &Expr) -> Span {
    match expr {
        Expr::Array(inner) => inner.bracket_token.span.close(),
        Expr::Await(inner) => inner.await_token.span,
        Expr::Call(inner) => inner.paren_token.span.close(),
        Expr::Cast(inner) => last_of(&inner.ty),
        Expr::Field(inner) => match &inner.member {
            Member::Named(name) => name.span(),
            Member::Unnamed(index) => index.span,
        },
        Expr::Index(inner) => inner.bracket_token.span.close(),
        Expr::Macro(inner) => macro_end(&inner.mac),
        Expr::Match(inner) => inner.brace_token.span.close(),
        Expr::MethodCall(inner) => inner.paren_token.span.close(),
        Expr::Paren(inner) => inner.paren_token.span.close(),
        Expr::Repeat(inner) => inner.bracket_token.span.close(),
        Expr::Struct(inner) => inner.brace_token.span.close(),
        Expr::Try(inner) => inner.question_token.span,
        Expr::Tuple(inner) => inner.paren_token.span.close(),
        Expr::Async(syn::ExprAsync { block, .. })
        | Expr::Block(syn::ExprBlock { block, .. })
        | Expr::ForLoop(syn::ExprForLoop { body: block, .. })
        | Expr::If(syn::ExprIf { then_branch: block, .. })
        | Expr::Loop(syn::ExprLoop { body: block, .. })
        | Expr::Unsafe(syn::ExprUnsafe { block, .. })
        | Expr::While(syn::ExprWhile { body: block, .. }) => block.brace_token.span.close(),
        other => last_of(other),
    }
}

pub fn macro_end(call: &Macro) -> Span {
    call.delimiter.span().close()
}

fn first_of(syntax: &impl ToTokens) -> Token {
    match syntax.to_token_stream().into_iter().next() {
        Some(TokenTree::Group(group)) => Token::new(group.span_open(), ""),
        Some(token) => Token { span: token.span(), text: token.to_string().into() },
        None => Token::new(Span::call_site(), ""),
    }
}

fn last_of(syntax: &impl ToTokens) -> Span {
    syntax.to_token_stream().into_iter().last().map_or_else(Span::call_site, |token| token.span())
}

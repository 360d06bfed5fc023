//! Keeps the grouping of `macro_rules!` fragments.
//!
//! A fragment arrives in an invisible group, which the compiler ignores once a procedural macro
//! has handled it: with `$e` as `1 + 2`, `$e * 10` would become 21. Where that matters, the
//! grouping is written out: as parentheses, a turbofish or a semicolon.

use crate::emit::{generated, is_block_like};
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::Parser;
use syn::{Expr, Pat, PathArguments, Token, Type, TypePath};

/// Protects the fragments among `tokens`, but not those inside visible groups.
pub fn protect_shallow(tokens: &[TokenTree]) -> TokenStream {
    protect(tokens, false).unwrap_or_else(|| tokens.iter().cloned().collect())
}

/// Protects the fragments at every depth.
pub fn protect_deep(stream: TokenStream) -> TokenStream {
    protect_stream(stream.clone()).unwrap_or(stream)
}

fn protect_stream(stream: TokenStream) -> Option<TokenStream> {
    protect(&stream.into_iter().collect::<Vec<_>>(), true)
}

/// Returns `None` if nothing needs to change.
fn protect(tokens: &[TokenTree], deep: bool) -> Option<TokenStream> {
    let mut replacements = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let is_fragment = group.delimiter() == Delimiter::None;
        if !is_fragment && (!deep || tokens::opens_opaque_group(&tokens[..at])) {
            continue;
        }
        let contents = protect_stream(group.stream());
        let visible = is_fragment.then(|| {
            let contents = contents.clone().unwrap_or_else(|| group.stream());
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let inner = contents.clone().into_iter().collect();
            Fragment { before, inner, contents, after }.written_out(generated(group.span()))
        });
        let refilled =
            contents.map(|contents| TokenTree::from(tokens::refilled(group, contents)).into());
        replacements.extend(visible.flatten().or(refilled).map(|new: TokenStream| (at, new)));
    }
    if replacements.is_empty() {
        return None;
    }
    let mut replacements = replacements.into_iter().peekable();
    let mut protected = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        match replacements.next_if(|(replaced, _)| *replaced == at) {
            Some((_, new)) => protected.extend(new),
            None => protected.extend([token.clone()]),
        }
    }
    Some(protected)
}

/// A fragment among its neighbours. Its kind is lost, so it is judged by how it parses.
struct Fragment<'a> {
    before: &'a [TokenTree],
    contents: TokenStream,
    /// The tokens of `contents`.
    inner: Vec<TokenTree>,
    after: &'a [TokenTree],
}

impl Fragment<'_> {
    /// Tokens that mean the same without the invisible group, if its contents alone do not.
    fn written_out(&self, span: Span) -> Option<TokenStream> {
        let contents = &self.contents;
        // Most fragments are one token, which needs no parsing.
        let expr = (self.inner.len() > 1).then(|| syn::parse2(contents.clone()).ok()).flatten();
        let has_attribute = self.inner.first().is_some_and(|first| is_punct(first, '#'));
        if self.lacks_semicolon(expr.as_ref()) {
            Some(quote_spanned!(span=> #contents;))
        } else if self.is_let()
            || has_attribute && expr.is_some()
            || self.is_block_before_statement(expr.as_ref())
        {
            Some(contents.clone())
        } else if self.needs_parentheses(expr.as_ref()) {
            Some(quote_spanned!(span=> (#contents)))
        } else {
            self.with_turbofish(span)
        }
    }

    fn precedes(&self, characters: &str) -> bool {
        self.after.first().is_some_and(|next| characters.chars().any(|it| is_punct(next, it)))
    }

    fn is_let(&self) -> bool {
        let is_attribute =
            |token| is_punct(token, '#') || tokens::group(token, Delimiter::Bracket).is_some();
        self.inner.iter().find(|token| !is_attribute(token)).is_some_and(|it| is_word(it, &["let"]))
    }

    /// A `$s:stmt` is whole without a semicolon, and arrives without one.
    fn lacks_semicolon(&self, expr: Option<&Expr>) -> bool {
        if self.is_let() {
            return !self.precedes(";") && !self.inner.last().is_some_and(|it| is_punct(it, ';'));
        }
        let is_jump =
            matches!(&self.inner[..], [it] if is_word(it, &["break", "continue", "return"]));
        let needs_one = is_jump || expr.is_some_and(|expr| !ends_a_statement(expr));
        needs_one && self.is_before_statement(expr)
    }

    /// syn wants a semicolon after an invisible group, whatever it holds.
    fn is_block_before_statement(&self, expr: Option<&Expr>) -> bool {
        let is_block =
            matches!(&self.inner[..], [it] if tokens::group(it, Delimiter::Brace).is_some());
        (is_block || expr.is_some_and(ends_a_statement)) && self.is_before_statement(expr)
    }

    /// Whether it starts a statement, and what follows it can only start the next.
    fn is_before_statement(&self, expr: Option<&Expr>) -> bool {
        let statement_follows = match self.after.first() {
            Some(word @ TokenTree::Ident(_)) => !is_word(word, &["as", "else"]),
            Some(TokenTree::Group(group)) => match group.delimiter() {
                Delimiter::Brace => !matches!(expr, Some(Expr::Path(_))),
                delimiter => delimiter == Delimiter::None,
            },
            Some(other) => matches!(other, TokenTree::Literal(_)) || self.precedes("#'"),
            None => false,
        };
        statement_follows && self.starts_a_statement()
    }

    fn starts_a_statement(&self) -> bool {
        // In `if $condition $block` a keyword comes before the row of fragments.
        let is_fragment = |token| tokens::group(token, Delimiter::None).is_some();
        let is_boundary = match self.before.iter().rfind(|token| !is_fragment(token)) {
            Some(TokenTree::Group(group)) => group.delimiter() != Delimiter::Parenthesis,
            Some(token) => is_punct(token, ';'),
            None => true,
        };
        // `$pattern if guard =>` looks the same at its start.
        let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '=') && is_punct(&pair[1], '>');
        is_boundary && !self.after.windows(2).any(is_arrow)
    }

    fn needs_parentheses(&self, expr: Option<&Expr>) -> bool {
        let has = |character| self.inner.iter().any(|token| is_punct(token, character));
        let is_receiver =
            matches!(self.after, [dot, TokenTree::Ident(_), ..] if is_punct(dot, '.'));
        let is_operand =
            matches!(self.after.first(), Some(TokenTree::Punct(_))) && !self.precedes(";,#'");
        // In `1 as $t << 3` the shift would start the type's arguments.
        if self.precedes("<") && self.before.last().is_some_and(|last| is_word(last, &["as"])) {
            return true;
        }
        match &self.inner[..] {
            [] => return false,
            [TokenTree::Literal(literal)] => {
                return is_receiver && literal.to_string().starts_with('-');
            }
            // Range patterns and const arguments take a negative literal, but no parentheses.
            [minus, TokenTree::Literal(_)] if is_punct(minus, '-') => return is_receiver,
            [first, ..] if is_word(first, &["dyn", "impl"]) => {
                return has('+') && syn::parse2::<Type>(self.contents.clone()).is_ok();
            }
            // In parentheses, the patterns `..` and `rest @ ..` would stand for a tuple.
            [first, second] | [.., TokenTree::Punct(_), first, second]
                if is_punct(first, '.') && is_punct(second, '.') =>
            {
                return is_receiver;
            }
            [_] => return false,
            _ => {}
        }
        match expr {
            // It may be a statement, which parentheses would make need a semicolon.
            Some(expr) if ends_a_statement(expr) => is_operand,
            Some(Expr::Path(_) | Expr::Macro(_)) => false,
            Some(_) => true,
            None => {
                (has('|') || has('@'))
                    && Pat::parse_multi_with_leading_vert.parse2(self.contents.clone()).is_ok()
            }
        }
    }

    /// `Some<u8>` as `Some::<u8>`, which can start an expression or a pattern, as in `$path(1)`.
    fn with_turbofish(&self, span: Span) -> Option<TokenStream> {
        if !self.inner.iter().any(|token| is_punct(token, '<')) {
            return None;
        }
        let mut path: TypePath = syn::parse2(self.contents.clone()).ok()?;
        for segment in &mut path.path.segments {
            if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                arguments.colon2_token.get_or_insert(Token![::](span));
            }
        }
        Some(path.into_token_stream())
    }
}

/// Whether `expr` is a whole statement without a semicolon.
fn ends_a_statement(expr: &Expr) -> bool {
    match expr {
        Expr::Macro(call) => matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)),
        _ => is_block_like(expr),
    }
}

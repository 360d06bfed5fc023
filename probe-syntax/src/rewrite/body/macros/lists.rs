//! Arguments that are expressions among punctuation: format arguments, fields and JSON.

use super::{Call, Rewriter};
use crate::emit::{self, generated};
use crate::known_macros;
use crate::position::{first_token, leftmost};
use crate::tokens::{group, refilled};
use proc_macro2::{Delimiter, Group, Ident, Punct, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Expr, Lit, Result, Token, token};

pub enum Part {
    /// What stays as it is.
    Tokens(TokenStream),
    Code(Box<Expr>),
    Nested(Group, Vec<Part>),
}

impl Part {
    pub fn kept(syntax: impl ToTokens) -> Self {
        Self::Tokens(syntax.into_token_stream())
    }
}

impl ToTokens for Part {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Tokens(kept) => kept.to_tokens(tokens),
            Self::Code(expr) => expr.to_tokens(tokens),
            Self::Nested(group, parts) => refilled(group, quote!(#(#parts)*)).to_tokens(tokens),
        }
    }
}

/// How a logging macro differs from a plain list.
#[derive(Clone, Copy)]
struct Fields {
    /// How many arguments without a name go into a static.
    constants: usize,
    /// Whether `target:` and `name:` do, as with tracing.
    has_constant_labels: bool,
}

impl Rewriter<'_> {
    /// `constants` is set for a macro that takes fields.
    pub(super) fn list(
        &mut self,
        call: &mut Call,
        constants: Option<usize>,
    ) -> Option<TokenStream> {
        let fields = constants.map(|constants| {
            let is_tracing =
                known_macros::may_come_from(&call.written.path, "tracing", self.options);
            Fields { constants, has_constant_labels: is_tracing }
        });
        let parts = call.parse(|input| list(input, fields))?;
        call.is_visited = true;
        Some(self.parts(parts))
    }

    pub(super) fn json(&mut self, call: &mut Call) -> Option<TokenStream> {
        let parts = call.parse(json)?;
        call.is_visited = true;
        Some(self.parts(parts))
    }

    pub(super) fn dbg(&mut self, call: &mut Call) -> Option<TokenStream> {
        let before = self.insertions();
        let probed = self.list(call, None)?;
        if self.insertions() != before {
            self.use_stand_in(call);
        }
        let (probed, written) = (call.restore(probed), &call.written.tokens);
        // Restoring the whole would open what was written.
        call.is_2015 = false;
        Some(quote!(dbg (#probed) (#written)))
    }

    pub(super) fn parts(&mut self, mut parts: Vec<Part>) -> TokenStream {
        self.visit_parts(&mut parts);
        quote!(#(#parts)*)
    }

    fn visit_parts(&mut self, parts: &mut [Part]) {
        for part in parts {
            match part {
                Part::Tokens(_) => {}
                Part::Code(expr) => self.argument(expr),
                Part::Nested(_, parts) => self.visit_parts(parts),
            }
        }
    }

    /// To `json!` and tracing, new braces at the start would mean an object or a set of fields.
    fn argument(&mut self, expr: &mut Expr) {
        let is_block = |expr: &Expr| matches!(leftmost(expr), Expr::Block(_));
        let (was_block, place) = (is_block(expr), first_token(expr).span);
        self.visit_expr_mut(expr);
        if is_block(expr) && !was_block {
            *expr = emit::parenthesised(emit::take(expr), generated(place));
        }
    }
}

pub fn plain(input: ParseStream) -> Result<Vec<Part>> {
    list(input, None)
}

fn list(input: ParseStream, mut fields: Option<Fields>) -> Result<Vec<Part>> {
    let (mut parts, mut has_message) = (Vec::new(), false);
    while !input.is_empty() {
        let (mut is_named, mut is_constant) = (true, false);
        if let Some(key) = attempt(input, key) {
            parts.push(Part::Tokens(key));
        } else if input.peek(Ident::peek_any) && input.peek2(Token![:]) && !input.peek2(Token![::])
        {
            let (label, colon) = (Ident::parse_any(input)?, input.parse::<Token![:]>()?);
            is_constant = fields.is_some_and(|it| it.has_constant_labels) && label != "parent";
            parts.push(Part::kept(quote!(#label #colon)));
        } else {
            is_named = false;
        }
        if input.peek(Token![?]) || input.peek(Token![%]) {
            parts.push(Part::kept(input.parse::<Punct>()?));
        }
        if let Some(Fields { constants: left @ 1.., .. }) = fields.as_mut().filter(|_| !is_named) {
            *left -= 1;
            is_constant = true;
        }
        has_message |= !is_named && !is_constant && input.peek(Lit);

        let may_be_fields = fields.filter(|_| !is_named && !has_message);
        let set = may_be_fields.and_then(|fields| {
            let fields = Some(Fields { constants: 0, ..fields });
            attempt(input, |input| nested(input, Delimiter::Brace, |input| list(input, fields)))
        });
        if let Some(set) = set {
            parts.push(set);
        } else if !is_at_separator(input) {
            let expr = input.parse()?;
            parts.push(if is_constant { Part::kept(expr) } else { Part::Code(expr) });
        }
        if !is_at_separator(input) {
            return Err(input.error("expected a separator"));
        }
        parts.push(Part::kept(input.parse::<Option<TokenTree>>()?));
    }
    Ok(parts)
}

/// What names an argument: `width =`, `http.status =`, `"a b" =`, `{ NAME } =`, log's `key:? =` and
/// `key:?`, or the `let name =` of tokio's `pin!`.
fn key(input: ParseStream) -> Result<TokenStream> {
    let mut key = input.parse::<Option<Token![let]>>()?.into_token_stream();
    if input.peek(Lit) || input.peek(token::Brace) {
        input.parse::<TokenTree>()?.to_tokens(&mut key);
    } else {
        Ident::parse_any(input)?.to_tokens(&mut key);
        while input.peek(Token![.]) {
            input.parse::<Token![.]>()?.to_tokens(&mut key);
            Ident::parse_any(input)?.to_tokens(&mut key);
        }
    }
    let has_capture = input.peek(Token![:])
        && (input.peek2(Token![?]) || input.peek2(Token![%]) || input.peek2(syn::Ident));
    if has_capture {
        key.extend([input.parse::<TokenTree>()?, input.parse()?]);
    }
    if input.peek(Token![==]) {
        return Err(input.error("a comparison"));
    } else if !(has_capture && is_at_separator(input)) {
        input.parse::<Token![=]>()?.to_tokens(&mut key);
    }
    Ok(key)
}

/// A value, or the contents of an array or an object.
fn json(input: ParseStream) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    while !input.is_empty() {
        let structure = [Delimiter::Brace, Delimiter::Bracket]
            .into_iter()
            .find_map(|delimiter| attempt(input, |input| nested(input, delimiter, json)));
        parts.push(structure.map_or_else(|| input.parse().map(Part::Code), Ok)?);
        if !(input.is_empty() || input.peek(Token![,]) || input.peek(Token![:])) {
            return Err(input.error("expected a separator"));
        }
        parts.push(Part::kept(input.parse::<Option<TokenTree>>()?));
    }
    Ok(parts)
}

/// A group that is a whole argument.
fn nested(
    input: ParseStream,
    delimiter: Delimiter,
    contents: impl FnOnce(ParseStream) -> Result<Vec<Part>>,
) -> Result<Part> {
    match group(&input.parse()?, delimiter) {
        Some(group) if is_at_separator(input) => {
            Ok(Part::Nested(group.clone(), contents.parse2(group.stream())?))
        }
        _ => Err(input.error("expected a group")),
    }
}

fn is_at_separator(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,]) || input.peek(Token![;])
}

/// Moves on only if `parser` succeeds.
fn attempt<T>(input: ParseStream, parser: impl FnOnce(ParseStream) -> Result<T>) -> Option<T> {
    let fork = input.fork();
    parser(&fork).ok().inspect(|_| input.advance_to(&fork))
}

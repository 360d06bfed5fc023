//! Rewrites the body of one function.

use super::body::{Obstacle, Rewriter};
use super::constants::Constant;
use super::{copies, dormant, locals};
use crate::item::{self, Item};
use crate::options::Options;
use crate::position::Section;
use crate::table::Table;
use crate::tokens::is_word;
use crate::{attributes, emit, fragments, keywords};
use probe_model::UnmeasuredReason;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, Meta, Stmt, token};

/// The new contents of the function's braces, or `None` if they stay as they are.
pub fn rewrite(function: &Item, body: &Group, options: &Options) -> Option<TokenStream> {
    if emit::declares_unit(body.stream()) {
        return None;
    }
    let (section, is_const) = (section_of(function, body, options)?, may_be_const(function));
    if options.lessons().is_some_and(|it| locals::is_left_out(function, &section, options, it)) {
        return Some(quote!(loop {}));
    }
    // The user's own tools cannot see into a `const fn`, but `cargo probe` can.
    let mut options = options.clone();
    options.recorded |= is_const && options.replaces_recorded && options.compilation.counts_const;
    let options = &options;
    let unmeasured = |reason| Table::unmeasured(reason, &section).declaration(options);

    let is_naked = |token: &_| is_word(token, &["naked"]);
    if function.attributes.iter().any(|attribute| attribute.mentions(is_naked)) {
        return Some(prepend(unmeasured(UnmeasuredReason::Naked), body));
    }
    let is_hidden = options.template.is_some() || is_const && options.counts_const();
    if is_hidden && options.compilation.spares(&body.stream()) {
        return Some(prepend(unmeasured(UnmeasuredReason::BrokeBuild), body));
    }
    let Some(mut parsed) = Parsed::new(body) else {
        return Some(prepend(unmeasured(UnmeasuredReason::UnknownSyntax), body));
    };
    let block = &mut parsed.block;
    let trial = options.lessons().filter(|it| it.trial.is_some() && !is_const);
    let declaration = if let Some(lessons) = trial {
        // Probes change nothing that a trial asks about.
        let loans = locals::lend(block, &section, function, options, lessons);
        Constant::already_listed(options).visit_block_mut(block);
        loans.map(|it| it.imports).unwrap_or_default()
    } else if is_const && !options.counts_const() {
        Constant::already_listed(options).visit_block_mut(block);
        unmeasured(UnmeasuredReason::ConstFn)
    } else {
        let declared_before = options.declared.borrow().len();
        let has_two_bodies =
            options.is_dormant() && copies::can_copy(function, body.stream(), options);
        let plain = has_two_bodies.then(|| block.clone());
        let table = Rewriter::function(block, &section, function, is_const, options);
        let mut table =
            match table.inspect_err(|_| options.declared.borrow_mut().truncate(declared_before)) {
                Ok(table) => table,
                Err(Obstacle::ProbedAlready) => return None,
                Err(Obstacle::LongChain) => {
                    return Some(prepend(unmeasured(UnmeasuredReason::LongChain), body));
                }
            };
        if !function.has_return_type() {
            separate_last_call(block);
        }
        if let Some(plain) = plain.filter(|_| table.has_slots()) {
            dormant::choose_between(block, &plain, function, options);
            table.mark_dormant();
        }
        if table.has_slots() { table.declaration(options) } else { TokenStream::new() }
    };
    Some(parsed.print(declaration))
}

/// In a macro's rule, a visibility or a body may come from the call.
fn section_of(function: &Item, body: &Group, options: &Options) -> Option<Section> {
    let keyword = function.head.iter().position(|token| is_word(token, &["fn"]))?;
    let is_own = |span| options.template.as_ref().is_some_and(|template| template.has(span));
    let mut starts = function.head[..=keyword].iter().map(TokenTree::span);
    let first = starts.find(|&span| is_own(span) == is_own(function.head[keyword].span()))?;
    let is_whole = is_own(first) == is_own(body.span_close());
    Some(Section::between(first, if is_whole { body.span_close() } else { first }))
}

/// The contents of a pair of braces.
pub(super) struct Parsed {
    attributes: Vec<Attribute>,
    pub block: Block,
    is_2015: bool,
}

impl Parsed {
    pub fn new(braces: &Group) -> Option<Self> {
        let tokens = fragments::protect_deep(braces.stream());
        let as_written = parse(tokens.clone());
        let is_2015 = as_written.is_none();
        let (attributes, stmts) = as_written.or_else(|| parse(keywords::modernise(tokens)))?;
        let block = Block { brace_token: token::Brace(braces.span()), stmts };
        Some(Self { attributes, block, is_2015 })
    }

    pub fn print(&self, declaration: TokenStream) -> TokenStream {
        let (attributes, statements) = (&self.attributes, &self.block.stmts);
        let contents = quote!(#(#attributes)* #declaration #(#statements)*);
        if self.is_2015 { keywords::restore(contents) } else { contents }
    }
}

/// An attribute that expands after ours can add the `const`, as `#[rustversion::attr(.., const)]`
/// and `#[const_fn]` do.
fn may_be_const(function: &Item) -> bool {
    let adds_const = |meta: &Meta| {
        let is_last = |last: TokenTree| is_word(&last, &["const"]);
        meta.path().segments.last().is_some_and(|name| name.ident == "const_fn")
            || matches!(meta, Meta::List(list) if list.tokens.clone().into_iter().last().is_some_and(is_last))
    };
    let mut is_const = function.has_qualifier("const");
    for attribute in &function.attributes {
        if attribute.mentions(|token| is_word(token, &["const", "const_fn"]))
            && let Some(meta) = attribute.meta()
        {
            attributes::each_applied(&meta, &mut |_, meta| is_const |= adds_const(meta));
        }
    }
    is_const
}

/// Turns a last `call();` into `match () { () => { call(); } }`. If the call's type is uninhabited,
/// `unreachable_code` reports what follows it up to the next jump, which would be the drop of the
/// function's guard. An arm ends in a jump.
fn separate_last_call(body: &mut Block) {
    let Some(last) = body.stmts.last_mut() else { return };
    if let Stmt::Expr(call @ (Expr::Call(_) | Expr::MethodCall(_)), Some(semicolon)) = last
        && attributes::of_expr(call).is_some_and(|attributes| attributes.is_empty())
    {
        let span = emit::generated(semicolon.span);
        *last = emit::statements(quote_spanned!(span=> match () { () => { #last } }));
    }
}

fn parse(body: TokenStream) -> Option<(Vec<Attribute>, Vec<Stmt>)> {
    let contents =
        |input: ParseStream| Ok((Attribute::parse_inner(input)?, Block::parse_within(input)?));
    contents.parse2(body).ok()
}

/// Puts `declaration` at the start of a body without parsing it.
fn prepend(declaration: TokenStream, body: &Group) -> TokenStream {
    let tokens: Vec<TokenTree> = body.stream().into_iter().collect();
    let (attributes, rest) = tokens.split_at(item::inner_attributes_length(&tokens));
    let rest = fragments::protect_shallow(rest);
    quote!(#(#attributes)* #declaration #rest)
}

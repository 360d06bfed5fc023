//! Rewrites one function. Its signature and attributes are never touched.

use crate::body::Rewriter;
use crate::constants::Constant;
use crate::item::{self, Item};
use crate::options::Options;
use crate::position::Section;
use crate::table::Table;
use crate::tokens::is_word;
use crate::{fragments, keywords};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Stmt, token};

/// The new contents of the function's braces, or `None` if they stay as they are.
pub fn rewrite(function: &Item, body: &Group, options: &Options) -> Option<TokenStream> {
    let section = Section::between(function.head.first()?.span(), body.span_close());
    let unmeasured = |reason| Table::unmeasured(reason, &section).declaration(options);

    let is_naked = |token: &_| is_word(token, &["naked"]);
    if function.attributes.iter().any(|attribute| attribute.mentions(is_naked)) {
        return Some(prepend(unmeasured("Naked"), body));
    }
    let Some((attributes, stmts)) = parse(body) else {
        return Some(prepend(unmeasured("UnknownSyntax"), body));
    };
    let mut block = Block { brace_token: token::Brace(body.span()), stmts };
    let declaration = if function.has_qualifier("const") {
        Constant::already_listed(options).visit_block_mut(&mut block);
        unmeasured("ConstFn")
    } else {
        let is_async = function.has_qualifier("async");
        let table = Rewriter::function(&mut block, &section, is_async, options)?;
        if table.has_slots() { table.declaration(options) } else { TokenStream::new() }
    };
    let statements = block.stmts;
    Some(quote!(#(#attributes)* #declaration #(#statements)*))
}

fn parse(body: &Group) -> Option<(Vec<Attribute>, Vec<Stmt>)> {
    let contents =
        |input: ParseStream| Ok((Attribute::parse_inner(input)?, Block::parse_within(input)?));
    let tokens = fragments::protect_deep(body.stream());
    let in_2015 = |_| contents.parse2(keywords::as_raw_identifiers(tokens.clone()));
    contents.parse2(tokens.clone()).or_else(in_2015).ok()
}

/// Puts `declaration` at the start of a body without parsing it.
fn prepend(declaration: TokenStream, body: &Group) -> TokenStream {
    let tokens: Vec<TokenTree> = body.stream().into_iter().collect();
    let (attributes, rest) = tokens.split_at(item::inner_attributes_length(&tokens));
    let rest = fragments::protect_shallow(rest);
    quote!(#(#attributes)* #declaration #rest)
}

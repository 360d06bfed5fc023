//! Mutants that replace a function's body with a value.

use super::{Change, Rewriter, Site, values};
use crate::census::Hazard;
use crate::emit;
use crate::item::{Item, inner_attributes_length};
use crate::position::{Section, Token};
use crate::tokens::is_word;
use probe_model::MutantKind;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, ReturnType, Signature, Type};

impl Rewriter<'_> {
    /// `is_boxed_future` says that an attribute has turned an `async fn` into one that returns a future.
    pub(in crate::rewrite::body) fn plan_body(
        &mut self,
        function: &Item,
        is_boxed_future: bool,
    ) -> Option<Site> {
        let braces = function.body.as_ref().filter(|_| self.mutator.is_some())?;
        let code = Vec::from_iter(braces.stream());
        if inner_attributes_length(&code) > 0 || !Token::new(braces.span_open(), "{").is_written() {
            return None;
        }
        let output = output_of(function)?;
        let output = if is_boxed_future { values::associated(&output, "Output")? } else { &output };
        let bare = |text: &str| text.replace(' ', "");
        let written =
            if code.is_empty() { "()".into() } else { bare(&braces.stream().to_string()) };
        let section = Section::between(braces.span_open(), braces.span_close());
        let values = values::of(output).into_iter().filter(|value| bare(value) != written);
        let changes = values.map(|value| Change::new(MutantKind::Body, &section, value)).collect();
        self.mutation_site(&section, Hazard::None, changes)
    }

    pub(in crate::rewrite::body) fn replace_body(&self, site: &Site, body: &mut Block) {
        let choice = self.choice(site, quote!({}), |variant| {
            let value = variant.tokens();
            quote_spanned!(variant.anchor=> return #value)
        });
        body.stmts.insert(0, emit::statements(choice));
    }
}

fn output_of(function: &Item) -> Option<Type> {
    let start = function.head.iter().position(|token| is_word(token, &["fn"]))?;
    let head = TokenStream::from_iter(function.head[start..].iter().cloned());
    match syn::parse2::<Signature>(head).ok()?.output {
        ReturnType::Default => syn::parse2(quote!(())).ok(),
        ReturnType::Type(_, output) => Some(*output),
    }
}

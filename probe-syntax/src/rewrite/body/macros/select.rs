//! The `select!` of tokio and of futures, a branch with an outcome for each arm.

use super::lists::Part;
use super::{Call, Rewriter};
use crate::options::Kind;
use crate::position::{Section, path_start};
use crate::rewrite::body::Arrival;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, Pat, Result, Token};

struct Select {
    /// `biased;`
    mode: TokenStream,
    arms: Vec<Arm>,
}

struct Arm {
    attributes: Vec<Attribute>,
    /// `None` for `else`, `default` and `complete`.
    pattern: Option<Pat>,
    /// The pattern or the keyword.
    section: Section,
    /// Everything before the arrow.
    head: Vec<Part>,
    arrow: Token![=>],
    body: Expr,
}

impl Rewriter<'_> {
    pub(super) fn select(&mut self, call: &mut Call) -> Option<TokenStream> {
        let Select { mode: mut rewritten, arms } = call.parse(Select::parse)?;
        let name = path_start(&None, &call.written.path);
        let point = (self.options.inserts(Kind::Branches) && name.is_written())
            .then(|| Section::between(name.span, call.written.bang_token.span));
        for (index, arm) in arms.into_iter().enumerate() {
            let Arm { attributes, mut pattern, section, head, arrow, mut body } = arm;
            let head = self.under_cfg(&attributes, |this| {
                pattern.iter_mut().for_each(|pattern| this.note_alternatives(pattern));
                let (head, mut chosen) = (this.parts(head), Arrival::default());
                if let Some(point) = &point {
                    let slot = this.slot_for(&mut chosen, arrow.spans[0]);
                    this.table.arm(slot, point, index, &section);
                }
                this.arm_body(&mut body, chosen, arrow.spans[0]);
                head
            });
            rewritten.extend(quote!(#(#attributes)* #head #arrow #body,));
        }
        Some(rewritten)
    }
}

impl Parse for Select {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut select = Self { mode: TokenStream::new(), arms: Vec::new() };
        if input.peek2(Token![;]) {
            input.parse::<Ident>()?.to_tokens(&mut select.mode);
            input.parse::<Token![;]>()?.to_tokens(&mut select.mode);
        }
        while !input.is_empty() {
            select.arms.push(input.parse()?);
        }
        Ok(select)
    }
}

impl Parse for Arm {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        let (pattern, section, head);
        if input.peek2(Token![=>]) {
            let keyword = Ident::parse_any(input)?;
            (pattern, section, head) =
                (None, Section::of_tokens(&keyword), vec![Part::kept(keyword)]);
        } else {
            let binding = Pat::parse_multi_with_leading_vert(input)?;
            let equals: Token![=] = input.parse()?;
            let mut parts = vec![Part::kept(quote!(#binding #equals)), Part::Code(input.parse()?)];
            if let Some(comma) = input.parse::<Option<Token![,]>>()? {
                let keyword: Token![if] = input.parse()?;
                parts.extend([Part::kept(quote!(#comma #keyword)), Part::Code(input.parse()?)]);
            }
            (section, pattern, head) = (Section::of_tokens(&binding), Some(binding), parts);
        }
        let (arrow, body) = (input.parse()?, Expr::parse_with_earlier_boundary_rule(input)?);
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { attributes, pattern, section, head, arrow, body })
    }
}

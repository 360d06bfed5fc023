//! Sorts a file's tokens by what a change to them can affect. Comments and layout are no tokens.

use super::exclusions::Why;
use super::outline;
use super::text::{self, Extent, position};
use proc_macro2::{Spacing, TokenStream, TokenTree};

#[derive(Default)]
pub struct Parts {
    /// The measured functions, in source order.
    pub functions: Vec<FunctionBody>,
    /// Their doc comments.
    pub docs: Vec<String>,
    pub test_code: Vec<String>,
    /// Everything else: types, constants, macros, imports and signatures.
    pub declarations: Vec<String>,
}

pub struct FunctionBody {
    pub name: String,
    /// From the signature to the closing brace.
    pub extent: Extent,
    pub tokens: Vec<String>,
}

impl Parts {
    /// `None` if `text` is not made of Rust's tokens.
    pub fn of(text: &str, include_tests: bool) -> Option<Self> {
        let outline = outline::read(text, include_tests).ok()?;
        let mut parts = Self::default();
        // For each function: where its attributes start, and its body.
        let mut places = Vec::new();
        for (item, _) in &outline.probed {
            let (Some(head), Some(body)) = (item.head.first(), &item.body) else { continue };
            let first = item.attributes.first().map_or(head, |attribute| &attribute.pound);
            places
                .push((position(first.span().start()), Extent::between(body.span(), body.span())));
            let (name, extent) =
                (outline::name_of(item)?, Extent::between(head.span(), body.span()));
            parts.functions.push(FunctionBody { name, extent, tokens: Vec::new() });
        }

        let code = text::split_preamble(text).1;
        each_token(text::tokens(text).ok()?, &mut |span, token| {
            let at = position(span.start());
            let before = places.partition_point(|(start, _)| *start <= at).checked_sub(1);
            let is_doc = code[span.byte_range()].starts_with("//");
            let part = match before.filter(|&index| at < places[index].1.end) {
                Some(index) if places[index].1.contains(at) => &mut parts.functions[index].tokens,
                Some(_) if is_doc => &mut parts.docs,
                _ if outline.exclusions.why(at) == Some(Why::TestCode) => &mut parts.test_code,
                _ => &mut parts.declarations,
            };
            part.push(token.replace('\r', ""));
        });
        Some(parts)
    }
}

fn each_token(stream: TokenStream, visit: &mut dyn FnMut(proc_macro2::Span, String)) {
    for token in stream {
        match &token {
            TokenTree::Group(group) => {
                visit(group.span(), format!("<{:?}>", group.delimiter()));
                each_token(group.stream(), visit);
                visit(group.span(), "<end>".to_owned());
            }
            // `&&` is not `& &`.
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => {
                visit(token.span(), format!("{punct}<joint>"));
            }
            _ => visit(token.span(), token.to_string()),
        }
    }
}

//! What the inner attributes of a crate's root say of the whole crate.

use super::text;
use crate::memo;
use probe_syntax::attributes::{cfg_predicates, each_applied};
use probe_syntax::item;
use quote::quote;
use serde::{Deserialize, Serialize};
use std::path::Path;
use syn::Attribute;
use syn::parse::Parser;

#[derive(Serialize, Deserialize)]
pub struct Root {
    /// The `cfg` under which it puts a `main` of its own in place of libtest's.
    pub replaces_libtest: String,
    /// The `cfg` without which the crate is empty, if there is one.
    pub condition: Option<String>,
}

impl Root {
    /// `text` is that of `file`.
    pub fn read(file: &Path, text: &[u8]) -> Self {
        memo::recall(("root", file), text::hash(text), || {
            let attributes = attributes(text);
            let predicates = cfg_predicates(&attributes);
            let condition = (!predicates.is_empty()).then(|| quote!(all(#(#predicates),*)));
            let replaces_libtest = replaces_libtest(&attributes);
            Self { replaces_libtest, condition: condition.map(|it| it.to_string()) }
        })
    }
}

fn replaces_libtest(attributes: &[Attribute]) -> String {
    let mut conditions = Vec::new();
    for attribute in attributes {
        each_applied(&attribute.meta, &mut |under, meta| {
            let is_own = ["no_main", "test_runner"].iter().any(|word| meta.path().is_ident(word));
            conditions.extend(is_own.then(|| quote!(all(#(#under),*))));
        });
    }
    quote!(any(#(#conditions),*)).to_string()
}

fn attributes(root: &[u8]) -> Vec<Attribute> {
    let stream = str::from_utf8(root).ok().and_then(|text| text::tokens(text).ok());
    let all = Vec::from_iter(stream.unwrap_or_default());
    let attributes = all[..item::inner_attributes_length(&all)].iter().cloned().collect();
    Attribute::parse_inner.parse2(attributes).unwrap_or_default()
}

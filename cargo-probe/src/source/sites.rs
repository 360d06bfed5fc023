//! Finds a file's probes without compiling it, by running the attribute on its items.

use super::SourceFile;
use super::outline::{self, Place};
use probe_syntax::Declared;
use probe_syntax::item::Item;
use probe_syntax::tokens::{is_punct, is_word};
use proc_macro2::TokenTree;
use quote::quote;

/// What the attribute would declare for one function.
pub struct FoundUnit {
    pub name: String,
    /// Encoded, as a compiled unit has it.
    pub table: String,
    /// Whether a `cfg` decides if the function is compiled, given that its file is.
    pub is_conditional: bool,
}

pub fn units_in(
    text: &str,
    file: &SourceFile,
    include_tests: bool,
    mutates: bool,
) -> Vec<FoundUnit> {
    let (mut units, mutated) = (Vec::new(), mutates.then(|| quote!(__mutated)));
    for (item, place) in outline::read(text, include_tests).unwrap_or_default().probed {
        let mut tables = probe_syntax::tables(quote!(__recorded, #mutated), item.unchanged());
        // A function with the user's own attribute is left to that, which the plain one takes in.
        if tables.is_empty() && item.body.is_some() {
            tables = probe_syntax::tables(quote!(#mutated), item.unchanged());
        }
        let own_name = qualified_name(&file.module, &item, &place);
        for Declared { functions, table } in tables {
            let nested = functions.iter().skip(usize::from(item.body.is_some()));
            let name = nested.fold(own_name.clone(), |path, inner| format!("{path}::{inner}"));
            units.push(FoundUnit {
                name,
                table: table.to_string(),
                is_conditional: place.is_conditional,
            });
        }
    }
    units
}

/// The name that the compiler would give, as far as the source tells it: types and traits are
/// spelled as in the impl's header.
fn qualified_name(module: &str, item: &Item, place: &Place) -> String {
    let modules = place
        .modules
        .iter()
        .fold(module.to_owned(), |path, inner| format!("{path}::{}", inner.name));
    match outline::name_of(item) {
        Some(name) => member_name(&modules, place.owner.as_deref(), &name),
        None => modules,
    }
}

/// The name of an item in `modules`, and in the impl or trait that has `header`.
pub(super) fn member_name(modules: &str, header: Option<&[TokenTree]>, name: &str) -> String {
    let Some(header) = header else { return format!("{modules}::{name}") };

    let mut depth = 0;
    let outside_arguments = header.iter().filter(|token| {
        depth += i32::from(is_punct(token, '<'));
        let is_outside = depth == 0;
        depth = (depth - i32::from(is_punct(token, '>'))).max(0);
        is_outside
    });
    let words: Vec<&TokenTree> = outside_arguments
        .skip_while(|token| !is_word(token, &["impl", "trait"]))
        .take_while(|token| !is_word(token, &["where"]))
        .collect();
    let text = |words: &[&TokenTree]| words.iter().map(ToString::to_string).collect::<String>();
    match (&words[..], words.iter().position(|token| is_word(token, &["for"]))) {
        ([keyword, own, ..], _) if is_word(keyword, &["trait"]) => {
            format!("{modules}::{own}::{name}")
        }
        (_, Some(at)) => {
            format!("<{modules}::{} as {}>::{name}", text(&words[at + 1..]), text(&words[1..at]))
        }
        _ => format!("{modules}::{}::{name}", text(words.get(1..).unwrap_or_default())),
    }
}

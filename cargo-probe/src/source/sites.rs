//! Finds a file's probes without compiling it, by running the attribute on its items.

use super::SourceFile;
use super::outline::{self, Place};
use probe_syntax::item::Item;
use probe_syntax::tokens::{is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// What the attribute would declare for one function.
pub struct FoundUnit {
    pub name: String,
    pub table: String,
    /// Whether a `cfg` decides if the function is compiled, given that its file is.
    pub is_conditional: bool,
}

pub fn units_in(text: &str, file: &SourceFile, include_tests: bool) -> Vec<FoundUnit> {
    let mut units = Vec::new();
    for (item, place) in outline::read(text, include_tests).unwrap_or_default().probed {
        // The plain attribute takes in the arguments of a user's own, but refuses a constant.
        let arguments = if item.body.is_some() { quote!() } else { quote!(__recorded) };
        let expanded = probe_syntax::expand(arguments, item.unchanged(), probe_syntax::Mode::On);
        let mut found = |name: &str, table| {
            let is_conditional = place.is_conditional;
            units.push(FoundUnit { name: name.to_owned(), table, is_conditional });
        };
        collect(expanded, &qualified_name(&file.module, &item, &place), true, &mut found);
    }
    units
}

/// Finds each `unit!(SLOTS "TABLE" ..)`. A nested function's name is added to `name`.
fn collect(
    stream: TokenStream,
    name: &str,
    is_outermost: bool,
    found: &mut dyn FnMut(&str, String),
) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut inner_name = name.to_owned();
    for (at, token) in tokens.iter().enumerate() {
        match (&tokens[..at], token) {
            ([.., keyword], TokenTree::Ident(nested))
                if !is_outermost && is_word(keyword, &["fn"]) =>
            {
                inner_name = format!("{name}::{nested}");
            }
            ([.., module, _, _, call, _], TokenTree::Group(arguments))
                if is_word(module, &["__private"]) && is_word(call, &["unit"]) =>
            {
                let literal = arguments.stream().into_iter().nth(1).into_iter().collect();
                if let Ok(table) = syn::parse2::<syn::LitStr>(literal) {
                    found(name, table.value());
                }
            }
            (_, TokenTree::Group(inner)) => {
                collect(inner.stream(), &inner_name, false, found);
                if inner.delimiter() == proc_macro2::Delimiter::Brace {
                    name.clone_into(&mut inner_name);
                }
            }
            _ => {}
        }
    }
}

/// The name that the compiler would give, as far as the source tells it: types and traits are
/// spelled as in the impl's header.
fn qualified_name(module: &str, item: &Item, place: &Place) -> String {
    let modules = place
        .modules
        .iter()
        .fold(module.to_owned(), |path, inner| format!("{path}::{}", inner.name));
    let name = outline::name_of(item).unwrap_or_default();
    let Some(header) = &place.owner else { return format!("{modules}::{name}") };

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

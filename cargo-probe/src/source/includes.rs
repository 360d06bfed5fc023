//! The macros through which the compiler reads other files.

use probe_syntax::tokens::{is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use syn::punctuated::Punctuated;
use syn::{Expr, LitStr, Token};

/// The path of an `include!`: the value of a variable, if it starts with one, and then `text`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct IncludedPath {
    pub variable: Option<Quoted>,
    pub text: String,
}

/// A string, and where one of its letters is written. Changing that letter moves no code.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Quoted {
    pub value: String,
    /// A byte offset after the file's preamble.
    pub letter: usize,
}

/// Reads `"path"`, `env!("NAME")` or a `concat!` of those. `rest` follows the `!` of `include!`.
pub fn included_path(rest: &[TokenTree]) -> Option<IncludedPath> {
    let [TokenTree::Group(arguments), ..] = rest else { return None };
    let path = expressions(arguments.stream())?.into_iter().next()?;
    let mut parts = arguments_of(&path, "concat").unwrap_or_else(|| vec![path]);
    let variable = match arguments_of(parts.first()?, "env") {
        Some(arguments) => {
            parts.remove(0);
            let name = string(arguments.first()?)?;
            Some(Quoted { value: name.value(), letter: offset_of(name, &name.value())? })
        }
        None => None,
    };
    let text = parts.iter().map(|part| string(part).map(LitStr::value)).collect::<Option<_>>()?;
    Some(IncludedPath { variable, text })
}

/// The Rust files that `include_str!` and `include_bytes!` name in `stream`, each with the `s` of
/// its `.rs`.
pub fn embedded_sources(stream: TokenStream, found: &mut Vec<Quoted>) {
    let tokens = Vec::from_iter(stream);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match &tokens[..at] {
            // A path in a macro's definition starts from the file that calls the macro.
            [.., keyword, _, _] if is_word(keyword, &["macro_rules"]) => {}
            [.., name, bang]
                if is_punct(bang, '!') && is_word(name, &["include_str", "include_bytes"]) =>
            {
                let arguments = expressions(group.stream()).unwrap_or_default();
                let path = arguments.first().and_then(string);
                found.extend(path.filter(|path| path.value().ends_with(".rs")).and_then(|path| {
                    Some(Quoted { value: path.value(), letter: offset_of(path, ".rs")? + 2 })
                }));
            }
            _ => embedded_sources(group.stream(), found),
        }
    }
}

/// Where the last `part` is written in the file, if `literal` spells it without escapes.
fn offset_of(literal: &LitStr, part: &str) -> Option<usize> {
    Some(literal.span().byte_range().start + literal.token().to_string().rfind(part)?)
}

fn expressions(stream: TokenStream) -> Option<Vec<Expr>> {
    let list = syn::parse::Parser::parse2(Punctuated::<Expr, Token![,]>::parse_terminated, stream);
    Some(list.ok()?.into_iter().collect())
}

fn arguments_of(expr: &Expr, name: &str) -> Option<Vec<Expr>> {
    let Expr::Macro(call) = expr else { return None };
    call.mac.path.segments.last().filter(|last| last.ident == name)?;
    expressions(call.mac.tokens.clone())
}

fn string(expr: &Expr) -> Option<&LitStr> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

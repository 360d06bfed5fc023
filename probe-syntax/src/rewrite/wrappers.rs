//! The well-known macros that pass items on as they are.

use crate::item::Item;
use crate::options::Options;
use crate::tokens::{group, is_punct, is_word, refilled};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Items that a macro passes on if a `cfg` holds.
pub struct CfgBranch {
    pub items: Group,
    /// Empty for a last `else`.
    pub predicate: TokenStream,
}

/// The branches of a `cfg_if!` or a `cfg_select!`. `rest` follows the `!`.
pub fn cfg_branches(name: &TokenTree, rest: &[TokenTree]) -> Option<Vec<CfgBranch>> {
    let [TokenTree::Group(arguments), ..] = rest else { return None };
    if !is_word(name, &["cfg_if", "cfg_select"]) {
        return None;
    }
    let tokens: Vec<TokenTree> = arguments.stream().into_iter().collect();
    let branch = |tokens: &[TokenTree]| {
        let (items, condition) = tokens.split_last()?;
        let predicate = match condition {
            [.., keyword, _, TokenTree::Group(attribute)] if is_word(keyword, &["if"]) => {
                group(&attribute.stream().into_iter().nth(1)?, Delimiter::Parenthesis)?.stream()
            }
            [keyword] if is_word(keyword, &["else"]) => TokenStream::new(),
            [predicate @ .., _, arrow] if is_punct(arrow, '>') => {
                let predicate = predicate.iter().skip_while(|token| is_punct(token, ','));
                predicate.cloned().collect()
            }
            _ => return None,
        };
        Some(CfgBranch { items: group(items, Delimiter::Brace)?.clone(), predicate })
    };
    tokens
        .split_inclusive(|token| group(token, Delimiter::Brace).is_some())
        .filter(|tokens| !matches!(tokens, [comma] if is_punct(comma, ',')))
        .map(branch)
        .collect()
}

/// Whether `name` is that of such a macro.
pub fn is_wrapper(name: &TokenTree) -> bool {
    is_word(name, &["cfg_if", "cfg_select", "paste"])
}

/// Rewrites the items in `call`, if it is a call of such a macro.
pub(super) fn rewrite(call: &Item, options: &Options) -> Option<TokenStream> {
    let bang = call.head.iter().position(|token| is_punct(token, '!')).filter(|&at| at > 0)?;
    let (path, [TokenTree::Group(arguments), end @ ..]) = call.head.split_at(bang + 1) else {
        return None;
    };
    if !is_wrapper(&path[bang - 1]) {
        return None;
    }
    let contents = if is_word(&path[bang - 1], &["paste"]) {
        super::nested_items(arguments.stream(), options)?
    } else {
        cfg_branches(&path[bang - 1], &call.head[bang + 1..])?;
        rewrite_branches(arguments, options)?
    };
    if options.compilation.spares(&arguments.stream()) {
        options.report_rule(probe_model::UnmeasuredReason::BrokeBuild);
        return None;
    }
    let arguments = TokenTree::from(refilled(arguments, contents));
    let head = path.iter().cloned().chain([arguments]).chain(end.iter().cloned());
    Some(call.attribute_tokens().into_iter().chain(head).collect())
}

fn rewrite_branches(arguments: &Group, options: &Options) -> Option<TokenStream> {
    let mut has_changed = false;
    let tokens = arguments.stream().into_iter().map(|token| {
        let Some(items) = group(&token, Delimiter::Brace) else { return token };
        let rewritten = super::nested_items(items.stream(), options);
        has_changed |= rewritten.is_some();
        rewritten.map_or(token.clone(), |rewritten| refilled(items, rewritten).into())
    });
    let contents = tokens.collect();
    has_changed.then_some(contents)
}

//! Rewrites what a rule of a `macro_rules!` has produced.
//!
//! The arguments have been matched and put in by then, so they get their probes here, at their own
//! places. What the rule quotes or hands to another macro is left as it is.

use super::body::Rewriter;
use super::function;
use crate::item::{self, Item, ItemKind};
use crate::known_macros::is_expression_macro;
use crate::options::Options;
use crate::tokens::{self, group, is_punct, is_word, opens_opaque_group};
use probe_model::UnmeasuredReason;
use proc_macro2::{Delimiter, Group, TokenStream};

/// `None` if `code` stays as it is.
pub fn rewrite(code: &Group, options: &Options) -> Option<TokenStream> {
    let items = item::split(code.stream());
    if items.iter().all(|item| is_item(item) || is_macro_call(item)) {
        let rewritten = super::nested_items(code.stream(), options);
        // Calls alone may stand among items, unless one is known to be an expression.
        if rewritten.is_some()
            || !items.iter().any(calls_expression_macro)
            || items.iter().any(is_item)
        {
            return rewritten;
        }
    }
    if !options.recorded {
        return None;
    }
    let mut options = options.clone();
    options.serial = crate::effects::new_serial();
    let rewritten = match function::Parsed::new(code) {
        Some(mut parsed) => Rewriter::expansion(&mut parsed.block, &options)
            .map(|has_changed| has_changed.then(|| parsed.print(TokenStream::new()))),
        // It may be a type or a pattern, which have none of these.
        None if tokens::contains(code.stream(), |it| {
            is_word(it, &["if", "let", "loop", "match", "while"])
        }) =>
        {
            Err(UnmeasuredReason::UnknownSyntax)
        }
        None => Ok(None),
    };
    let reason = match rewritten {
        // The call may stand in a constant.
        Ok(Some(_)) if !options.counts_const() => UnmeasuredReason::InMacro,
        Ok(Some(_)) if options.compilation.spares(&code.stream()) => UnmeasuredReason::BrokeBuild,
        Ok(rewritten) => return rewritten,
        Err(reason) => reason,
    };
    options.report_rule(reason);
    None
}

fn is_item(item: &Item) -> bool {
    const STARTS: [&str; 6] = ["pub", "struct", "enum", "type", "extern", "macro_rules"];
    match (item.kind, &item.head[..]) {
        (ItemKind::ConstOrStatic, [_, block, ..]) => group(block, Delimiter::Brace).is_none(),
        (ItemKind::Other, [first, second, ..]) => {
            is_word(first, &STARTS)
                || is_word(second, &["extern"])
                || is_word(first, &["union"]) && matches!(second, proc_macro2::TokenTree::Ident(_))
        }
        (kind, _) => kind != ItemKind::Other,
    }
}

fn calls_expression_macro(call: &Item) -> bool {
    let mut pairs = call.head.windows(2);
    pairs.any(|pair| is_punct(&pair[1], '!') && is_expression_macro(&pair[0].to_string()))
}

fn is_macro_call(item: &Item) -> bool {
    let is_in_path =
        |token: &&_| matches!(token, proc_macro2::TokenTree::Ident(_)) || is_punct(token, ':');
    let length = item.head.iter().take_while(is_in_path).count();
    matches!(&item.head[length..], [bang, _] | [bang, _, _] if is_punct(bang, '!'))
        && opens_opaque_group(&item.head[..=length])
        && !item.head[..length].windows(2).any(|pair| !pair.iter().any(|it| is_punct(it, ':')))
}

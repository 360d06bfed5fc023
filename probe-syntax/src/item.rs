//! Splits tokens into items without parsing them.
//!
//! Only function bodies need a syntax tree. Everything else stays the tokens that the user wrote,
//! so syntax that syn does not know costs at most the one function that has it.

use crate::fragments;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::VecDeque;
use syn::Meta;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    ImplOrTrait,
    Module,
    ConstOrStatic,
    Use,
    Other,
}

pub struct Item {
    pub kind: ItemKind,
    pub attributes: Vec<OuterAttribute>,
    /// What follows the attributes, up to the body or through the semicolon.
    pub head: Vec<TokenTree>,
    /// The braces of a function, `impl`, trait or module.
    pub body: Option<Group>,
}

#[derive(Clone)]
pub struct OuterAttribute {
    pub pound: TokenTree,
    pub brackets: Group,
}

impl OuterAttribute {
    pub fn meta(&self) -> Option<Meta> {
        syn::parse2(self.brackets.stream()).ok()
    }

    pub fn mentions(&self, test: fn(&TokenTree) -> bool) -> bool {
        tokens::contains(self.brackets.stream(), test)
    }
}

impl Item {
    /// Whether `word` stands before a function's `fn`.
    pub fn has_qualifier(&self, word: &str) -> bool {
        let mut qualifiers = self.head.iter().take_while(|token| !is_word(token, &["fn"]));
        qualifiers.any(|token| is_word(token, &[word]))
    }

    /// Whether a function has a `->` of its own, not only in a bound such as `Fn() -> T`.
    pub fn has_return_type(&self) -> bool {
        self.head.windows(3).any(|three| {
            is_punct(&three[2], '-') && !is_word(&three[0], &["fn", "Fn", "FnMut", "FnOnce"])
        })
    }

    pub fn attribute_tokens(&self) -> TokenStream {
        let pair = |attribute: &OuterAttribute| {
            [attribute.pound.clone(), attribute.brackets.clone().into()]
        };
        self.attributes.iter().flat_map(pair).collect()
    }

    /// The item with `extra_attribute` after its own, and `contents` in its braces if given.
    pub fn rebuilt(
        &self,
        extra_attribute: TokenStream,
        contents: Option<TokenStream>,
    ) -> TokenStream {
        let mut rebuilt = self.attribute_tokens();
        rebuilt.extend([extra_attribute, fragments::protect_shallow(&self.head)]);
        rebuilt.extend(self.body.as_ref().map(|body| match contents {
            Some(contents) => TokenTree::from(tokens::refilled(body, contents)),
            None => body.clone().into(),
        }));
        rebuilt
    }

    pub fn unchanged(&self) -> TokenStream {
        self.rebuilt(TokenStream::new(), None)
    }
}

/// Splits `stream` into items. Every token is kept, also of input that is not Rust.
pub fn split(stream: TokenStream) -> Vec<Item> {
    let mut rest: VecDeque<TokenTree> = stream.into_iter().collect();
    let mut items = Vec::new();
    while !rest.is_empty() {
        items.push(take_item(&mut rest));
    }
    items
}

/// The number of tokens in the inner attributes that start `tokens`.
pub fn inner_attributes_length(tokens: &[TokenTree]) -> usize {
    let is_inner = |three: &&[TokenTree]| is_punct(&three[0], '#') && is_punct(&three[1], '!');
    tokens.chunks_exact(3).take_while(is_inner).count() * 3
}

fn take_item(rest: &mut VecDeque<TokenTree>) -> Item {
    let attributes = take_attributes(rest);
    let tokens = &*rest.make_contiguous();
    let kind = kind_of(tokens);
    let length = match (inner_attributes_length(tokens), kind) {
        (0, ItemKind::ConstOrStatic | ItemKind::Use) => {
            tokens.iter().position(|token| is_punct(token, ';')).map_or(tokens.len(), |at| at + 1)
        }
        (0, _) => length_through_body(tokens, kind),
        (length, _) => length,
    };
    let mut head: Vec<TokenTree> = rest.drain(..length).collect();
    let has_body = matches!(kind, ItemKind::Function | ItemKind::ImplOrTrait | ItemKind::Module);
    let body = head.last().filter(|_| has_body).and_then(braces);
    head.truncate(head.len() - usize::from(body.is_some()));
    Item { kind, attributes, head, body }
}

fn take_attributes(rest: &mut VecDeque<TokenTree>) -> Vec<OuterAttribute> {
    let mut attributes = Vec::new();
    while let Some(first) = rest.pop_front() {
        let brackets = rest.front().and_then(|next| tokens::group(next, Delimiter::Bracket));
        if let Some(brackets) = brackets.filter(|_| is_punct(&first, '#')).cloned() {
            attributes.push(OuterAttribute { pound: first, brackets });
            rest.pop_front();
        } else if let Some(fragment) = tokens::group(&first, Delimiter::None) {
            // An `$item` or a `$vis`, which needs no grouping.
            let inner: Vec<TokenTree> = fragment.stream().into_iter().collect();
            inner.into_iter().rev().for_each(|token| rest.push_front(token));
        } else {
            rest.push_front(first);
            break;
        }
    }
    attributes
}

fn kind_of(tokens: &[TokenTree]) -> ItemKind {
    let mut kind = ItemKind::Other;
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => match ident.to_string().as_str() {
                "fn" => return ItemKind::Function,
                "impl" | "trait" => return ItemKind::ImplOrTrait,
                "mod" => return ItemKind::Module,
                "use" => return ItemKind::Use,
                "static" => return ItemKind::ConstOrStatic,
                "const" => kind = ItemKind::ConstOrStatic,
                "pub" | "default" | "async" | "unsafe" | "safe" | "auto" | "extern" => {}
                _ => break,
            },
            // The `(crate)` of a visibility, or an ABI.
            TokenTree::Group(group) if group.delimiter() != Delimiter::Brace => {}
            TokenTree::Literal(_) => {}
            _ => break,
        }
    }
    kind
}

/// The length up to and including the first semicolon, or the first braces that are not part of a
/// type.
fn length_through_body(tokens: &[TokenTree], kind: ItemKind) -> usize {
    let mut angle_depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        let is_arrow = before.last().is_some_and(|last| is_punct(last, '-'));
        angle_depth +=
            i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>') && !is_arrow);
        let is_type_macro = || kind != ItemKind::Other && tokens::opens_opaque_group(before);
        if is_punct(token, ';') || angle_depth <= 0 && braces(token).is_some() && !is_type_macro() {
            return at + 1;
        }
    }
    tokens.len()
}

/// The braces that `token` is, also when they came as a `$block`.
fn braces(token: &TokenTree) -> Option<Group> {
    match tokens::group(token, Delimiter::None) {
        Some(fragment) => match &fragment.stream().into_iter().collect::<Vec<_>>()[..] {
            [only] => braces(only),
            _ => None,
        },
        None => tokens::group(token, Delimiter::Brace).cloned(),
    }
}

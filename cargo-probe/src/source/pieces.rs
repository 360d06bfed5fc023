//! Cuts a file into the pieces that can change one by one: items, the members of impls and traits,
//! and the names of a `use`. Comments and layout are no part of a piece's text.

use super::exclusions::requires_test;
use super::imports;
use super::mentions::Mentions;
use super::outline::name_of;
use super::text::{self, Extent};
use probe_syntax::attributes::each_applied;
use probe_syntax::cfg_branches;
use probe_syntax::item::{self, Item, ItemKind};
use probe_syntax::tokens::{group, is_punct, is_word, opens_opaque_group, refilled};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::ext::IdentExt;

/// Attributes that only rustdoc and lints read, unless a macro is given them.
const REMARKS: [&str; 7] = ["doc", "allow", "warn", "expect", "deny", "forbid", "must_use"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum PieceKind {
    Function,
    /// A constant or a static.
    Value,
    /// A struct, enum or union.
    Type,
    Alias,
    /// The header of a trait.
    Trait,
    /// The header of a trait's impl.
    Impl,
    InlineModule,
    FileModule,
    Macro,
    /// With the path of what it imports.
    Import(Vec<String>),
    InnerAttributes,
    /// What has no meaning but its remarks: the docs of a module, or the header of an inherent impl.
    Remarks,
    /// Such as the call of a macro, or an `extern` block.
    #[default]
    Other,
}

/// The impl or trait that a piece is a member or the header of.
#[derive(Clone)]
pub struct Owner {
    /// Of the trait that is defined, or of the implementing type if that is a plain name.
    pub name: Option<String>,
    pub is_inherent: bool,
}

#[derive(Clone, Default)]
pub struct Piece {
    pub kind: PieceKind,
    /// Empty if it has none.
    pub name: String,
    /// The inline modules around it.
    pub modules: Vec<String>,
    pub owner: Option<Owner>,
    /// The text of the headers and conditions around it.
    pub context: String,
    /// The text of all but a function's body and the remarks.
    pub head: String,
    pub body: String,
    /// The text of doc comments and of attributes for lints.
    pub remarks: String,
    pub in_head: Mentions,
    pub in_body: Mentions,
    pub in_remarks: Mentions,
    /// Without its attributes.
    pub extent: Option<Extent>,
    /// A hash of where its tokens are.
    pub layout: u64,
    pub is_public: bool,
    pub is_const_fn: bool,
    /// Whether its name is written as `r#name`.
    pub is_raw: bool,
    /// Whether only a build of tests has it.
    pub is_test_code: bool,
}

impl Piece {
    /// Stands for a file that cannot be cut up. Like an `include!`, it may hold anything.
    pub fn unreadable() -> Self {
        let mut piece = Self::default();
        piece.in_head.macros.insert("include".to_owned());
        piece
    }
}

/// `None` if `text` is not made of Rust's tokens.
pub fn pieces_of(text: &str) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    add_items(text::tokens(text).ok()?, &Piece::default(), &mut pieces);
    Some(pieces)
}

/// `around` has what the items inherit.
fn add_items(stream: TokenStream, around: &Piece, pieces: &mut Vec<Piece>) {
    for item in item::split(stream) {
        let mut piece = with_header(&item, around);
        (piece.kind, piece.name) = identify(&item);
        match (item.kind, &item.body) {
            (ItemKind::Module, Some(body)) => {
                let mut inside = inside_of(&piece);
                inside.modules.push(piece.name.clone());
                inside.in_head = Mentions::default();
                inside.in_head.attributes.clone_from(&piece.in_head.attributes);
                pieces.push(piece);
                add_items(body.stream(), &inside, pieces);
            }
            (ItemKind::ImplOrTrait, Some(body)) => {
                let owner = owner_of(&item, &piece);
                let is_inherent = owner.is_inherent;
                piece.owner = Some(owner);
                let mut inside = inside_of(&piece);
                inside.in_head.names.remove("impl");
                // Such a header means nothing but through its members.
                if is_inherent && piece.in_head.attributes.iter().all(|it| it == "cfg") {
                    (piece.kind, piece.head) = (PieceKind::Remarks, String::new());
                    piece.in_head = Mentions::default();
                }
                pieces.push(piece);
                add_items(body.stream(), &inside, pieces);
            }
            (ItemKind::Use, _) => add_imports(&item, piece, pieces),
            (ItemKind::Other, _) if add_cfg_branches(&item, &piece, pieces) => {}
            _ if piece.head.is_empty() => pieces.push(Piece { kind: PieceKind::Remarks, ..piece }),
            (_, body) => {
                let body = Vec::from_iter(body.clone().map(TokenTree::from));
                piece.body = spelled(&body);
                piece.in_body.add(&body);
                pieces.push(piece);
            }
        }
    }
}

fn with_header(item: &Item, around: &Piece) -> Piece {
    let mut piece = around.clone();
    let mut header = Vec::from_iter(item.attribute_tokens());
    header.extend(item.head.iter().cloned());
    let mut remarks = Vec::new();
    let mut header = without_remarks(&header, &mut remarks);
    (piece.head, piece.remarks) = (spelled(&header), spelled(&remarks));
    piece.in_remarks.add(&remarks);
    // To define a name is not to mention it.
    let name = identify(item).1;
    let is_name = |it: &TokenTree| matches!(it, TokenTree::Ident(word) if word.unraw() == name);
    if let Some(at) = header.iter().position(is_name).filter(|_| !defines_macro(item)) {
        piece.is_raw = header.remove(at).to_string().starts_with("r#");
    }
    piece.in_head.add(&header);

    let all = Vec::from_iter(item.head.iter().cloned().chain(item.body.clone().map(Into::into)));
    piece.extent = all.first().zip(all.last()).map(|(a, b)| Extent::between(a.span(), b.span()));
    let mut layout = DefaultHasher::new();
    hash_positions(all.into_iter().collect(), &mut layout);
    piece.layout = layout.finish();
    piece.is_public = item.head.first().is_some_and(|first| is_word(first, &["pub"]));
    piece.is_const_fn = item.kind == ItemKind::Function && item.has_qualifier("const");
    piece.is_test_code |= item.attributes.iter().any(|attribute| {
        matches!(attribute.meta(), Some(syn::Meta::List(list)) if list.path.is_ident("cfg") && requires_test(list.tokens.clone()))
    });
    piece
}

fn inside_of(piece: &Piece) -> Piece {
    Piece {
        modules: piece.modules.clone(),
        owner: piece.owner.clone(),
        context: format!("{}{}", piece.context, piece.head),
        in_head: piece.in_head.clone(),
        is_test_code: piece.is_test_code,
        ..Piece::default()
    }
}

fn defines_macro(item: &Item) -> bool {
    item.head.first().is_some_and(|first| is_word(first, &["macro_rules"]))
}

fn identify(item: &Item) -> (PieceKind, String) {
    let named = |kind| (kind, name_of(item).unwrap_or_default());
    let word = |token: &TokenTree| token.to_string().trim_start_matches("r#").to_owned();
    let is_visibility =
        |it: &&TokenTree| is_word(it, &["pub"]) || group(it, Delimiter::Parenthesis).is_some();
    let rest = &item.head[item.head.iter().take_while(is_visibility).count()..];
    match (item.kind, rest) {
        (ItemKind::Function, _) => named(PieceKind::Function),
        (ItemKind::ConstOrStatic, _) => named(PieceKind::Value),
        (ItemKind::Module, _) if item.body.is_some() => named(PieceKind::InlineModule),
        (ItemKind::Module, _) => named(PieceKind::FileModule),
        (ItemKind::ImplOrTrait, _) if name_of(item).is_some() => named(PieceKind::Trait),
        (ItemKind::ImplOrTrait, _) => (PieceKind::Impl, String::new()),
        (_, [_, _, name, ..]) if defines_macro(item) => (PieceKind::Macro, word(name)),
        (_, [keyword, name @ TokenTree::Ident(_), ..])
            if is_word(keyword, &["struct", "enum", "union"]) =>
        {
            (PieceKind::Type, word(name))
        }
        (_, [keyword, name, ..]) if is_word(keyword, &["type"]) => (PieceKind::Alias, word(name)),
        _ if item::inner_attributes_length(rest) > 0 => (PieceKind::InnerAttributes, String::new()),
        _ => (PieceKind::Other, String::new()),
    }
}

fn owner_of(item: &Item, header: &Piece) -> Owner {
    if header.kind == PieceKind::Trait {
        return Owner { name: Some(header.name.clone()), is_inherent: false };
    }
    let head = &item.head;
    let Ok(parsed) = syn::parse2::<syn::ItemImpl>(quote::quote!(#(#head)* {})) else {
        return Owner { name: None, is_inherent: false };
    };
    let name = match &*parsed.self_ty {
        syn::Type::Path(it)
            if it.qself.is_none()
                && it.path.leading_colon.is_none()
                && it.path.segments.len() == 1 =>
        {
            Some(&it.path.segments[0].ident)
        }
        _ => None,
    };
    let name = name.filter(|name| parsed.generics.type_params().all(|it| it.ident != **name));
    Owner { name: name.map(|name| name.unraw().to_string()), is_inherent: parsed.trait_.is_none() }
}

fn add_imports(item: &Item, whole: Piece, pieces: &mut Vec<Piece>) {
    let Ok(parsed) = syn::parse2(item.head.iter().cloned().collect()) else {
        return pieces.push(whole);
    };
    let mut start = without_remarks(&Vec::from_iter(item.attribute_tokens()), &mut Vec::new());
    start.extend(item.head.iter().take_while(|it| !is_word(it, &["use"])).cloned());
    for imports::Import { path, name } in imports::of(&parsed) {
        let mut piece = Piece { name, head: spelled(&start), ..whole.clone() };
        piece.in_head.names = path.iter().cloned().collect();
        piece.in_head.has_glob = false;
        pieces.push(Piece { kind: PieceKind::Import(path), ..piece });
    }
}

/// Returns whether `item` is a `cfg_if!` or its like.
fn add_cfg_branches(item: &Item, call: &Piece, pieces: &mut Vec<Piece>) -> bool {
    let bang = item.head.iter().position(|token| is_punct(token, '!')).filter(|&at| at > 0);
    let branches = bang.and_then(|at| cfg_branches(&item.head[at - 1], &item.head[at + 1..]));
    let Some(branches) = branches.filter(|_| item.attributes.is_empty()) else { return false };
    let mut inside = Piece { context: call.context.clone(), ..inside_of(call) };
    inside.in_head = Mentions::default();
    for branch in branches {
        _ = write!(inside.context, "else if {} ", branch.predicate);
        add_items(branch.items.stream(), &inside, pieces);
    }
    true
}

/// What a macro is called with stays whole.
fn without_remarks(tokens: &[TokenTree], remarks: &mut Vec<TokenTree>) -> Vec<TokenTree> {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(inner) = token else {
            kept.push(token.clone());
            continue;
        };
        let marks = match &kept[..] {
            [.., pound, bang] if is_punct(pound, '#') && is_punct(bang, '!') => 2,
            _ => usize::from(kept.last().is_some_and(|pound| is_punct(pound, '#'))),
        };
        if marks > 0 && is_remark(inner.stream()) {
            remarks.extend(kept.drain(kept.len() - marks..).chain([token.clone()]));
        } else if opens_opaque_group(&kept) {
            kept.push(token.clone());
        } else {
            let contents = without_remarks(&Vec::from_iter(inner.stream()), remarks);
            kept.push(refilled(inner, contents.into_iter().collect()).into());
        }
    }
    kept
}

fn is_remark(attribute: TokenStream) -> bool {
    let Ok(meta) = syn::parse2(attribute) else { return false };
    let (mut is_any, mut are_all) = (false, true);
    each_applied(&meta, &mut |_, meta| {
        is_any = true;
        are_all &= REMARKS.iter().any(|name| meta.path().is_ident(name));
    });
    is_any && are_all
}

fn spelled(tokens: &[TokenTree]) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        _ = match token {
            TokenTree::Group(inner) => {
                write!(
                    text,
                    "{:?}({}) ",
                    inner.delimiter(),
                    spelled(&Vec::from_iter(inner.stream()))
                )
            }
            // `&&` is not `& &`.
            TokenTree::Punct(it) if it.spacing() == Spacing::Joint && at + 1 < tokens.len() => {
                write!(text, "{it}")
            }
            _ => write!(text, "{} ", token.to_string().replace('\r', "")),
        };
    }
    text
}

fn hash_positions(stream: TokenStream, hasher: &mut DefaultHasher) {
    for token in stream {
        token.span().start().hash(hasher);
        if let TokenTree::Group(inner) = token {
            hash_positions(inner.stream(), hasher);
        }
    }
}

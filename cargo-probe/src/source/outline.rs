//! Reads one file's items. It works on tokens, so any edition and any new syntax will do.

use super::Unreached;
use super::exclusions::{Exclusions, Markers, Why, marks_test_code, requires_test};
use super::includes::{self, IncludedPath, Quoted};
use super::rules;
use super::splice::{Form, Insertion};
use super::text::{self, Extent};
use probe_syntax::attributes::each_applied;
use probe_syntax::item::{self, Item, ItemKind, OuterAttribute};
use probe_syntax::tokens::{self, group, is_punct, is_word};
use probe_syntax::{CfgBranch, cfg_branches, is_wrapper};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use syn::ext::IdentExt;

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    pub insertions: Vec<Insertion>,
    /// Only a debugger needs these.
    pub structs: Vec<Insertion>,
    pub exclusions: Exclusions,
    pub unreached: Vec<Unreached>,
    pub links: Vec<Link>,
    pub embedded_sources: Vec<Quoted>,
    /// The items that get the attribute, with the members of impls and traits one by one. A
    /// survey has no need of them, and does not remember them.
    #[serde(skip)]
    pub probed: Vec<(Item, Place)>,
    /// The macros that it defines under the name of a well-known one.
    pub namesakes: BTreeSet<String>,
    pub is_skipped: bool,
    pub is_test_code: bool,
}

/// A reference to another file.
#[derive(Serialize, Deserialize)]
pub struct Link {
    pub to: LinkTarget,
    pub place: Place,
}

#[derive(Serialize, Deserialize)]
pub enum LinkTarget {
    Module(Module),
    /// An `include!`, with its own extent.
    Included(IncludedPath, Extent),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// Each `#[path]` that may apply, and `None` if it may have none.
    pub paths: Vec<Option<String>>,
}

/// What surrounds an item in its file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    pub modules: Vec<Module>,
    /// The header of its impl or trait.
    #[serde(skip)]
    pub owner: Option<Vec<TokenTree>>,
    pub is_conditional: bool,
    pub left_out: Option<Why>,
    /// No attribute can go here, so only the modules are of interest.
    is_opaque: bool,
    /// An attribute on an item around reaches this one.
    is_reached: bool,
}

/// The error says why the file cannot get probes.
pub fn read(text: &str, include_tests: bool) -> Result<Outline, String> {
    let (code, stream) = (text::split_preamble(text).1, text::tokens(text)?);
    let markers = Markers::find(code, &stream);
    let mut reader = Reader { code, markers, include_tests, outline: Outline::default() };
    let place = reader.with_inner_attributes(Place::default(), &stream);
    reader.outline.is_test_code = place.left_out == Some(Why::TestCode);
    if code.contains("include_") {
        includes::embedded_sources(stream.clone(), &mut reader.outline.embedded_sources);
    }
    reader.items(stream.clone(), None, &place);

    let Reader { markers, mut outline, .. } = reader;
    markers.whole_lines().for_each(|line| outline.exclusions.add(line, Why::Comment));
    outline.is_skipped = markers.skips_file || place.left_out == Some(Why::Comment);
    if code.contains("macro_rules") && !outline.is_test_code {
        let rules = rules::find(stream.clone(), &outline.exclusions);
        outline.insertions.extend(rules.insertions);
        outline.namesakes = rules.namesakes;
    }
    let skipped = outline.exclusions.lines_of_functions(stream);
    for insertion in &mut outline.insertions {
        if let Form::Attribute(extent) | Form::RuleStart { extent, .. } = insertion.form {
            insertion.skipped.extend(skipped.range(extent.start.0..=extent.end.0));
        }
    }
    Ok(outline)
}

struct Reader<'a> {
    code: &'a str,
    markers: Markers,
    include_tests: bool,
    outline: Outline,
}

impl Reader<'_> {
    fn items(&mut self, stream: TokenStream, mut previous: Option<Span>, outer: &Place) {
        for item in item::split(stream) {
            let last = last_span(&item);
            if let (Some(head), Some(last)) = (item.head.first().map(TokenTree::span), last) {
                let first =
                    item.attributes.first().map_or(head, |attribute| attribute.pound.span());
                let place = self.place_of(&item, first, head, outer);
                if let (Some(why), None) = (place.left_out, outer.left_out) {
                    self.outline.exclusions.add(Extent::between(first, last), why);
                }
                let spans = [first, head, last];
                if is_struct(&item) && !place.is_opaque && !place.is_reached {
                    let mut attribute = Insertion::before(self.code, previous, spans);
                    attribute.form = Form::Fields;
                    self.outline.structs.push(attribute);
                }
                if self.item(item, Extent::between(head, last), place) && !outer.is_reached {
                    self.outline.insertions.push(Insertion::before(self.code, previous, spans));
                }
            }
            previous = last;
        }
    }

    fn place_of(&self, item: &Item, first: Span, head: Span, outer: &Place) -> Place {
        let mut place = outer.clone();
        let mut starts =
            item.attributes.iter().map(|attribute| attribute.pound.span()).chain([head]);
        // rustfmt puts the brace of a long signature on a later line.
        let brace = item.body.as_ref().map_or(head, |body| body.span_open());
        if starts.any(|start| self.markers.precedes(start))
            || [first, head, brace].iter().any(|&start| self.markers.ends_line_of(start))
        {
            place.left_out.get_or_insert(Why::Comment);
        }
        for attribute in &item.attributes {
            self.apply_attribute(&mut place, &attribute.brackets);
        }
        match &item.body {
            Some(body) => self.with_inner_attributes(place, &body.stream()),
            None => place,
        }
    }

    fn with_inner_attributes(&self, mut place: Place, contents: &TokenStream) -> Place {
        let tokens: Vec<TokenTree> = contents.clone().into_iter().collect();
        for token in &tokens[..item::inner_attributes_length(&tokens)] {
            if let Some(brackets) = group(token, Delimiter::Bracket) {
                self.apply_attribute(&mut place, brackets);
            }
        }
        place
    }

    fn apply_attribute(&self, place: &mut Place, brackets: &proc_macro2::Group) {
        place.is_conditional |=
            brackets.stream().into_iter().next().is_some_and(|name| is_word(&name, &["cfg"]));
        if !self.include_tests && marks_test_code(brackets) {
            place.left_out = Some(Why::TestCode);
        } else if self.markers.is_off(brackets) {
            place.left_out.get_or_insert(Why::Comment);
        }
    }

    /// Returns whether the item needs the attribute.
    fn item(&mut self, item: Item, extent: Extent, mut place: Place) -> bool {
        let is_measured = place.left_out.is_none() && !place.is_opaque;
        match (item.kind, &item.body) {
            (ItemKind::Module, body) => {
                let module = module_of(&item);
                let Some(body) = body else {
                    self.outline.links.push(Link { to: LinkTarget::Module(module), place });
                    return false;
                };
                place.modules.push(module);
                // An attribute macro on the module would see ours on its items.
                let takes_attribute = is_measured
                    && item.attributes.iter().any(may_be_a_macro)
                    && !breaks_under_an_attribute(body.stream());
                place.is_reached |= takes_attribute;
                let before = self.outline.probed.len();
                self.items(body.stream(), Some(body.span_open()), &place);
                takes_attribute && self.outline.probed.len() > before
            }
            (ItemKind::Other, _) => self.macro_call(item, extent, place),
            (ItemKind::Use, _) => false,
            // Even without probes here, the file of a `mod` in a body must be accounted for.
            (_, Some(body)) if !is_measured && breaks_under_an_attribute(body.stream()) => {
                self.items(body.stream(), None, &Place { is_opaque: true, owner: None, ..place });
                false
            }
            _ if !is_measured => false,
            (_, body)
                if body.iter().any(|body| breaks_under_an_attribute(body.stream()))
                    || breaks_under_an_attribute(item.head.iter().cloned().collect()) =>
            {
                let name = name_of(&item).unwrap_or_else(|| "impl".to_owned());
                self.outline.unreached.push(Unreached { extent, name, is_macro: false });
                let inside = Place { is_opaque: true, owner: None, ..place };
                self.modules_among(&item.head, &inside);
                self.modules_among(&Vec::from_iter(body.clone().map(TokenTree::from)), &inside);
                false
            }
            (ItemKind::ImplOrTrait, Some(body)) => {
                let before = self.outline.probed.len();
                (place.owner, place.is_reached) = (Some(item.head.clone()), true);
                self.items(body.stream(), Some(body.span_open()), &place);
                self.outline.probed.len() > before
            }
            (ItemKind::Function, None) | (ItemKind::ImplOrTrait, None) => false,
            (_, body) => {
                let holds_code = |token: &_| is_punct(token, '|') || is_word(token, &["fn"]);
                let contents: TokenStream = match body {
                    Some(body) => TokenTree::from(body.clone()).into(),
                    None if tokens::contains(item.head.iter().cloned(), holds_code) => {
                        item.head.iter().cloned().collect()
                    }
                    None => return false,
                };
                self.outline.exclusions.scan(contents, &self.markers, self.include_tests);
                self.outline.probed.push((item, place));
                true
            }
        }
    }

    /// Returns whether the call needs the attribute. The arguments of the workspace's own macros get
    /// their probes where they are expanded, but any macro's may declare modules.
    fn macro_call(&mut self, item: Item, extent: Extent, place: Place) -> bool {
        let bang = item.head.iter().position(|token| is_punct(token, '!')).filter(|&at| at > 0);
        let Some((name @ TokenTree::Ident(_), rest)) =
            bang.map(|bang| (&item.head[bang - 1], &item.head[bang + 1..]))
        else {
            self.modules_among(&item.head, &place);
            return false;
        };
        let is_include = is_word(name, &["include"]);
        if is_include && let Some(path) = includes::included_path(rest) {
            let is_certain = path.variable.is_none();
            let to = LinkTarget::Included(path, extent);
            self.outline.links.push(Link { to, place: place.clone() });
            // It stays unreached unless the variable turns out to be known.
            if is_certain {
                return false;
            }
        }
        if let Some(branches) = cfg_branches(name, rest) {
            branches.iter().for_each(|branch| self.cfg_branch(branch, &place));
            return false;
        }
        let (is_measured, arguments) =
            (place.left_out.is_none() && !place.is_opaque, TokenStream::from_iter(rest.to_vec()));
        if is_measured {
            self.outline.exclusions.scan(arguments.clone(), &self.markers, self.include_tests);
            let unreached = Unreached { extent, name: format!("{name}!"), is_macro: true };
            self.outline.unreached.extend(is_include.then_some(unreached));
        }
        if tokens::contains(rest.iter().cloned(), |token| is_word(token, &["mod", "include"])) {
            let inside = Place { is_opaque: true, is_conditional: true, ..place.clone() };
            self.modules_among(rest, &inside);
        }
        let is_probed = is_measured && is_wrapper(name) && !breaks_under_an_attribute(arguments);
        self.outline.probed.extend(is_probed.then_some((item, place)));
        is_probed
    }

    fn cfg_branch(&mut self, branch: &CfgBranch, outer: &Place) {
        let mut place = Place { is_conditional: true, ..outer.clone() };
        if requires_test(branch.predicate.clone()) && !self.include_tests {
            place.left_out.get_or_insert(Why::TestCode);
        } else if self.markers.ends_line_of(branch.items.span_open()) {
            place.left_out.get_or_insert(Why::Comment);
        }
        if let (Some(why), None) = (place.left_out, outer.left_out) {
            let span = branch.items.span();
            self.outline.exclusions.add(Extent::between(span, span), why);
        }
        self.items(branch.items.stream(), Some(branch.items.span_open()), &place);
    }

    fn modules_among(&mut self, tokens: &[TokenTree], place: &Place) {
        for token in tokens.iter().filter(|_| place.is_opaque) {
            if let TokenTree::Group(inner) = token {
                self.items(inner.stream(), None, place);
            }
        }
    }
}

fn is_struct(item: &Item) -> bool {
    let is_visibility =
        |token: &&_| is_word(token, &["pub"]) || matches!(token, TokenTree::Group(_));
    item.head.iter().find(|it| !is_visibility(it)).is_some_and(|it| is_word(it, &["struct"]))
}

fn last_span(item: &Item) -> Option<Span> {
    item.body.as_ref().map(|body| body.span_close()).or(item.head.last().map(TokenTree::span))
}

/// The name of a function, module, trait, constant or static.
pub fn name_of(item: &Item) -> Option<String> {
    const KEYWORDS: [&str; 6] = ["fn", "mod", "trait", "const", "static", "mut"];
    let is_qualifier =
        |token| is_word(token, &KEYWORDS) || is_word(token, &["unsafe", "async", "extern"]);
    let head = item.head.split(|token| is_word(token, &["impl"])).next()?;
    head.windows(2).find_map(|pair| match pair {
        [keyword, name @ TokenTree::Ident(ident)]
            if is_word(keyword, &KEYWORDS) && !is_qualifier(name) =>
        {
            Some(ident.unraw().to_string())
        }
        _ => None,
    })
}

fn module_of(item: &Item) -> Module {
    let (mut paths, mut always_has_path) = (Vec::new(), false);
    for meta in item.attributes.iter().filter_map(|attribute| attribute.meta()) {
        each_applied(&meta, &mut |under, meta| {
            if let syn::Meta::NameValue(pair) = meta
                && pair.path.is_ident("path")
                && let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) = &pair.value
            {
                paths.push(Some(path.value()));
                always_has_path |= under.is_empty();
            }
        });
    }
    paths.extend((!always_has_path).then_some(None));
    Module { name: name_of(item).unwrap_or_default(), paths }
}

fn may_be_a_macro(attribute: &OuterAttribute) -> bool {
    const BUILT_IN: [&str; 12] = [
        "allow",
        "cfg",
        "deny",
        "deprecated",
        "doc",
        "expect",
        "forbid",
        "macro_use",
        "no_implicit_prelude",
        "path",
        "rustfmt",
        "warn",
    ];
    let mut found = false;
    attribute.meta().inspect(|meta| {
        each_applied(meta, &mut |_, meta| {
            let first = meta.path().segments.first();
            found |= first.is_some_and(|name| !BUILT_IN.iter().any(|known| name.ident == known));
        });
    });
    found
}

/// An attribute macro may not be given `mod name;`, and a macro that it exports loses its path.
fn breaks_under_an_attribute(contents: TokenStream) -> bool {
    any_run(&contents.into_iter().collect::<Vec<_>>(), |run| match run {
        [TokenTree::Ident(word), TokenTree::Ident(_), end, ..] => {
            word == "mod" && is_punct(end, ';')
        }
        [TokenTree::Ident(word), ..] => word == "macro_export",
        _ => false,
    })
}

/// Whether `test` holds for the tokens from some point to the end of their group.
fn any_run(tokens: &[TokenTree], test: fn(&[TokenTree]) -> bool) -> bool {
    (0..tokens.len()).any(|at| match &tokens[at] {
        TokenTree::Group(inner) => any_run(&inner.stream().into_iter().collect::<Vec<_>>(), test),
        _ => test(&tokens[at..]),
    })
}

//! The attribute's arguments.

use crate::position::Template;
use crate::spans;
use crate::tokens::is_word;
use crate::{Compilation, Lessons, Rule};
use probe_model::UnmeasuredReason;
use probe_model::table::Table;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::RefCell;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, LitInt, LitStr, Path, Result, Token, parenthesized, token};

/// A kind of probe that `only(...)` can choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Functions,
    Statements,
    Branches,
    Conditions,
}

const KINDS: [(&str, Kind); 4] = [
    ("functions", Kind::Functions),
    ("statements", Kind::Statements),
    ("branches", Kind::Branches),
    ("conditions", Kind::Conditions),
];

const ARGUMENTS: &str =
    "`skip`, `only(...)`, `label = \"...\"`, `values`, `dormant` or `crate = path`";
const KIND_NAMES: &str = "`functions`, `statements`, `branches` or `conditions`";

/// A table that an expansion declares.
pub struct Declared {
    /// The function's name and those of the functions around it, outermost first.
    pub functions: Vec<String>,
    pub table: Table<String>,
}

#[derive(Clone, Default)]
pub struct Options {
    pub skip: bool,
    pub labels: Vec<String>,
    dormant: bool,
    /// Set by `cargo probe`, whose probes are only counted. They have no events, so they need no
    /// guard and leave futures as they are.
    pub recorded: bool,
    /// Set by `cargo probe mutants`, as `__mutated`: functions get mutants, and no probes for
    /// conditions, which would count along paths that a mutant leaves.
    pub mutates: bool,
    /// Whether this is the user's own attribute, and has taken in one that is `recorded`.
    pub replaces_recorded: bool,
    /// Set by `cargo probe trace` and `profile`, as `__watched(LINE, ...)`: the functions that start
    /// on these lines capture their values. Line 0 stands for all.
    watched: Option<Vec<LitInt>>,
    /// Set by `cargo probe`, as `__skipped(LINE, ...)`: the functions whose `fn` is on these lines
    /// get no probes. An attribute on each would be seen by other attributes.
    skipped: Vec<LitInt>,
    /// Set by `cargo probe`, as `__own(NAME, ...)`: the workspace defines macros of these names, so
    /// a call is not one of the well-known macro. It gets its probes where it is expanded.
    pub own_macros: Vec<Ident>,
    /// Set by `cargo probe`, as `__template(FIRST_LINE, LAST_LINE)`: the rule that is being expanded.
    pub template: Option<Template>,
    /// Tells apart units that may be declared in one block.
    pub serial: u32,
    pub compilation: Rc<Compilation>,
    /// Whether the function at hand is one of those that are watched.
    is_chosen: bool,
    /// With `values`: the arguments to keep secret, and perhaps `return`.
    values: Option<Vec<String>>,
    /// The names that this very attribute skips, which must exist.
    pub secrets: Vec<Ident>,
    only: Option<Vec<Kind>>,
    krate: Option<Path>,
    /// The names of the function at hand and of those around it, outermost first.
    pub functions: Vec<String>,
    /// The tables that the expansion has declared so far.
    pub declared: Rc<RefCell<Vec<Declared>>>,
}

impl Options {
    pub fn within(compilation: Compilation, arguments: TokenStream) -> Result<Self> {
        let mut options: Self = syn::parse2(arguments)?;
        options.template.iter_mut().for_each(|it| it.knows_caller = compilation.is_wrapped);
        Ok(Self { compilation: Rc::new(compilation), ..options })
    }

    /// Whether `head` is the signature of a function that `cargo probe` leaves out.
    pub fn skips(&self, head: &[TokenTree]) -> bool {
        self.is_on(head.iter().find(|token| is_word(token, &["fn"])), &self.skipped)
    }

    /// The lines are those of the rule's file, and say nothing of what a call passes in.
    fn is_on(&self, token: Option<&TokenTree>, lines: &[LitInt]) -> bool {
        token.map(TokenTree::span).filter(|_| !lines.is_empty()).is_some_and(|span| {
            self.template.as_ref().is_none_or(|template| template.has(span))
                && lines
                    .iter()
                    .any(|line| line.base10_parse().ok() == Some(spans::start(span).line))
        })
    }

    /// Tells `cargo probe`, which reads the compiler's messages, that the counts of the rule that is
    /// being expanded will be short.
    pub fn report_rule(&self, reason: UnmeasuredReason) {
        if let Some(template) = self.template.as_ref().filter(|_| self.compilation.is_wrapped) {
            crate::effects::report(template.rule.report(reason));
        }
    }

    /// Whether code that the compiler may evaluate gets probes.
    pub fn counts_const(&self) -> bool {
        self.recorded && self.compilation.counts_const
    }

    pub fn inserts(&self, kind: Kind) -> bool {
        self.only.as_ref().is_none_or(|kinds| kinds.contains(&kind))
            && !(kind == Kind::Conditions && self.mutates && self.recorded)
    }

    /// The names to skip, if values are captured.
    pub fn captured_values(&self) -> Option<&[String]> {
        let skipped = self.values.as_deref().or(self.is_chosen.then_some(&[]));
        skipped.filter(|_| self.inserts(Kind::Functions) && !self.recorded)
    }

    /// What is known of the loans of variables, if they are wanted here.
    pub fn lessons(&self) -> Option<&Lessons> {
        self.compilation.lessons.as_deref().filter(|_| self.template.is_none())
    }

    /// Whether `cargo probe` wants a function's entry and exit, and nothing else, in an optimised build.
    pub fn profiles_optimised_code(&self) -> bool {
        let kinds = self.only.as_deref().filter(|_| self.watched.is_some());
        kinds == Some(&[Kind::Functions])
            && self.captured_values().is_none()
            && self.compilation.is_optimised
    }

    /// Whether a function may skip its probes. Under `cargo probe` a tool is always at work.
    pub fn is_dormant(&self) -> bool {
        self.dormant && !self.replaces_recorded && !self.is_spliced()
    }

    /// Whether `cargo probe` wrote the attribute, and not the user.
    pub fn is_spliced(&self) -> bool {
        self.recorded || self.watched.is_some()
    }

    /// The options of the function whose signature is `head`.
    pub fn for_function(&self, head: &[TokenTree]) -> Self {
        let lines = self.watched.as_deref().unwrap_or_default();
        let is_chosen =
            lines.iter().any(|line| line.base10_digits() == "0") || self.is_on(head.first(), lines);
        let mut own = Self { is_chosen, ..self.clone() };
        let name = head.iter().skip_while(|token| !is_word(token, &["fn"])).nth(1);
        own.functions.extend(name.map(TokenTree::to_string));
        own
    }

    /// The path of probe-core. Its span has this crate's edition, so it works in edition 2015.
    pub fn runtime(&self) -> TokenStream {
        let default = || quote_spanned!(spans::mixed_site()=> ::probe_core);
        self.krate.as_ref().map_or_else(default, Path::to_token_stream)
    }

    /// Whether `name` is the last word in the path of probe-core, or of a crate that passes it on.
    pub fn names_runtime(&self, name: &Ident) -> bool {
        let renamed = self.krate.as_ref().and_then(|path| path.segments.last());
        name == "probe_core"
            || name == "probe_tools"
            || renamed.is_some_and(|segment| segment.ident == *name)
    }

    /// Fills what is not set here from the arguments of an outer or later attribute.
    pub fn inherit(&mut self, outer: Options) {
        self.skip |= outer.skip;
        self.dormant |= outer.dormant;
        self.mutates |= outer.mutates;
        self.replaces_recorded |= outer.recorded;
        if let Some(skipped) = outer.values {
            self.values.get_or_insert_default().extend(skipped);
        }
        // The user's own tools may need the probes that `cargo probe` can do without.
        if outer.watched.is_none() {
            self.only = self.only.take().or(outer.only);
        }
        self.watched = self.watched.take().or(outer.watched);
        self.krate = self.krate.take().or(outer.krate);
        self.skipped.extend(outer.skipped);
        self.own_macros.extend(outer.own_macros);
        for label in outer.labels {
            self.add_label(label);
        }
    }

    /// An attribute that hands these arguments on to an inner item.
    pub fn to_attribute(&self) -> TokenStream {
        let (runtime, labels) = (self.runtime(), &self.labels);
        let kinds = KINDS.iter().filter(|(_, kind)| self.inserts(*kind));
        let kinds = kinds.map(|(name, _)| Ident::new(name, Span::call_site()));
        let only = self.only.is_some().then(|| quote!(only(#(#kinds),*),));
        let krate = self.krate.as_ref().map(|path| quote!(crate = #path,));
        let values = self.values.as_ref().map(|names| quote!(values(skip(#(#names),*)),));
        let dormant = self.dormant.then(|| quote!(dormant,));
        let recorded = self.recorded.then(|| quote!(__recorded,));
        let mutated = self.mutates.then(|| quote!(__mutated,));
        let watched = self.watched.as_ref().map(|lines| quote!(__watched(#(#lines),*),));
        let (skipped, own) = (&self.skipped, &self.own_macros);
        let lists = self.is_spliced().then(|| quote!(__skipped(#(#skipped),*), __own(#(#own),*),));
        quote_spanned!(spans::mixed_site()=> #[#runtime::probe(#only #krate #values #dormant #recorded #mutated #watched #lists #(label = #labels),*)])
    }

    fn add_label(&mut self, label: String) {
        if !self.labels.contains(&label) {
            self.labels.push(label);
        }
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Options::default();
        let (mut skip, mut count) = (None, 0);
        while !input.is_empty() {
            let name = Ident::parse_any(input)
                .map_err(|error| Error::new(error.span(), format!("expected {ARGUMENTS}")))?;
            let repeated = || Error::new(name.span(), format!("write `{name}` only once"));
            match name.to_string().as_str() {
                "skip" => skip = Some(name.span()),
                "dormant" if options.dormant => return Err(repeated()),
                "dormant" => options.dormant = true,
                "__recorded" => options.recorded = true,
                "__mutated" => options.mutates = true,
                "__watched" => options.watched = Some(list(input)?),
                "__skipped" => options.skipped = list(input)?,
                "__own" => options.own_macros = list(input)?,
                "__template" => {
                    let lines: Vec<LitInt> = list(input)?;
                    let [first, last] = &lines[..] else { return Err(input.error("no lines")) };
                    let (first_line, last_line) = (first.base10_parse()?, last.base10_parse()?);
                    let rule = Rule { file: spans::file(name.span()), first_line, last_line };
                    options.template = Some(Template { rule, knows_caller: false });
                }
                "values" if options.values.is_some() => return Err(repeated()),
                "values" => {
                    options.values = Some(skipped_values(input, &name, &mut options.secrets)?)
                }
                "only" if options.only.is_some() => return Err(repeated()),
                "only" => options.only = Some(kinds(input, &name)?),
                "label" => options.add_label(label(input, &name)?),
                "crate" if options.krate.is_some() => return Err(repeated()),
                "crate" => options.krate = Some(crate_path(input, &name)?),
                other if KINDS.iter().any(|(kind, _)| *kind == other) => {
                    return Err(Error::new(name.span(), format!("write `only({other})`")));
                }
                other => {
                    let message = format!("unknown argument `{other}`: write {ARGUMENTS}");
                    return Err(Error::new(name.span(), message));
                }
            }
            count += usize::from(name != "crate");
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if let Some(span) = skip.filter(|_| count > 1) {
            return Err(Error::new(span, "a skipped item has no probes: write `skip` alone"));
        }
        options.skip = skip.is_some();
        Ok(options)
    }
}

fn list<T: Parse>(input: ParseStream) -> Result<Vec<T>> {
    let list;
    parenthesized!(list in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&list)?.into_iter().collect())
}

fn kinds(input: ParseStream, name: &Ident) -> Result<Vec<Kind>> {
    let usage =
        || Error::new(name.span(), format!("write `only(...)` with one or more of {KIND_NAMES}"));
    if !input.peek(token::Paren) {
        return Err(usage());
    }
    let list;
    parenthesized!(list in input);
    let words = Punctuated::<Ident, Token![,]>::parse_terminated(&list).map_err(|_| usage())?;
    if words.is_empty() {
        return Err(usage());
    }
    let kind = |word: &Ident| {
        let known = KINDS.iter().find(|(name, _)| word == name).map(|(_, kind)| *kind);
        known.ok_or_else(|| {
            Error::new(word.span(), format!("unknown kind `{word}`: write {KIND_NAMES}"))
        })
    };
    words.iter().map(kind).collect()
}

/// Reads `(skip(a, b))`, if it is there. An outer attribute hands its names on as strings.
fn skipped_values(input: ParseStream, name: &Ident, own: &mut Vec<Ident>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut read = || {
        let (arguments, list);
        parenthesized!(arguments in input);
        if arguments.parse::<Ident>()? != "skip" {
            return Err(arguments.error(""));
        }
        parenthesized!(list in arguments);
        while !list.is_empty() {
            match list.parse::<Option<LitStr>>()? {
                Some(inherited) => names.push(inherited.value()),
                None => own.push(Ident::parse_any(&list)?.unraw()),
            }
            list.parse::<Option<Token![,]>>()?;
        }
        Ok(())
    };
    if input.peek(token::Paren) {
        let usage =
            "write `values`, or `values(skip(name, ...))` with arguments' names or `return`";
        read().map_err(|_: Error| Error::new(name.span(), usage))?;
    }
    Ok(names.into_iter().chain(own.iter().map(Ident::to_string)).collect())
}

fn label(input: ParseStream, name: &Ident) -> Result<String> {
    let literal = input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>());
    let literal = literal.map_err(|_| Error::new(name.span(), "write `label = \"name\"`"))?;
    let label = literal.value();
    if label.is_empty() || label.contains(char::is_control) {
        return Err(Error::new(literal.span(), "write a label of one line that is not empty"));
    }
    Ok(label)
}

fn crate_path(input: ParseStream, name: &Ident) -> Result<Path> {
    let path = input.parse::<Token![=]>().and_then(|_| match input.parse::<Option<LitStr>>()? {
        Some(quoted) => quoted.parse_with(Path::parse_mod_style),
        None => Path::parse_mod_style(input),
    });
    path.map_err(|_| Error::new(name.span(), "write `crate = path`, with the path of probe-core"))
}

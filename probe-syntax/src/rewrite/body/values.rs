//! `#[probe(values)]`: lends arguments and return values to listeners.
//!
//! A `return` can hide in `?` or a macro, so the body becomes a closure or an async block, and its
//! result is looked at outside. That changes drop order, which is why this mode is opt-in.

use crate::attributes;
use crate::emit::{self, UnitName, generated};
use crate::item::Item;
use crate::rewrite::locals::Opening;
use crate::signature::signature;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, FnArg, PathArguments, ReturnType, Type, TypeParamBound};

/// What a function's signature offers to capture.
pub struct Capture {
    unit: UnitName,
    /// An expression for each argument's `Value`, under the argument's `cfg`s.
    arguments: Vec<TokenStream>,
    /// `None` if the function returns `()`, or if `keeps_body` is set.
    return_type: Option<Type>,
    keeps_body: bool,
    skips_return: bool,
    /// Set if the body lends its variables.
    pub loans: Option<Opening>,
}

impl Capture {
    pub fn new(unit: UnitName, function: &Item, skipped: &[String]) -> Self {
        let (parameters, output) =
            signature(&function.head).unwrap_or((Vec::new(), ReturnType::Default));
        let mut arguments = Vec::new();
        for parameter in parameters {
            let mut bindings = Bindings::default();
            let attributes = match parameter {
                FnArg::Receiver(receiver) => {
                    bindings.0.push(Ident::new("self", receiver.self_token.span));
                    receiver.attrs
                }
                FnArg::Typed(mut typed) => {
                    bindings.visit_pat_mut(&mut typed.pat);
                    typed.attrs
                }
            };
            let cfgs = attributes::cfg_predicates(&attributes);
            arguments.extend(bindings.0.iter().map(|binding| {
                let name = binding.unraw().to_string();
                let value = value(unit, binding, &name, skipped.contains(&name), binding.span());
                quote!(#(#[cfg(#cfgs)])* #value)
            }));
        }
        let keeps_body = matches!(&output, ReturnType::Type(_, it) if needs_own_body(it));
        let return_type = match output {
            ReturnType::Type(_, mut written) if !keeps_body => {
                InferOpaque.visit_type_mut(&mut written);
                Some(*written)
            }
            _ => None,
        };
        Self {
            unit,
            arguments,
            return_type,
            keeps_body,
            skips_return: skipped.iter().any(|name| name == "return"),
            loans: None,
        }
    }

    /// For a body that another attribute has moved into a future, whose type the signature hides.
    pub fn infer_return_type(&mut self) {
        self.return_type = Some(syn::parse_quote!(_));
    }

    pub fn can_move_body(&self) -> bool {
        !self.keeps_body
    }

    /// Makes `body` count its entry, and announce its arguments and its result. Returns whether
    /// it now announces the suspensions that macros hide, if it `hides_suspensions`.
    pub fn wrap(
        self,
        body: &mut Block,
        frame: &TokenStream,
        is_async: bool,
        hides_suspensions: bool,
    ) -> bool {
        let place = body.brace_token.span.open();
        let (span, arguments) = (generated(place), &self.arguments);
        let unit = self.unit.constant(span);
        let arguments = quote_spanned!(span=> &[#(#arguments),*]);
        let loans = self.loans.as_ref();
        let announce = match loans.and_then(|it| it.arguments.clone()) {
            Some(lent) => emit::call_at(place, "announce_lending", None, lent),
            None => emit::call_at(place, "announce_call", None, arguments),
        };
        let imports = loans.map(|it| &it.imports);
        let id = loans.map(|_| quote_spanned!(span=> let __probe_id = #unit.id_of(&__probe_call);));
        let entry = quote_spanned! {span=>
            #imports
            let mut __probe_call = if #frame.count_heard_entry() {
                #unit.#announce
            } else {
                #unit.unheard()
            };
            #id
        };
        let lending = loans.map(|_| quote_spanned!(span=> .__probe_lending()));
        let awaited = |body: &Block| {
            let future = if hides_suspensions {
                quote_spanned!(span=> #unit.watch(async move #body #lending, __probe_call))
            } else {
                quote_spanned!(span=> async move #body #lending)
            };
            quote_spanned!(span=> { let __probe_call = &__probe_call; #future.await })
        };
        let Some(return_type) = &self.return_type else {
            let is_watched = hides_suspensions && !self.keeps_body;
            if is_watched || is_async && loans.is_some() {
                body.stmts = vec![emit::statements(awaited(body))];
            }
            body.stmts.insert(0, emit::statements(entry));
            return is_watched;
        };
        let run = if is_async {
            let typed = quote_spanned!(span=> if false { return #unit.never::<#return_type>(); });
            body.stmts.insert(0, emit::statements(typed));
            awaited(body)
        } else {
            quote_spanned!(span=> #unit.once(move || -> #return_type #body))
        };
        let result = Ident::new("__probe_result", span);
        let value = value(self.unit, &result, "", self.skips_return, place);
        body.stmts = vec![emit::statements(quote_spanned! {span=>
            #entry
            let #result = #run;
            if #unit.is_heard(&__probe_call) {
                #unit.announce_return(&mut __probe_call, #value, #unit.peek(&#result).__probe_is_error());
            }
            #result
        })];
        hides_suspensions
    }
}

/// An expression for the `Value` of `variable`.
pub fn value(
    unit: UnitName,
    variable: impl ToTokens,
    name: &str,
    is_skipped: bool,
    place: Span,
) -> TokenStream {
    let unit = unit.constant(generated(place));
    if is_skipped {
        quote_spanned!(generated(place)=> #unit.skipped(#name))
    } else {
        quote_spanned!(generated(place)=> #unit.peek(&#variable).__probe_value(#name))
    }
}

/// The names that the parameters in `head` bind, and `self`.
pub fn argument_names(head: &[TokenTree]) -> Vec<String> {
    let mut bindings = Bindings::default();
    let mut names = Vec::new();
    for parameter in signature(head).map(|(parameters, _)| parameters).unwrap_or_default() {
        match parameter {
            FnArg::Receiver(_) => names.push("self".to_owned()),
            FnArg::Typed(mut typed) => bindings.visit_pat_mut(&mut typed.pat),
        }
    }
    names.extend(bindings.0.iter().map(|name| name.unraw().to_string()));
    names
}

#[derive(Default)]
struct Bindings(Vec<Ident>);

impl VisitMut for Bindings {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.0.push(pattern.ident.clone());
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}

/// Whether a body that returns `written` may not compile inside a closure, and has no result worth
/// showing. A returned closure takes the types of its parameters from the function's `impl Fn`.
fn needs_own_body(written: &Type) -> bool {
    let is_call = |bound: &TypeParamBound| {
        matches!(bound, TypeParamBound::Trait(it) if it.path.segments.last().is_some_and(
            |last| matches!(last.arguments, PathArguments::Parenthesized(_))))
    };
    match written {
        Type::Never(_) => true,
        Type::ImplTrait(opaque) => opaque.bounds.iter().any(is_call),
        Type::Group(group) => needs_own_body(&group.elem),
        Type::Paren(group) => needs_own_body(&group.elem),
        _ => false,
    }
}

/// A closure's return type cannot be `impl Trait`.
struct InferOpaque;

impl VisitMut for InferOpaque {
    fn visit_type_mut(&mut self, written: &mut Type) {
        match written {
            Type::ImplTrait(_) => *written = syn::parse_quote!(_),
            _ => visit_mut::visit_type_mut(self, written),
        }
    }
}

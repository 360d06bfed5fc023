//! `event!` and `event_span!`: a probe that the user places and names.

use crate::Compilation;
use crate::emit::{UnitName, generated};
use crate::options::Options;
use crate::position::Section;
use crate::rewrite::body::values;
use crate::table::Table;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, LitStr, Result, Token};

/// Whether an event is a moment or a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventForm {
    /// `event!`.
    Moment,
    /// `event_span!`.
    Span,
}

struct Event {
    options: Options,
    category: LitStr,
    name: LitStr,
    value: Option<Expr>,
}

impl Parse for Event {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Options::default();
        if input.peek(Token![crate]) {
            let (keyword, equals): (Token![crate], Token![=]) = (input.parse()?, input.parse()?);
            let path = input.call(syn::Path::parse_mod_style)?;
            options = syn::parse2(quote!(#keyword #equals #path))?;
            input.parse::<Token![,]>()?;
        }
        let word = || {
            let usage = "write `\"category\", \"name\"`, and then a value if there is one";
            let word: LitStr = input.parse().map_err(|error| Error::new(error.span(), usage))?;
            let text = word.value();
            if text.is_empty() || text.contains(|c: char| c.is_control() || c == ':') {
                return Err(Error::new(
                    word.span(),
                    "write one line that is not empty and has no `:`",
                ));
            }
            input
                .is_empty()
                .then_some(())
                .map_or_else(|| input.parse::<Token![,]>().map(drop), Ok)?;
            Ok(word)
        };
        let (category, name) = (word()?, word()?);
        let value = (!input.is_empty()).then(|| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { options, category, name, value })
    }
}

/// Expands an event macro. `is_off` tells whether a category is compiled out.
pub fn expand(
    arguments: TokenStream,
    form: EventForm,
    compilation: Compilation,
    is_off: impl Fn(&str) -> bool,
) -> TokenStream {
    let arguments = crate::fragments::protect_deep(arguments);
    let Event { mut options, category, name, value } = match Event::parse.parse2(arguments) {
        Ok(event) => event,
        Err(error) => return error.into_compile_error(),
    };
    let (span, runtime) = (generated(category.span()), options.runtime());
    let value = value.map(|value| quote_spanned!(span=> (#value)));
    if is_off(&category.value()) {
        // The value is still compiled, so that what only it uses is not reported as unused.
        let used = value.map(|value| quote_spanned!(span=> if false { let _ = &#value; }));
        let guard = (form == EventForm::Span)
            .then(|| quote_spanned!(span=> #runtime::__private::no_span()));
        return quote_spanned!(span=> { #used #guard });
    }

    options.labels.push(category.value());
    options.compilation = compilation.into();
    let mut table = Table::new(&options);
    let section = Section::between(Span::call_site(), Span::call_site());
    table.event(format!("{}:{}", category.value(), name.value()), &section);
    let declaration = table.declaration(&options);
    let (name, place) = (UnitName::new(&options), category.span());
    let (unit, frame) = (name.constant(span), name.frame(place));
    let value = value.map(|value| values::value(name, value, "", false, place));
    let announce = match form {
        EventForm::Moment => quote_spanned!(span=> { #unit.announce_event(&[#value]); }),
        EventForm::Span => {
            quote_spanned!(span=> { #unit.announce_span(&[#value]) } else { #unit.unheard() })
        }
    };
    quote_spanned!(span=> { #declaration if #frame.count_heard_entry() #announce })
}

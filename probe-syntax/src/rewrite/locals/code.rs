//! Writes the tables and the loans at the places that were marked for them.
//!
//! Both the marks and the code stand among the statements as items, which get no probes.

use super::facts::{Demand, Facts};
use super::names::member_name;
use super::plan::Step;
use super::tree::{Origin, Tree, Variable};
use crate::emit::{self, UnitName, generated};
use crate::options::Options;
use crate::spans;
use crate::tokens::{is_word, relocated};
use probe_model::{Absence, MOST_ARGUMENTS};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

/// The start of a guard's name. The index of its variable follows.
pub const GUARD: &str = "__probe_lent_";
const BODY: &str = "__probe_body";
const STATEMENT: &str = "__probe_statement";

pub fn body_marker(block: usize) -> Stmt {
    marker(BODY, block)
}

pub fn statement_marker(statement: usize) -> Stmt {
    marker(STATEMENT, statement)
}

fn marker(kind: &str, index: usize) -> Stmt {
    let (kind, index) = (Ident::new(kind, Span::call_site()), emit::number(index));
    as_item(quote!(#kind #index))
}

fn as_item(code: TokenStream) -> Stmt {
    Stmt::Item(Item::Verbatim(code))
}

fn start_of(statement: &Stmt) -> Vec<TokenTree> {
    let Stmt::Item(Item::Verbatim(code)) = statement else { return Vec::new() };
    code.clone().into_iter().take(3).collect()
}

/// Whether this must stand between the next statement's probe and that statement.
pub fn is_release(statement: &Stmt) -> bool {
    matches!(&start_of(statement)[..], [_, _, method] if is_word(method, &["release", "end_glimpses"]))
}

/// Whether this must stand before the next probe. An item of the user's may too.
pub fn is_preparation(statement: &Stmt) -> bool {
    !start_of(statement).is_empty() && !is_release(statement)
}

/// An expression for the `Variable` at `reference`.
pub fn look(reference: TokenStream, demand: Demand, span: Span) -> TokenStream {
    let chooser = chooser(reference, demand, span);
    quote_spanned!(span=> #chooser.__probe_variable())
}

fn chooser(reference: TokenStream, demand: Demand, span: Span) -> TokenStream {
    match demand {
        Demand::All => quote_spanned!(span=> __probe_locals::Look(#reference)),
        Demand::Debug => quote_spanned!(span=> __probe_locals::ByDebug(#reference)),
        Demand::Nothing => quote_spanned!(span=> __probe_locals::Opaque(#reference)),
    }
}

/// What [`look`] needs.
pub fn imports(runtime: &TokenStream, span: Span) -> TokenStream {
    // In the user's edition, a `use` may start from the crate's root.
    let runtime = relocated(runtime.clone(), &|_| span);
    quote_spanned!(span=> use #runtime::__private::locals::{self as __probe_locals, Choose as _, Lend as _};)
}

/// What a function needs outside its body. That also expects the call's id in `__probe_id`, and to
/// be `__probe_lending` if it is async.
pub struct Opening {
    pub imports: TokenStream,
    /// What `announce_lending` takes, if all of the function's arguments can be lent.
    pub arguments: Option<TokenStream>,
}

pub struct Writer<'a> {
    pub tree: &'a Tree,
    pub facts: &'a Facts,
    pub plan: Vec<Step>,
    pub options: &'a Options,
    pub is_trial: bool,
}

impl Writer<'_> {
    pub fn fill(mut self, body: &mut Block) -> Opening {
        self.visit_block_mut(body);
        let span = generated(body.brace_token.span.open());
        let imports = imports(&self.options.runtime(), span);

        let is_argument = |it: &&Variable| it.block == 0 && it.statement.is_none();
        let own = Vec::from_iter(self.tree.variables.iter().take_while(is_argument));
        let can_lend =
            own.len() <= MOST_ARGUMENTS && own.iter().all(|it| it.origin != Origin::Opaque);
        let names = Vec::from_iter(own.iter().map(|it| it.name.unraw().to_string())).join(" ");
        let looks = own
            .iter()
            .map(|Variable { name, .. }| look(quote_spanned!(span=> &#name), Demand::All, span));
        let arguments = can_lend.then(|| quote_spanned!(span=> #names, &[#(#looks),*]));
        Opening { imports, arguments }
    }

    fn variables_of(&self, body: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.tree.variables.len()).filter(move |&it| self.tree.body_of(it) == body)
    }

    fn table(
        &self,
        variables: impl Iterator<Item = usize>,
        owner: TokenStream,
        span: Span,
    ) -> TokenStream {
        if self.is_trial {
            return quote_spanned!(span=> let __probe_linked = __probe_locals::Linked::of_trial(););
        }
        let path = |Variable { name, fields, .. }: &Variable| {
            fields
                .iter()
                .fold(name.unraw().to_string(), |path, it| format!("{path}.{}", member_name(it)))
        };
        let names = Vec::from_iter(variables.map(|it| path(&self.tree.variables[it])));
        let (count, names) = (emit::number(names.len()), names.join(" "));
        let unit = UnitName::new(self.options).constant(span);
        quote_spanned! {span=>
            let __probe_table =
                __probe_locals::Table::<[_; #count]>::new(#unit, __probe_locals::Owner::#owner, #names);
            let __probe_linked = unsafe { __probe_locals::Linked::new(&__probe_table) };
        }
    }

    /// The empty span at the end of the variable's name.
    fn anchor(&self, variable: usize) -> Span {
        spans::edge(self.tree.variables[variable].last_token, true)
    }

    fn guard(&self, variable: usize) -> Ident {
        Ident::new(&format!("{GUARD}{variable}"), generated(self.anchor(variable)))
    }

    /// A variable that only the statement's probe may see gets no guard, which compiles far faster.
    fn loan(
        &self,
        (variable, was_lent): (usize, bool),
        is_glimpse: bool,
        statement: Span,
    ) -> TokenStream {
        let (anchor, Variable { name, fields, .. }) =
            (self.anchor(variable), &self.tree.variables[variable]);
        let place = spans::blend(spans::edge(statement, false), name.span());
        let path = relocated(quote!(#name #(.#fields)*), &|_| place);
        let slot =
            self.variables_of(self.tree.body_of(variable)).take_while(|&it| it != variable).count();
        let (span, guard, slot) = (generated(anchor), self.guard(variable), emit::number(slot));
        let reference = quote_spanned!(anchor=> &#path);
        let lent = match (was_lent, is_glimpse) {
            (true, true) if self.is_trial => return quote_spanned!(span=> _ = #reference;),
            (true, true) => {
                return quote_spanned!(span=> __probe_linked.glimpse_again(#slot, #reference););
            }
            (true, false) => quote_spanned!(span=> __probe_linked.again(#slot, #reference)),
            (false, _) => {
                let chooser = chooser(reference, self.facts.0[variable].demand, span);
                quote_spanned!(span=> #chooser.__probe_lend(&__probe_linked, #slot))
            }
        };
        if is_glimpse {
            quote_spanned!(span=> __probe_linked.glimpse(#lent);)
        } else {
            quote_spanned!(span=> let #guard = #lent;)
        }
    }

    fn releases(&self, variables: &[usize]) -> TokenStream {
        let release = |&variable: &usize| {
            let guard = self.guard(variable);
            quote_spanned!(guard.span()=> __probe_linked.release(#guard);)
        };
        variables.iter().map(release).collect()
    }

    /// `last` has the absences that the table is known to have.
    fn step(&self, index: usize, last: &mut Option<String>) -> [TokenStream; 2] {
        let (step, statement) = (&self.plan[index], &self.tree.statements[index]);
        let letter = |it| {
            step.absences
                .get(&it)
                .map_or(Absence::OUT_OF_SCOPE, |it| it.map_or(Absence::KEPT, |it| it as u8))
        };
        let variables = self.variables_of(self.tree.blocks[statement.block].body);
        let absences = String::from_iter(variables.map(letter).map(char::from));
        let span = generated(statement.first_token);
        let mut before = TokenStream::new();
        if last.as_ref() != Some(&absences) && !absences.is_empty() && !self.is_trial {
            before.extend(quote_spanned!(span=> __probe_linked.at(&#absences);));
        }
        *last = statement.blocks.is_empty().then_some(absences);
        if !step.ended.is_empty() {
            let ended = self.releases(&step.ended);
            before.extend(quote_spanned!(span=> { #ended }));
        }
        let (glimpsed, released): (Vec<_>, Vec<_>) =
            step.released.iter().partition(|&&it| step.lent.iter().any(|lent| lent.0 == it));
        let loan =
            |&lent: &(_, _)| self.loan(lent, glimpsed.contains(&lent.0), statement.first_token);
        before.extend(step.lent.iter().map(loan));
        let mut after = self.releases(&released);
        if !glimpsed.is_empty() && !self.is_trial {
            after.extend(quote_spanned!(span=> __probe_linked.end_glimpses();));
        }
        [before, after]
    }
}

impl VisitMut for Writer<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let (span, mut last) = (generated(block.brace_token.span.open()), None);
        for mut statement in std::mem::take(&mut block.stmts) {
            let marker = match &start_of(&statement)[..] {
                [kind, index] => {
                    index.to_string().parse().ok().map(|it| (is_word(kind, &[BODY]), it))
                }
                _ => None,
            };
            match marker {
                Some((true, body)) => {
                    let owner = match body {
                        0 => quote_spanned!(span=> Call(__probe_id)),
                        _ => quote_spanned!(span=> Closure),
                    };
                    block.stmts.push(as_item(self.table(self.variables_of(body), owner, span)));
                }
                Some((false, index)) => {
                    let code = self.step(index, &mut last).into_iter();
                    block.stmts.extend(code.filter(|it| !it.is_empty()).map(as_item));
                }
                None => {
                    if !matches!(statement, Stmt::Item(_)) {
                        self.visit_stmt_mut(&mut statement);
                    }
                    block.stmts.push(statement);
                }
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_marked =
            matches!(expr, Expr::Async(it) if it.block.stmts.first().is_some_and(is_preparation));
        visit_mut::visit_expr_mut(self, expr);
        if let (true, Expr::Async(future)) = (is_marked, &mut *expr) {
            let span = generated(future.block.brace_token.span.close());
            let is_outer = |it: &mut syn::Attribute| matches!(it.style, syn::AttrStyle::Outer);
            *expr = Expr::MethodCall(syn::ExprMethodCall {
                attrs: future.attrs.extract_if(.., is_outer).collect(),
                receiver: Box::new(emit::take(expr)),
                ..syn::parse_quote_spanned!(span=> future.__probe_lending())
            });
        }
    }
}

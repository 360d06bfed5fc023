//! Inserts the probes into a function's body.
//!
//! Sites with no user code between them share a counter: a function and its first statement, a
//! branch's outcome and the first statement of its block, or the unwritten `else` of
//! `if c { return }` and the next statement. Nothing else is shared, because any statement may
//! panic or never end.

mod alternatives;
mod branches;
mod decisions;
mod expansions;
mod macros;
mod matches;
mod mutants;
mod or_patterns;
mod paths;
mod statements;
mod suspensions;
pub mod values;

use super::constants::Constant;
use super::{locals, unguarded};
use crate::attributes;
use crate::emit::{self, UnitName, call_at, generated};
use crate::item::Item;
use crate::options::{Kind, Options};
use crate::position::{Section, first_token, leftmost};
use crate::table::{Slot, Table};
use mutants::Mutator;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr};

pub struct Rewriter<'a> {
    options: &'a Options,
    unit: UnitName,
    table: Table,
    context: Context,
    /// Whether the compiler may evaluate the code.
    is_const: bool,
    /// Whether the function's own probe declares its frame.
    has_entry_frame: bool,
    hides_suspensions: bool,
    /// How many `.await`s have an adapter.
    watched_awaits: usize,
    /// The macros that the body has defined so far.
    local_macros: Vec<Ident>,
    /// How many `else if`s lead to the code being visited.
    else_if_depth: usize,
    obstacle: Option<Obstacle>,
    /// Set while the code being visited gets mutants.
    mutator: Option<Mutator>,
}

/// Why a body must stay as it is written.
pub enum Obstacle {
    /// It holds an earlier expansion, from a `#[probe]` that was imported under another name.
    ProbedAlready,
    LongChain,
}

/// The innermost function, closure or async block.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// It stays on one thread, so it looks up the thread's counters once, if it needs them.
    Sync { uses_frame: bool },
    /// It can change thread at any `.await`, even one inside a macro, so each probe looks up the
    /// counters. `has_call` says that it is a function whose suspensions are announced.
    Async { has_call: bool },
}

impl Context {
    fn new(is_async: bool) -> Self {
        if is_async { Self::Async { has_call: false } } else { Self::Sync { uses_frame: false } }
    }
}

/// What runs when control reaches a place, before any of the user's code there.
#[derive(Default)]
struct Arrival {
    code: TokenStream,
    /// A slot that counts exactly these arrivals.
    slot: Option<Slot>,
}

impl<'a> Rewriter<'a> {
    fn new(options: &'a Options, context: Context, is_const: bool) -> Self {
        Self {
            options,
            unit: UnitName::new(options),
            table: Table::new(options),
            context,
            is_const,
            has_entry_frame: false,
            hides_suspensions: false,
            watched_awaits: 0,
            local_macros: Vec::new(),
            else_if_depth: 0,
            obstacle: None,
            mutator: None,
        }
    }

    /// Rewrites `body` and returns its sites. After an error, `body` is of no use.
    pub fn function(
        body: &mut Block,
        section: &Section,
        function: &Item,
        is_const: bool,
        options: &'a Options,
    ) -> Result<Table, Obstacle> {
        let (body, is_async) = suspensions::real_body(body, function.has_qualifier("async"));
        let mut capture = options.captured_values().map(|skipped| {
            let mut capture = values::Capture::new(UnitName::new(options), function, skipped);
            if is_async != function.has_qualifier("async") {
                capture.infer_return_type();
            }
            capture
        });
        if let (Some(capture), Some(lessons)) = (&mut capture, options.lessons())
            && (!is_async || capture.can_move_body())
        {
            capture.loans = locals::lend(body, section, function, options, lessons);
        }
        let mut rewriter = Rewriter::new(options, Context::new(is_async), is_const);
        let is_split = rewriter.has_plain_guard() && unguarded::is_worthwhile(function, options);
        let entry = rewriter.entry(section, body.brace_token.span.open(), is_split);
        // What a macro's rule has produced has no one text that a mutant could change.
        let has_mutants = options.mutates && options.template.is_none();
        rewriter.mutator = has_mutants.then(|| Mutator::new(section, function.unchanged()));
        let replaced = rewriter.plan_body(function, is_async != function.has_qualifier("async"));
        rewriter.block(body, entry);
        replaced.inspect(|replacement| rewriter.replace_body(replacement, body));
        rewriter
            .mutator
            .iter()
            .filter(|_| options.compilation.is_wrapped)
            .for_each(Mutator::report);
        if let Some(capture) = capture {
            let frame = rewriter.frame(body.brace_token.span.open());
            rewriter.hides_suspensions &=
                !capture.wrap(body, &frame, is_async, rewriter.hides_suspensions);
        }
        if is_split {
            let frame = rewriter.frame(body.brace_token.span.open());
            unguarded::split(body, &frame);
        }
        if !rewriter.has_entry_frame {
            let declaration = rewriter.frame_declaration(body.brace_token.span.open());
            body.stmts.insert(0, emit::statements(declaration));
        }
        if rewriter.hides_suspensions {
            rewriter.table.mark_hidden_suspensions();
        }
        if is_const {
            rewriter.table.mark_const();
        }
        rewriter.obstacle.map_or(Ok(rewriter.table), Err)
    }

    /// Whether the function's guard only has to announce its entry and its exit.
    fn has_plain_guard(&self) -> bool {
        self.options.inserts(Kind::Functions)
            && !self.options.recorded
            && self.options.captured_values().is_none()
            && matches!(self.context, Context::Sync { .. })
    }

    /// The function's own probe. Its guard is the first local, so it is dropped last.
    fn entry(&mut self, section: &Section, place: Span, is_split: bool) -> Arrival {
        if !self.options.inserts(Kind::Functions) {
            return Arrival::default();
        }
        let slot = self.table.new_slots(1);
        self.table.site(probe_model::NodeKind::Function, slot, section);
        let code = if self.counts_by_call() && matches!(self.context, Context::Sync { .. }) {
            self.has_entry_frame = true;
            let frame = self.count_in_unit(slot, place);
            quote_spanned!(generated(place)=> let __probe_frame = #frame;)
        } else if self.options.recorded {
            self.hit(slot, place)
        } else if self.options.captured_values().is_some() {
            if let Context::Async { has_call } = &mut self.context {
                *has_call = true;
            }
            // The capture makes the guard, once it has the finished body.
            TokenStream::new()
        } else if let Context::Async { has_call } = &mut self.context {
            *has_call = true;
            let enter = self.unit.trusted(call_at(place, "enter", None, quote!()), place);
            quote_spanned!(generated(place)=> let __probe_call = #enter;)
        } else if is_split {
            TokenStream::new()
        } else {
            let frame = self.frame(place);
            emit::guard(&frame, quote_spanned!(generated(place)=> #frame.count_entry()), place)
        };
        Arrival { code, slot: Some(slot) }
    }

    /// An expression for the current thread's counters.
    fn frame(&mut self, place: Span) -> TokenStream {
        if let Context::Sync { uses_frame } = &mut self.context {
            *uses_frame = true;
            quote_spanned!(generated(place)=> __probe_frame)
        } else {
            self.look_up(self.is_const, place)
        }
    }

    fn look_up(&self, is_const: bool, place: Span) -> TokenStream {
        let method = match (is_const, self.counts_by_call() || self.hits_by_call()) {
            (false, false) => "frame",
            (false, true) => "frame_by_call",
            (true, false) => "const_frame",
            (true, true) => "const_frame_by_call",
        };
        self.unit.trusted(call_at(generated(place), method, None, quote!()), place)
    }

    /// An unoptimised build compiles a plain call far faster than code that it must inline.
    fn counts_by_call(&self) -> bool {
        self.options.recorded && !self.options.compilation.is_optimised
    }

    fn hits_by_call(&self) -> bool {
        self.options.lessons().is_some() && !self.options.compilation.is_optimised
    }

    /// One call that looks up the frame, counts `slot`, and gives the frame.
    fn count_in_unit(&self, slot: Slot, place: Span) -> TokenStream {
        let method = if self.is_const { "const_count_by_call" } else { "count_by_call" };
        let slot = emit::number(slot).into_token_stream();
        self.unit.trusted(call_at(place, method, None, slot), place)
    }

    /// Like [`Self::frame`], for an adapter. No constant can have one.
    fn run_time_frame(&mut self, place: Span) -> TokenStream {
        if self.is_const { self.look_up(false, place) } else { self.frame(place) }
    }

    fn frame_declaration(&self, place: Span) -> TokenStream {
        if self.context == (Context::Sync { uses_frame: true }) {
            let frame = self.look_up(self.is_const, place);
            quote_spanned!(generated(place)=> let __probe_frame = #frame;)
        } else {
            TokenStream::new()
        }
    }

    fn hit(&mut self, slot: Slot, place: Span) -> TokenStream {
        if self.counts_by_call() && matches!(self.context, Context::Async { .. }) {
            let count = self.count_in_unit(slot, place);
            return quote_spanned!(generated(place)=> #count;);
        }
        let call = if self.counts_by_call() {
            call_at(place, "count_by_call", None, emit::number(slot).into_token_stream())
        } else if self.hits_by_call() {
            call_at(place, "hit_by_call", None, emit::number(slot).into_token_stream())
        } else {
            call_at(
                place,
                if self.options.recorded { "count" } else { "hit" },
                Some(slot),
                quote!(),
            )
        };
        let frame = self.frame(place);
        quote_spanned!(generated(place)=> #frame.#call;)
    }

    /// The slot that counts `arrival`, made now if it has none.
    fn slot_for(&mut self, arrival: &mut Arrival, place: Span) -> Slot {
        *arrival.slot.get_or_insert_with(|| {
            let slot = self.table.new_slots(1);
            arrival.code.extend(self.hit(slot, place));
            slot
        })
    }

    /// Runs `visit` on code that exists only if the `cfg`s among `attributes` hold.
    fn under_cfg<T>(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.table.enter_cfg(&attributes::cfg_predicates(attributes));
        let result = visit(self);
        self.table.leave_cfg(outer);
        result
    }

    /// Gives a closure's body counters of its own, so that it captures nothing new.
    fn closure(&mut self, closure: &mut syn::ExprClosure) {
        let outer = std::mem::replace(&mut self.context, Context::new(closure.asyncness.is_some()));
        let place = closure.inputs_end.span;
        closure.inputs.iter_mut().for_each(|input| self.note_alternatives(input));
        let has_braces = matches!(*closure.body, Expr::Block(_));
        if is_parenthesised(&closure.body) {
            emit::shield(&mut closure.body, place);
        }
        self.expr_as_block(&mut closure.body, Arrival::default(), |this| {
            this.frame_declaration(place)
        });
        if !has_braces {
            // Even without a probe at its start, the body may now end in a generated token.
            if let Expr::Block(_) | Expr::Paren(_) = emit::last_operand(&mut closure.body) {
                emit::prefix_closure(closure, TokenStream::new());
            }
            emit::keep_captures(closure);
        }
        self.context = outer;
    }

    /// Visits `expr`, whose `cfg`s are in force already.
    fn expr(&mut self, expr: &mut Expr) {
        if self.awaiting_loop(expr) {
            return;
        }
        let plan = self.plan_expr(expr);
        match expr {
            Expr::If(_) => _ = self.if_expr(expr),
            Expr::While(_) => self.while_loop(expr),
            Expr::ForLoop(inner) => self.for_loop(inner),
            Expr::Match(_) => self.match_expr(expr),
            Expr::Let(_) => self.let_test(expr),
            Expr::Try(inner) => self.question_mark(inner),
            Expr::Await(inner) => self.await_expr(inner),
            Expr::Closure(inner) => self.closure(inner),
            Expr::Async(inner) => {
                let outer = std::mem::replace(&mut self.context, Context::new(true));
                self.block(&mut inner.block, Arrival::default());
                self.context = outer;
            }
            Expr::Const(inner) => Constant::new(self.options).visit_block_mut(&mut inner.block),
            Expr::Reference(inner) if self.may_be_promoted(&inner.expr) => {
                self.without_mutants(|this| this.visit_expr_mut(&mut inner.expr));
            }
            Expr::Repeat(inner) => self.visit_expr_mut(&mut inner.expr),
            Expr::Binary(inner) if decisions::is_lazy(inner) => self.decision_as_value(expr),
            Expr::Binary(inner) => {
                self.left_operand(&mut inner.left);
                self.visit_expr_mut(&mut inner.right);
            }
            Expr::Index(inner) => {
                self.left_operand(&mut inner.expr);
                self.visit_expr_mut(&mut inner.index);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Some(plan) = plan {
            self.build_expr(plan, expr);
        }
        self.count_rounds(expr);
    }

    /// An operator panics at its first token, so that token must keep the user's span.
    fn left_operand(&mut self, operand: &mut Expr) {
        let may_get_braces = matches!(leftmost(operand), Expr::If(_) | Expr::Match(_));
        let start = may_get_braces.then(|| first_token(operand).span);
        self.visit_expr_mut(operand);
        if let (Some(start), Expr::Block(_)) = (start, leftmost(operand)) {
            *operand = emit::parenthesised(emit::take(operand), start);
        }
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let attributes = attributes::of_expr(expr).cloned().unwrap_or_default();
        self.under_cfg(&attributes, |this| this.expr(expr));
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.under_cfg(&field.attrs, |this| this.visit_expr_mut(&mut field.expr));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.block(block, Arrival::default());
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let mut names = call.path.segments.iter().rev().map(|segment| &segment.ident);
        if names.next().is_some_and(|name| name == "unit")
            && names.next().is_some_and(|module| module == "__private")
        {
            self.obstacle = Some(Obstacle::ProbedAlready);
        }
        self.macro_call(call);
    }

    // Any expression inside these is a constant.
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn is_parenthesised(expr: &Expr) -> bool {
    match expr {
        Expr::Group(fragment) => is_parenthesised(&fragment.expr),
        _ => matches!(expr, Expr::Paren(_)),
    }
}

/// Turns `expr` into `{ declaration; expr }`, with its outer attributes on the block.
fn declare_around(expr: &mut Expr, declaration: TokenStream, place: Span) {
    let is_outer = |attribute: &mut Attribute| matches!(attribute.style, syn::AttrStyle::Outer);
    let outer = attributes::of_expr(expr).map(|all| all.extract_if(.., is_outer).collect());
    emit::prefix(expr, declaration, place);
    if let Expr::Block(block) = expr {
        block.attrs = outer.unwrap_or_default();
    }
}

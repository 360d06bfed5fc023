//! Probes in the arguments of the macros whose grammar is known.
//!
//! A call stays a call of the user's macro, with the user's spans. Its arguments are replaced only if
//! something in them got a probe, because opening them loses their spacing and their fragments.

mod assertion_text;
mod assertions;
mod blocks;
mod ensure;
mod lists;
mod select;
mod unread;

use super::{Context, Rewriter, suspensions};
use crate::known_macros::{self, Grammar};
use crate::options::Kind;
use crate::position::{Section, macro_end, path_start};
use crate::{fragments, keywords};
use probe_model::UnmeasuredReason;
use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{Macro, Path};

/// The call that is being rewritten.
struct Call<'a> {
    written: &'a Macro,
    /// Whether its arguments parse only as edition 2015.
    is_2015: bool,
    /// Whether all of its arguments that can run have been visited.
    is_visited: bool,
    /// The macro to call in its place.
    stand_in: Option<Path>,
}

impl Call<'_> {
    fn parse<T>(&mut self, parser: impl Fn(ParseStream) -> syn::Result<T>) -> Option<T> {
        self.parse_tokens(self.written.tokens.clone(), parser)
    }

    fn parse_tokens<T>(
        &mut self,
        tokens: TokenStream,
        parser: impl Fn(ParseStream) -> syn::Result<T>,
    ) -> Option<T> {
        let tokens = fragments::protect_deep(tokens);
        (&parser).parse2(tokens.clone()).ok().or_else(|| {
            self.is_2015 = true;
            parser.parse2(keywords::modernise(tokens)).ok()
        })
    }

    /// Undoes what parsing did to the user's code.
    fn restore(&self, tokens: TokenStream) -> TokenStream {
        if self.is_2015 { keywords::restore(tokens) } else { tokens }
    }

    fn section(&self) -> Section {
        Section::between(path_start(&None, &self.written.path).span, macro_end(self.written))
    }
}

impl Rewriter<'_> {
    pub(super) fn macro_call(&mut self, call: &mut Macro) {
        self.macro_call_with(call, Self::arguments);
    }

    /// `rewrite` returns the new arguments, or `None` if it has not touched them.
    fn macro_call_with(
        &mut self,
        written: &mut Macro,
        rewrite: impl FnOnce(&mut Self, &mut Call, Grammar) -> Option<TokenStream>,
    ) {
        let grammar = self.grammar_of(written);
        let mut call = Call { written, is_2015: false, is_visited: false, stand_in: None };
        let before = self.insertions();
        // What only checks or logs gets no mutants: no test is meant to notice them.
        let mutates = self.mutator.is_some()
            && matches!(
                grammar,
                Some(
                    Grammar::List
                        | Grammar::Json
                        | Grammar::Matches
                        | Grammar::Ensure
                        | Grammar::Select
                        | Grammar::Stream
                )
            );
        let has_mutants = mutates && unread::may_get_mutants(written);
        let arguments = grammar.filter(|&it| has_mutants || unread::may_get_probes(written, it));
        let arguments = arguments.and_then(|it| {
            if self.options.compilation.spares(&written.tokens) {
                self.note_unread(&call, UnmeasuredReason::BrokeBuild);
                return None;
            }
            let visit = |this: &mut Self| rewrite(this, &mut call, it);
            let arguments = if mutates { visit(self) } else { self.without_mutants(visit) };
            if arguments.is_none() {
                self.note_unread(&call, UnmeasuredReason::InMacro);
            }
            arguments
        });
        if grammar.is_none() && self.must_name(written) {
            self.note_unread(&call, UnmeasuredReason::InMacro);
        }

        let has_values = self.options.captured_values().is_some();
        self.hides_suspensions |= self.context == (Context::Async { has_call: true })
            && suspensions::may_await(written, has_values, call.is_visited);
        if let Some(arguments) = arguments.filter(|_| self.insertions() != before) {
            let (arguments, stand_in) = (call.restore(arguments), call.stand_in);
            written.tokens = arguments;
            stand_in.into_iter().for_each(|path| written.path = path);
        }
    }

    fn arguments(&mut self, call: &mut Call, grammar: Grammar) -> Option<TokenStream> {
        match grammar {
            Grammar::Inert => None,
            Grammar::List => self.list(call, None),
            Grammar::Fields { constants } => self.list(call, Some(constants)),
            Grammar::Json => self.json(call),
            Grammar::Dbg => self.dbg(call),
            Grammar::Assert { operands, is_debug } => self.assertion(call, operands, is_debug),
            Grammar::Ensure => self.ensure(call),
            Grammar::Matches => self.matches_macro(call, None),
            Grammar::Select => self.select(call),
            Grammar::Stream => self.stream(call),
            Grammar::LazyStatics => self.lazy_statics(call),
            Grammar::CfgIf => self.cfg_if(call),
        }
    }

    fn grammar_of(&self, call: &Macro) -> Option<Grammar> {
        let is_local = call.path.get_ident().is_some_and(|name| self.local_macros.contains(name));
        let is_foreign = !is_local && !known_macros::is_own(&call.path, self.options);
        known_macros::grammar_of(&call.path, self.options).filter(|_| is_foreign)
    }

    /// `cargo probe` itself names the calls of unknown names, and probes those of the workspace.
    fn must_name(&self, call: &Macro) -> bool {
        !(self.options.is_spliced() || self.options.replaces_recorded)
            || known_macros::is_known_macro(&known_macros::name_of(&call.path))
                && !known_macros::is_own(&call.path, self.options)
    }

    /// Notes that the call's arguments have no probes, if they would have had any.
    fn note_unread(&mut self, call: &Call, reason: UnmeasuredReason) {
        let is_branch = self.grammar_of(call.written).is_some_and(unread::is_code_itself);
        if is_branch || unread::holds_branch_or_closure(call.written.tokens.clone()) {
            self.note_in_call(call, reason, &call.section());
        }
    }

    fn note_in_call(&mut self, call: &Call, reason: UnmeasuredReason, section: &Section) {
        let kinds = [Kind::Statements, Kind::Branches, Kind::Conditions];
        let probes_bodies = kinds.into_iter().any(|kind| self.options.inserts(kind));
        if probes_bodies && path_start(&None, &call.written.path).is_written() {
            self.table.note_unmeasured(reason, section);
        }
    }

    /// Makes `call` one of probe-core's stand-in.
    fn use_stand_in(&mut self, call: &mut Call) {
        self.table.import_stand_in();
        call.stand_in = Some(self.unit.stand_in(path_start(&None, &call.written.path).span).into());
    }

    /// Changes whenever anything is inserted.
    fn insertions(&mut self) -> [usize; 3] {
        [self.table.new_slots(0), self.options.declared.borrow().len(), self.watched_awaits]
    }

    /// Whether `visit` would insert a probe, or note that it cannot.
    fn would_probe(&self, visit: impl FnOnce(&mut Self)) -> bool {
        let declared = self.options.declared.borrow().len();
        let mut trial = Rewriter::new(self.options, self.context, self.is_const);
        trial.local_macros.clone_from(&self.local_macros);
        visit(&mut trial);
        let has_units = !self.options.declared.borrow_mut().split_off(declared).is_empty();
        has_units || !trial.table.is_empty()
    }
}

//! What the measured files say of the macros that they call.

use probe_syntax::tokens::is_punct;
use proc_macro2::TokenTree;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The macros that turn their arguments into data, by the crate that has them.
const QUOTING: [(&str, &[&str]); 2] =
    [("quote", &["quote", "quote_spanned"]), ("syn", &["parse_quote", "parse_quote_spanned"])];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    defined: HashSet<String>,
    conditional: HashSet<String>,
    called: HashSet<String>,
    /// Those crates of [`QUOTING`] that some path or `extern crate` names.
    crates: HashSet<String>,
}

impl Vocabulary {
    pub fn defines(&self, name: &str) -> bool {
        self.defined.contains(name)
    }

    pub fn calls(&self, name: &str) -> bool {
        self.called.contains(name)
    }

    /// Whether the macro's definition puts the items that it is given under a `cfg`, or drops them.
    pub fn may_leave_out(&self, name: &str) -> bool {
        self.conditional.contains(name)
    }

    /// Whether the macro's arguments are text to this program, and never run in it.
    pub fn only_quotes(&self, name: &str) -> bool {
        let has_it =
            |(krate, names): &(&str, &[_])| self.crates.contains(*krate) && names.contains(&name);
        (name == "stringify" || QUOTING.iter().any(has_it)) && !self.defines(name)
    }

    pub fn extend(&mut self, other: Self) {
        self.defined.extend(other.defined);
        self.conditional.extend(other.conditional);
        self.called.extend(other.called);
        self.crates.extend(other.crates);
    }

    pub(super) fn note_word(&mut self, word: &str, next: Option<&TokenTree>) {
        let krate = QUOTING.iter().map(|(krate, _)| *krate).find(|krate| *krate == word);
        self.crates.extend(
            krate
                .filter(|_| next.is_some_and(|it| is_punct(it, ':') || is_punct(it, ';')))
                .map(Into::into),
        );
    }

    pub(super) fn note_call(&mut self, name: &str) {
        self.called.insert(name.to_owned());
    }

    pub(super) fn note_definition(&mut self, name: &str) {
        self.defined.insert(name.to_owned());
    }

    pub(super) fn note_conditional(&mut self, name: &str) {
        self.conditional.insert(name.to_owned());
    }
}

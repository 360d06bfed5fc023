//! What only the compiler can say of a span.
//!
//! In `#[probe]`, proc-macro2 asks the compiler. `cargo probe` runs the rewriter in a process of its
//! own, where spans are stand-ins, and answers for the compiler through a [`Remote`].
#![expect(clippy::disallowed_methods, reason = "the rest of the crate calls them through here")]

use proc_macro2::{LineColumn, Span, TokenStream};
use std::cell::RefCell;
use std::rc::Rc;

/// A compiler in another process. Each method stands for the function of its name.
pub trait Remote {
    fn mixed_site(&self) -> Span;
    fn blend(&self, location: Span, hygiene: Span) -> Span;
    fn edge(&self, span: Span, is_end: bool) -> Span;
    fn start(&self, span: Span) -> LineColumn;
    fn end(&self, span: Span) -> LineColumn;
    fn file(&self, span: Span) -> String;
    fn source_text(&self, span: Span) -> Option<String>;
    fn print(&self, tokens: &TokenStream) -> String;
}

thread_local!(static REMOTE: RefCell<Option<Rc<dyn Remote>>> = const { RefCell::new(None) });

/// Makes `remote` answer for all spans of this thread.
pub fn ask(remote: Rc<dyn Remote>) {
    REMOTE.set(Some(remote));
}

fn remotely<T>(question: impl FnOnce(&dyn Remote) -> T) -> Option<T> {
    REMOTE.with_borrow(|remote| remote.as_deref().map(question))
}

pub(crate) fn mixed_site() -> Span {
    remotely(|remote| remote.mixed_site()).unwrap_or_else(Span::mixed_site)
}

/// A span that lies at `location`, and has the names and the edition of `hygiene`.
pub(crate) fn blend(location: Span, hygiene: Span) -> Span {
    remotely(|remote| remote.blend(location, hygiene))
        .unwrap_or_else(|| hygiene.located_at(location))
}

/// The empty span at the start or the end of `span`. Only a remote compiler can make one.
pub(crate) fn edge(span: Span, is_end: bool) -> Span {
    remotely(|remote| remote.edge(span, is_end)).unwrap_or(span)
}

pub(crate) fn start(span: Span) -> LineColumn {
    remotely(|remote| remote.start(span)).unwrap_or_else(|| span.start())
}

pub(crate) fn end(span: Span) -> LineColumn {
    remotely(|remote| remote.end(span)).unwrap_or_else(|| span.end())
}

pub(crate) fn file(span: Span) -> String {
    remotely(|remote| remote.file(span)).unwrap_or_else(|| span.file())
}

pub(crate) fn source_text(span: Span) -> Option<String> {
    remotely(|remote| remote.source_text(span)).unwrap_or_else(|| span.source_text())
}

/// The tokens with the compiler's own spacing.
pub(crate) fn print(tokens: &TokenStream) -> String {
    remotely(|remote| remote.print(tokens)).unwrap_or_else(|| tokens.to_string())
}

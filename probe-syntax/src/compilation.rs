//! What the rewriter must know of the compilation that it is part of.

use proc_macro2::{Span, TokenStream, TokenTree};

/// The `cfg` by which `cargo probe` names code that did not compile with probes in its macros. Its
/// value is `FILE:LINE`, and without one it means the whole crate.
pub const SPARED_CFG: &str = "probe_spared";

#[derive(Clone, Default)]
pub struct Compilation {
    /// The names of the crate's dependencies, or `None` if it may have any.
    pub externs: Option<Vec<String>>,
    /// Whether the runtime has probes that do nothing while the compiler evaluates them.
    pub counts_const: bool,
    /// The values of [`SPARED_CFG`].
    pub spared: Vec<String>,
    pub spares_all: bool,
}

impl Compilation {
    /// Whether a macro's arguments, an expansion or a `const fn` must stay without probes.
    pub fn spares(&self, tokens: &TokenStream) -> bool {
        self.spares_all || !self.spared.is_empty() && self.has_spared_line(tokens.clone())
    }

    fn has_spared_line(&self, tokens: TokenStream) -> bool {
        let is_spared =
            |span: Span| self.spared.contains(&format!("{}:{}", span.file(), span.start().line));
        tokens.into_iter().any(|token| {
            is_spared(token.span())
                || matches!(token, TokenTree::Group(inner) if self.has_spared_line(inner.stream()))
        })
    }
}

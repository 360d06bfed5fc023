//! What the rewriter must know of the compilation that it is part of.

use crate::lessons::Lessons;
use crate::spans;
use probe_model::{Presence, UnmeasuredReason, Variant};
use proc_macro2::{Span, TokenStream, TokenTree};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The `cfg` by which `cargo probe` names code that did not compile with probes in its macros. Its
/// value is `FILE:LINE`, and without one it means the whole crate.
pub const SPARED_CFG: &str = "probe_spared";

/// The `cfg` of a crate whose sources `cargo probe` knows. A doc test lacks it.
pub const WRAPPED_CFG: &str = "probe_wrapped";

/// The `cfg` by which `cargo probe` names the mutants to leave out. Its value is a [`Presence`] and
/// their keys, with commas between.
pub const UNBUILT_CFG: &str = "probe_unbuilt";

const REPORT_START: &str = "cargo probe has spared an expansion: ";

/// A rule of a `macro_rules!`, in the file that the compiler spells so.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub file: String,
    pub first_line: u32,
    pub last_line: u32,
}

impl Rule {
    /// The line which says that an expansion of this rule has no probes.
    pub fn report(&self, reason: UnmeasuredReason) -> String {
        let Self { file, first_line, last_line } = self;
        format!("{REPORT_START}{reason:?} {first_line} {last_line} {file}")
    }

    pub fn from_report(line: &str) -> Option<(Self, UnmeasuredReason)> {
        let mut words = line.strip_prefix(REPORT_START)?.splitn(4, ' ');
        let reason = Variant::named(words.next()?)?;
        let (first_line, last_line) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Some((Self { file: words.next()?.to_owned(), first_line, last_line }, reason))
    }

    pub fn has(&self, span: Span) -> bool {
        (self.first_line..=self.last_line).contains(&(spans::start(span).line as u32))
            && spans::file(span) == self.file
    }
}

#[derive(Clone, Default)]
pub struct Compilation {
    /// The names of the crate's dependencies, or `None` if it may have any.
    pub externs: Option<Vec<String>>,
    /// Whether the runtime has probes that do nothing while the compiler evaluates them.
    pub counts_const: bool,
    /// The values of [`SPARED_CFG`].
    pub spared: Vec<String>,
    pub spares_all: bool,
    /// By key, from [`UNBUILT_CFG`].
    pub unbuilt: Arc<BTreeMap<u64, Presence>>,
    /// Whether it has [`WRAPPED_CFG`].
    pub is_wrapped: bool,
    pub is_optimised: bool,
    /// Whether the runtime is that for a program without an operating system, which has no events.
    pub is_standalone: bool,
    /// Whether it is also no WebAssembly.
    pub is_firmware: bool,
    /// As in [`Compiler`](crate::Compiler).
    pub recordings: Option<String>,
    /// Likewise.
    pub lessons: Option<Arc<Lessons>>,
}

impl Compilation {
    /// Whether a macro's arguments, an expansion or a `const fn` must stay without probes.
    pub fn spares(&self, tokens: &TokenStream) -> bool {
        self.spares_all || !self.spared.is_empty() && self.has_spared_line(tokens.clone())
    }

    fn has_spared_line(&self, tokens: TokenStream) -> bool {
        let is_spared = |span: Span| {
            self.spared.contains(&format!("{}:{}", spans::file(span), spans::start(span).line))
        };
        tokens.into_iter().any(|token| {
            is_spared(token.span())
                || matches!(token, TokenTree::Group(inner) if self.has_spared_line(inner.stream()))
        })
    }
}

//! Chooses probes.

use crate::names;
use globset::{GlobBuilder, GlobMatcher};
use probe_core::{NodeKind, Probe, Site, SyntaxTag, Unmeasured};
use regex::Regex;
use std::fmt;
use std::ops::{Range, RangeInclusive};

/// Chooses the probes that a tool looks at. Every tool takes one through `with_filter`.
///
/// Each method adds to one clause. A probe must match any one entry of each clause that has
/// entries, and no exclusion. So an empty filter passes everything.
///
/// ```
/// use probe_tools::{Filter, SyntaxTag};
///
/// let parsers = Filter::new()
///     .function(r"app::parse::.*")?
///     .function(r"app::lex")?
///     .tag(SyntaxTag::Function)
///     .exclude(Filter::new().file("src/generated/**")?);
/// # Ok::<(), probe_tools::FilterError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Filter {
    functions: Vec<Regex>,
    ids: Vec<Range<u32>>,
    files: Vec<GlobMatcher>,
    lines: Vec<RangeInclusive<u32>>,
    tags: Vec<SyntaxTag>,
    labels: Vec<String>,
    exclusions: Vec<Filter>,
}

/// A pattern or range that a [`Filter`] cannot take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FilterError {
    /// A regular expression that does not parse.
    #[non_exhaustive]
    BadRegex {
        /// The pattern as it was given.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A glob that does not parse.
    #[non_exhaustive]
    BadGlob {
        /// The pattern as it was given.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A range that holds nothing.
    #[non_exhaustive]
    EmptyRange {
        /// Its start.
        start: u32,
        /// Its end.
        end: u32,
    },
    /// A range that ends before it starts.
    #[non_exhaustive]
    ReversedRange {
        /// Its start.
        start: u32,
        /// Its end.
        end: u32,
    },
}

impl fmt::Display for FilterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadRegex { pattern, reason } => {
                write!(f, "`{pattern}` is not a regular expression: {reason}")
            }
            Self::BadGlob { pattern, reason } => write!(f, "`{pattern}` is not a glob: {reason}"),
            Self::EmptyRange { start, end } => {
                write!(f, "the range from {start} to {end} is empty")
            }
            Self::ReversedRange { start, end } => {
                write!(f, "the range from {start} to {end} is reversed")
            }
        }
    }
}

impl std::error::Error for FilterError {}

impl Filter {
    /// A filter that passes everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes the probes of functions whose whole qualified name matches a regular expression.
    ///
    /// A method is also tried as `krate::Type::method`, without its trait and type arguments, so
    /// `app::parse::.*` passes `<app::parse::Lexer as Iterator>::next`.
    ///
    /// # Errors
    ///
    /// If the pattern does not parse.
    pub fn function(mut self, pattern: &str) -> Result<Self, FilterError> {
        // Parsed alone first, or `a)|(b` would escape the anchors.
        let whole = Regex::new(pattern).and_then(|_| Regex::new(&format!(r"\A(?:{pattern})\z")));
        let bad = |error: regex::Error| FilterError::BadRegex {
            pattern: pattern.to_owned(),
            reason: error.to_string(),
        };
        self.functions.push(whole.map_err(bad)?);
        Ok(self)
    }

    /// Passes the probes whose id is in a half-open range.
    ///
    /// # Errors
    ///
    /// If the range is empty or reversed.
    pub fn ids(mut self, range: Range<u32>) -> Result<Self, FilterError> {
        check_range(range.start, range.end, range.is_empty())?;
        self.ids.push(range);
        Ok(self)
    }

    /// Passes the probes of files whose path, or any end of it, matches a glob. `*` stops at a
    /// slash and `**` does not.
    ///
    /// # Errors
    ///
    /// If the pattern does not parse.
    pub fn file(mut self, pattern: &str) -> Result<Self, FilterError> {
        let anywhere = if pattern.starts_with('/') { "" } else { "**/" };
        let glob = format!("{anywhere}{}", pattern.replace('\\', "/").trim_start_matches("./"));
        let bad = |error: globset::Error| FilterError::BadGlob {
            pattern: pattern.to_owned(),
            reason: error.kind().to_string(),
        };
        self.files.push(
            GlobBuilder::new(&glob).literal_separator(true).build().map_err(bad)?.compile_matcher(),
        );
        Ok(self)
    }

    /// Passes the probes that start on these lines, both ends included.
    ///
    /// # Errors
    ///
    /// If the range is reversed, or ends before line 1.
    pub fn lines(mut self, range: RangeInclusive<u32>) -> Result<Self, FilterError> {
        check_range(*range.start(), *range.end(), *range.end() == 0)?;
        self.lines.push(range);
        Ok(self)
    }

    /// Passes the probes that have `tag`. A [`SyntaxTag::Label`] joins the clause of labels.
    #[must_use]
    pub fn tag(mut self, tag: SyntaxTag) -> Self {
        match tag {
            SyntaxTag::Label(label) => return self.label(label),
            tag => self.tags.push(tag),
        }
        self
    }

    /// Passes the probes that have this label. An event's category is its label.
    #[must_use]
    pub fn label(mut self, label: &str) -> Self {
        self.labels.push(label.to_owned());
        self
    }

    /// Refuses whatever `other` passes.
    #[must_use]
    pub fn exclude(mut self, other: Filter) -> Self {
        self.exclusions.push(other);
        self
    }

    /// Whether `probe` passes.
    pub fn matches(&self, probe: Probe) -> bool {
        self.passes(probe.site(), Some(probe.id().get()))
    }

    /// Whether a site passes that is not a probe of this process. It is in no range of ids.
    pub fn matches_site(&self, site: &Site) -> bool {
        self.passes(site, None)
    }

    /// Whether code without probes would pass, taken as a function at its start.
    pub fn matches_unmeasured(&self, code: &Unmeasured) -> bool {
        self.matches_site(&Site::new(NodeKind::Function, code.function).with_section(code.section))
    }

    /// Whether the filter chooses by tag or by id, and so says itself what sort of probe it wants.
    pub(crate) fn chooses_kinds(&self) -> bool {
        !self.tags.is_empty() || !self.ids.is_empty()
    }

    fn passes(&self, site: &Site, id: Option<u32>) -> bool {
        fn holds<T>(clause: &[T], matches: impl Fn(&T) -> bool) -> bool {
            clause.is_empty() || clause.iter().any(matches)
        }
        let section = site.section();
        let has_label = |label: &String| {
            site.tags().any(|tag| matches!(tag, SyntaxTag::Label(own) if own == label))
        };
        let is_named = |pattern: &Regex| {
            pattern.is_match(site.function())
                || names::plain(site.function()).is_some_and(|name| pattern.is_match(&name))
        };
        holds(&self.ids, |range| id.is_some_and(|id| range.contains(&id)))
            && holds(&self.tags, |&tag| site.is_tagged(tag))
            && holds(&self.labels, has_label)
            && holds(&self.lines, |range| !section.is_none() && range.contains(&section.line()))
            && holds(&self.functions, is_named)
            && holds(&self.files, |glob| {
                !section.is_none() && glob.is_match(section.file().replace('\\', "/"))
            })
            && !self.exclusions.iter().any(|other| other.passes(site, id))
    }
}

fn check_range(start: u32, end: u32, is_empty: bool) -> Result<(), FilterError> {
    if start > end {
        return Err(FilterError::ReversedRange { start, end });
    }
    if is_empty { Err(FilterError::EmptyRange { start, end }) } else { Ok(()) }
}

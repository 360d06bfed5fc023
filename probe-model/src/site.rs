//! What a probe stands for, as plain data.

use crate::SourceSection;
use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::fmt;

/// What syntax a probe stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// The entry of a function or method.
    Function,
    /// A `let` statement.
    Let,
    /// An assignment, plain or compound.
    Assign,
    /// A function or method call, perhaps followed by `?` or `.await`.
    Call,
    /// An `if` or `if let`.
    If,
    /// A `match`.
    Match,
    /// A `loop`, `while` or `for`.
    Loop,
    /// A `return`.
    Return,
    /// A `break`.
    Break,
    /// A `continue`.
    Continue,
    /// A macro call.
    Macro,
    /// Any other expression that stands as a statement.
    Expression,
    /// One way that a branch or condition can go. [`Site::outcome`] says which.
    Outcome,
    /// An `event!` or an `event_span!`.
    Event,
}

impl fmt::Display for NodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

/// What a probe is for. A probe can have several tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SyntaxTag {
    /// A function's entry.
    Function,
    /// A statement, tail expression, arm body or closure body.
    Statement,
    /// An outcome of a branch.
    Branch,
    /// An outcome of an operand of `&&` or `||`, or a match of an or-pattern's alternative.
    Condition,
    /// A statement that is a call.
    Call,
    /// A statement that is a loop.
    Loop,
    /// The user's own event. Its category is its label.
    Event,
    /// A label from `#[probe(label = "...")]` or [`Site::with_label`].
    Label(&'static str),
}

impl fmt::Display for SyntaxTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(label) => f.pad(label),
            tag => f.pad(&format!("{tag:?}")),
        }
    }
}

/// One way that a branch or condition can go.
///
/// The outcomes of one branch share a [`SourceSection`], and sort in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// An `if` ran its first block.
    Then,
    /// An `if` took its `else`, written or not.
    Else,
    /// A `while` ran its body.
    Repeat,
    /// A `while` ended because its condition failed.
    Exit,
    /// A `for` got another item.
    Next,
    /// A `for` ran out of items.
    Exhausted,
    /// A `match` or a `select!` chose the arm with this index, counted from 0.
    Arm(u32),
    /// A guard let its arm run.
    GuardPassed,
    /// A guard refused its arm.
    GuardFailed,
    /// A let-else bound its pattern.
    Matched,
    /// A let-else ran its `else`.
    Unmatched,
    /// A `?` went on with its value.
    Unwrapped,
    /// A `?` returned early.
    Propagated,
    /// An operand of `&&` or `||` was true, or an alternative of an or-pattern matched. An
    /// alternative has a [`Site::pattern`], and no `False`.
    True,
    /// An operand of `&&` or `||` was false.
    False,
    /// The condition of an `ensure!` held.
    Ensured,
    /// An `ensure!` returned its error.
    Bailed,
}

/// The description of a probe: what it is and where.
///
/// Build one to insert a probe at run time, with `probe_core::insert_probe`:
///
/// ```
/// use probe_model::{NodeKind, Site, SourceSection, SyntaxTag};
///
/// let site = Site::new(NodeKind::Assign, "guest::main")
///     .with_section(SourceSection::new("main.guest", (3, 1), (3, 10)))
///     .with_label("guest");
/// assert!(site.is_tagged(SyntaxTag::Statement));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub(crate) kind: NodeKind,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) section: SourceSection,
    pub(crate) pattern: Option<Box<SourceSection>>,
    pub(crate) function: &'static str,
    pub(crate) labels: Vec<&'static str>,
    pub(crate) event_name: Option<&'static str>,
    pub(crate) hides_suspensions: bool,
    pub(crate) is_const: bool,
    pub(crate) is_dormant: bool,
}

impl Site {
    /// A site of `kind` in the function with the qualified name `function`, without a section.
    pub fn new(kind: NodeKind, function: &'static str) -> Self {
        Self {
            kind,
            outcome: None,
            section: SourceSection::NONE,
            pattern: None,
            function,
            labels: Vec::new(),
            event_name: None,
            hides_suspensions: false,
            is_const: false,
            is_dormant: false,
        }
    }

    /// The site of one outcome of a branch or condition.
    pub fn for_outcome(outcome: Outcome, function: &'static str) -> Self {
        Self { outcome: Some(outcome), ..Self::new(NodeKind::Outcome, function) }
    }

    /// Places the site in a source file.
    #[must_use]
    pub fn with_section(self, section: SourceSection) -> Self {
        Self { section, ..self }
    }

    /// Sets what [`pattern`](Self::pattern) gives.
    #[must_use]
    pub fn with_pattern(self, pattern: SourceSection) -> Self {
        Self { pattern: Some(Box::new(pattern)), ..self }
    }

    /// Adds a [`SyntaxTag::Label`].
    #[must_use]
    pub fn with_label(mut self, label: &'static str) -> Self {
        self.labels.push(label);
        self
    }

    /// Sets what [`event_name`](Self::event_name) gives.
    #[must_use]
    pub fn with_event_name(self, event_name: Option<&'static str>) -> Self {
        Self { event_name, ..self }
    }

    /// Sets what [`hides_suspensions`](Self::hides_suspensions) gives.
    #[must_use]
    pub fn with_hidden_suspensions(self, hides_suspensions: bool) -> Self {
        Self { hides_suspensions, ..self }
    }

    /// Sets what [`is_const`](Self::is_const) gives.
    #[must_use]
    pub fn with_const(self, is_const: bool) -> Self {
        Self { is_const, ..self }
    }

    /// Sets what [`is_dormant`](Self::is_dormant) gives.
    #[must_use]
    pub fn with_dormant(self, is_dormant: bool) -> Self {
        Self { is_dormant, ..self }
    }

    /// Sets what [`function`](Self::function) gives.
    #[must_use]
    pub fn with_function(self, function: &'static str) -> Self {
        Self { function, ..self }
    }

    /// What syntax this is.
    pub fn kind(&self) -> NodeKind {
        self.kind
    }

    /// Which outcome this is, if it is one.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Where it is: a function from its signature to its closing brace, a statement, or the place
    /// where a branch is decided. [`SourceSection::NONE`] for a run-time probe without source.
    pub fn section(&self) -> SourceSection {
        self.section
    }

    /// The pattern of the arm that this outcome chooses, or the or-pattern of which this is an
    /// alternative.
    pub fn pattern(&self) -> Option<SourceSection> {
        self.pattern.as_deref().copied()
    }

    /// The qualified name of the function, such as `krate::Type::method`. A closure's probes
    /// belong to the function around it.
    pub fn function(&self) -> &'static str {
        self.function
    }

    /// For the user's own event, `category:name`.
    pub fn event_name(&self) -> Option<&'static str> {
        self.event_name
    }

    /// Whether this is the entry of an `async fn` whose body calls a macro that may hide an
    /// `.await`. Such a function can be suspended without a `Suspend` event.
    /// `#[probe(values)]` makes those suspensions seen.
    pub fn hides_suspensions(&self) -> bool {
        self.hides_suspensions
    }

    /// Whether this is the entry of a `const fn`. What the compiler evaluates is not counted.
    pub fn is_const(&self) -> bool {
        self.is_const
    }

    /// Whether it is in a function with `#[probe(dormant)]`, and so misses every call that began
    /// while no tool was enabled.
    pub fn is_dormant(&self) -> bool {
        self.is_dormant
    }

    /// Its tags, labels last.
    pub fn tags(&self) -> impl Iterator<Item = SyntaxTag> + '_ {
        let built_in: &[SyntaxTag] = match (self.kind, self.outcome) {
            (NodeKind::Function, _) => &[SyntaxTag::Function],
            (NodeKind::Outcome, Some(Outcome::True | Outcome::False)) => &[SyntaxTag::Condition],
            (NodeKind::Outcome, _) => &[SyntaxTag::Branch],
            (NodeKind::Event, _) => &[SyntaxTag::Event],
            (NodeKind::Call, _) => &[SyntaxTag::Statement, SyntaxTag::Call],
            (NodeKind::Loop, _) => &[SyntaxTag::Statement, SyntaxTag::Loop],
            _ => &[SyntaxTag::Statement],
        };
        built_in.iter().copied().chain(self.labels.iter().copied().map(SyntaxTag::Label))
    }

    /// Whether it has `tag`.
    pub fn is_tagged(&self, tag: SyntaxTag) -> bool {
        self.tags().any(|own| own == tag)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.outcome {
            Some(outcome) => write!(f, "{outcome:?}")?,
            None => write!(f, "{}", self.kind)?,
        }
        write!(f, " at {} in {}", self.section, self.function)
    }
}

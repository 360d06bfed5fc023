//! Code that has no counts, and why.

use crate::SourceSection;
use core::fmt;

/// Annotated code whose executions are not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Unmeasured {
    /// Where it is.
    pub section: SourceSection,
    /// The qualified name of the function, constant or static.
    pub function: &'static str,
    /// Why it has no counts.
    pub reason: UnmeasuredReason,
}

impl Unmeasured {
    /// The code at `section`, in or of `function`, that has no counts for `reason`.
    pub fn new(section: SourceSection, function: &'static str, reason: UnmeasuredReason) -> Self {
        Self { section, function, reason }
    }
}

/// Why code has no counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UnmeasuredReason {
    /// A `const fn` cannot call the runtime.
    ConstFn,
    /// A closure in a constant or static belongs to no probed function.
    ConstContext,
    /// A naked function holds nothing but assembly.
    Naked,
    /// The body has syntax that the attribute does not know.
    UnknownSyntax,
    /// A decision of more than 16 conditions has no MC/DC. Its conditions are still counted.
    LargeDecision,
    /// A macro defines it, or takes it as an argument.
    InMacro,
    /// It declares a module in another file or exports a macro, which an attribute would break.
    CannotTakeAttribute,
    /// A thread ran it without getting counters: memory ran out, or a signal handler interrupted
    /// the runtime.
    CountsLost,
    /// It has a chain of more than 200 `else if`s. With probes, that could crash the compiler.
    LongChain,
    /// It is among the arguments of an attribute.
    InAttribute,
    /// A `cfg` left it out of this build.
    LeftOutByCfg,
    /// It is in a rule of a macro that this build never expands.
    NeverExpanded,
    /// The code did not compile with probes in a macro or a `const fn` here.
    BrokeBuild,
    /// No probe can tell which alternative of this or-pattern matched without changing the program.
    OrPattern,
    /// The program has no such function, though no `cfg` stands on it.
    NotCompiled,
}

impl fmt::Display for UnmeasuredReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ConstFn => "const fn",
            Self::ConstContext => "closure in a constant or static",
            Self::Naked => "naked function",
            Self::UnknownSyntax => "unknown syntax",
            Self::LargeDecision => "MC/DC of more than 16 conditions",
            Self::InMacro => "inside a macro",
            Self::CannotTakeAttribute => "holds a file module or an exported macro",
            Self::CountsLost => "some counts were lost",
            Self::LongChain => "more than 200 `else if`s in a chain",
            Self::InAttribute => "inside an attribute's arguments",
            Self::LeftOutByCfg => "left out of this build by `cfg`",
            Self::NeverExpanded => "macro code that this build never expanded",
            Self::BrokeBuild => "probes here broke the build",
            Self::OrPattern => "which alternative of this pattern matched",
            Self::NotCompiled => "not in the program: an attribute may have replaced it",
        })
    }
}

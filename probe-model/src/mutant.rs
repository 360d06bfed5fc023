//! A small change to a function, which is compiled in beside the original.

/// What a mutant does to its section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MutantKind {
    /// Replaces a function's body with a value.
    Body,
    /// Replaces the condition of an `if` or a `while` with `true` or `false`.
    Condition,
    /// The same for the guard of a match arm.
    Guard,
    /// Negates an operand of `&&` or `||`.
    Operand,
    /// Replaces `&&` or `||` with the other.
    Logical,
    /// Replaces a comparison's operator.
    Comparison,
    /// Replaces an arithmetic or bitwise operator.
    Arithmetic,
    /// Replaces the operator of a compound assignment.
    Assignment,
    /// Removes a `!` or a `-`.
    Unary,
    /// Leaves a statement out.
    Statement,
    /// Leaves out a match arm, so that a later `_` takes its values.
    Arm,
    /// Leaves a field out of a struct expression that has a base.
    Field,
}

/// Whether the compiled code holds a mutant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// It does.
    #[default]
    Built,
    /// It was left out with others, of which one broke the build.
    Suspected,
    /// It broke the build.
    Refused,
}

//! The compiler's errors, from which the rewriter learns where variables can be lent to a debugger.

use crate::census::Point;
use std::ops::Range;

/// What the earlier attempts to compile a crate have shown.
#[derive(Default)]
pub struct Lessons {
    /// The errors of each.
    pub rounds: Vec<Vec<Clue>>,
    /// Whether this attempt is only made for its errors.
    pub is_trial: bool,
}

/// One of the compiler's errors.
pub struct Clue {
    pub code: Option<String>,
    pub message: String,
    /// The primary one comes first.
    pub places: Vec<Label>,
}

pub struct Label {
    pub file: String,
    pub extent: Range<Point>,
    pub text: String,
}

//! The compiler's errors, from which the rewriter learns where variables can be lent to a debugger.

use crate::census::Point;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

/// What the earlier attempts to compile a crate have shown.
#[derive(Debug, Default)]
pub struct Lessons {
    /// The errors of each.
    pub rounds: Vec<Vec<Clue>>,
    /// Set if this attempt is only made for its errors.
    pub trial: Option<Share>,
}

/// Which functions one of several compilers checks, as they make a trial side by side.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub index: u64,
    pub of: u64,
}

impl Share {
    pub(crate) fn has(self, function: impl Hash) -> bool {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(function) % self.of == self.index
    }
}

/// One of the compiler's errors.
#[derive(Debug)]
pub struct Clue {
    pub code: Option<String>,
    pub message: String,
    /// The primary one comes first.
    pub places: Vec<Label>,
}

#[derive(Debug)]
pub struct Label {
    pub file: String,
    pub extent: Range<Point>,
    pub text: String,
}

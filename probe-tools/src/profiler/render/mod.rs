//! Turns a profile into text. Nothing here recurses, so no depth of calls overflows the stack.

mod chrome;
#[cfg(feature = "flamegraph")]
mod flame;
mod folded;
mod table;

use std::fmt;

/// Displays through a closure.
struct Shown<F>(F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> fmt::Display for Shown<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

fn shown(write: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) -> impl fmt::Display {
    Shown(write)
}

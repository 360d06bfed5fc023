//! Folded stacks, the input of flame graph tools.

use super::shown;
use crate::names::printable;
use crate::profiler::Profile;
use std::fmt;

/// Each line repeats its whole stack, so the text grows with the square of the depth.
const MOST_FRAMES: usize = 1000;

impl Profile {
    /// A line for each call path that has self time: its frames joined by `;`, a space, and that
    /// time in nanoseconds. The weights add up to the call tree's total.
    ///
    /// Recursion is kept, down to 1,000 frames; whatever is below is one frame, `[deeper]`.
    /// A `;` in a name becomes the full-width `；`.
    pub fn folded(&self) -> impl fmt::Display {
        shown(|f| {
            let mut stack = String::new();
            let mut ends = vec![0];
            for path in self.call_tree().paths().filter(|path| path.depth() < MOST_FRAMES) {
                ends.truncate(path.depth() + 1);
                stack.truncate(ends[path.depth()]);
                stack.extend((path.depth() > 0).then_some(';'));
                stack += &frame(path.name());
                ends.push(stack.len());
                if path.own > 0 {
                    writeln!(f, "{stack} {}", path.own)?;
                }
                if path.depth() + 1 == MOST_FRAMES && path.total > path.own {
                    writeln!(f, "{stack};[deeper] {}", path.total - path.own)?;
                }
            }
            Ok(())
        })
    }
}

/// Readers trim lines, take `# ` for a comment, and take a number at a name's end for a weight.
fn frame(name: &str) -> String {
    let name = printable(name.trim()).replace(';', "；");
    let ends_in_number = name.rsplit_once(' ').is_some_and(|(_, end)| end.parse::<f64>().is_ok());
    match name.as_str() {
        "" => "[unnamed]".to_owned(),
        _ if ends_in_number || name.starts_with('#') => format!("[{name}]"),
        _ => name,
    }
}

//! What a tool says of the functions that it may have missed.

use std::fmt;

pub(crate) fn note(has_dormant: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if has_dormant {
        writeln!(
            f,
            "note: calls of dormant functions that began before a tool was enabled were not seen"
        )?;
    }
    Ok(())
}

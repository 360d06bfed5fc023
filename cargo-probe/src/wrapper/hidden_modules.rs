//! Asks the compiler which of the files that no `mod` item names are modules all the same.
//!
//! Only expansion tells what a macro declares. Such a file may as well be data that the program
//! embeds, and must then stay as it is. So each gets a last line that fails where it is read as code.

use super::call::Call;
use super::shadow::{Layout, Shadow};
use anyhow::Result;
use std::path::PathBuf;

const MARK: &str = "cargo probe has found module ";

/// `call` compiles the crate as written, and `layout` leads to its root.
pub fn among(
    strays: &[PathBuf],
    call: &Call,
    mut layout: Layout,
    shadow: &Shadow,
) -> Result<Vec<PathBuf>> {
    let Some(source) = call.invocation.source().filter(|_| !strays.is_empty()) else {
        return Ok(Vec::new());
    };
    for (index, file) in strays.iter().enumerate() {
        let Ok(text) = crate::source::read(file) else { continue };
        layout.write(file, format!("{text}\ncompile_error! {{ \"{MARK}{index}\" }}").into_bytes());
    }
    shadow.fill(layout)?;

    let errors = call.errors_in_expanding(&shadow.path_of(source), false)?;
    let indices = errors.iter().filter_map(|error| error.message.strip_prefix(MARK)?.parse().ok());
    Ok(indices.filter_map(|index: usize| strays.get(index).cloned()).collect())
}

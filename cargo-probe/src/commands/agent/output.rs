//! Writes the document of `trace` or `profile`.

use crate::{files, status};
use anyhow::{Context, Result, ensure};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Fails now for what would otherwise fail only after the run.
pub fn prepare(destination: Option<&Path>) -> Result<()> {
    let Some(path) = destination else { return Ok(()) };
    ensure!(!path.is_dir(), "--output-path needs a file, but {} is a folder", path.display());
    path.parent().map_or(Ok(()), files::create_folder)
}

/// The texts that are not empty, each under its title if there are several.
pub fn sections(mut parts: Vec<(String, String)>) -> String {
    parts.retain(|(_, text)| !text.is_empty());
    if parts.len() == 1 {
        return parts.remove(0).1;
    }
    Vec::from_iter(parts.into_iter().map(|(title, text)| format!("== {title}\n{text}"))).join("\n")
}

pub fn write(destination: Option<&Path>, document: &str) -> Result<()> {
    let Some(path) = destination else {
        let mut stdout = std::io::stdout();
        return match stdout.write_all(document.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot print the results"),
        };
    };
    std::fs::write(path, document).with_context(|| format!("cannot write {}", path.display()))?;
    status::step("Saved", path.display());
    Ok(())
}

//! Source text, its tokens and its paths.

use proc_macro2::{LexError, LineColumn, Span, TokenStream};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A line and a column, both from 1, as probes give them.
pub type Position = (u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub start: Position,
    pub end: Position,
}

impl Extent {
    pub fn between(first: Span, last: Span) -> Self {
        Self { start: position(first.start()), end: position(last.end()) }
    }

    pub fn contains(&self, position: Position) -> bool {
        (self.start..self.end).contains(&position)
    }
}

pub fn position(at: LineColumn) -> Position {
    (at.line as u32, at.column as u32 + 1)
}

/// Identifies a file's contents. Line endings are left out, so that checkouts on different systems
/// agree.
pub fn hash(contents: &[u8]) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    contents.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part));
    hasher.digest()
}

/// Splits off what the compiler does not read as tokens: a byte-order mark, and a shebang up to
/// its line break. Token offsets count from the second part.
pub fn split_preamble(text: &str) -> (&str, &str) {
    let code = text.strip_prefix('\u{feff}').unwrap_or(text);
    let is_shebang =
        code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let shebang = if is_shebang { code.find('\n').unwrap_or(code.len()) } else { 0 };
    text.split_at(text.len() - code.len() + shebang)
}

pub fn tokens(text: &str) -> Result<TokenStream, LexError> {
    split_preamble(text).1.parse()
}

/// How reports name a file: from `root`, even if it is outside, and with forward slashes.
pub fn display_path(root: &Path, path: &Path) -> String {
    let path = crate::files::normalize(path);
    pathdiff::diff_paths(&path, root)
        .unwrap_or(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

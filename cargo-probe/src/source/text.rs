//! Source text, its tokens and its paths.

use proc_macro2::{LineColumn, Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

/// Tokens take about a hundred times the memory of their text.
const MAX_BYTES: u64 = 16 << 20;
/// Of brackets. Every pass over the tokens recurses into them.
const MAX_DEPTH: usize = 128;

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

/// Text that takes the place of some bytes of a file, which has them as it is on the disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.bytes.start], &self.text, &source[self.bytes.end..]].concat()
    }
}

pub fn position(at: LineColumn) -> Position {
    (at.line as u32, at.column as u32 + 1)
}

/// The text of a source file.
pub fn read(path: &Path) -> io::Result<String> {
    String::from_utf8(crate::files::read_at_most(regular(path)?, MAX_BYTES)?)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8"))
}

/// Paths also come from data files, and a pipe or a device may never end.
fn regular(path: &Path) -> io::Result<&Path> {
    fs::metadata(path)?.is_file().then_some(path).ok_or_else(|| io::Error::other("it is no file"))
}

/// Identifies a file's contents as the compiler reads them, with LF for CRLF, so that checkouts on
/// different systems agree. Data files hold the result.
pub fn hash(contents: &[u8]) -> u64 {
    let (mut hasher, mut start) = (xxhash_rust::xxh3::Xxh3::new(), 0);
    for at in memchr::memmem::find_iter(contents, b"\r\n") {
        hasher.update(&contents[start..at]);
        start = at + 1;
    }
    hasher.update(&contents[start..]);
    hasher.digest()
}

/// The [`hash`] of a file, even of one that [`read`] refuses.
pub fn hash_of_file(path: &Path) -> io::Result<u64> {
    Ok(hash(&crate::files::read_at_most(regular(path)?, 1 << 30)?))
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

/// The tokens of `text`, or why it cannot get probes.
pub fn tokens(text: &str) -> Result<TokenStream, String> {
    let stream = split_preamble(text).1.parse::<TokenStream>();
    let stream = stream
        .map_err(|error| format!("it has a syntax error on line {}", error.span().start().line))?;
    let mut open = vec![stream.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_DEPTH => {
                let line = group.span().start().line;
                return Err(format!("its brackets nest over {MAX_DEPTH} deep on line {line}"));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(stream)
}

/// How reports name a file: from `root`, even if it is outside, and with forward slashes.
pub fn display_path(root: &Path, path: &Path) -> String {
    let path = crate::files::normalize(path);
    let mut shown = pathdiff::diff_paths(&path, root).unwrap_or_else(|| path.clone());
    // There `mod Parser;` finds `parser.rs`, which Git and other reports know by its own name.
    if cfg!(any(windows, target_vendor = "apple"))
        && let Ok(real) = dunce::canonicalize(&path)
    {
        shown = crate::files::in_case_of(&shown, &real);
    }
    shown.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

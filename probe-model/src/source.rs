//! Places in source files.

use alloc::borrow::{Cow, ToOwned};
use core::fmt;
use core::panic::Location;

/// A stretch of a source file.
///
/// Lines and columns start at 1 and columns count characters. The end is the position just after
/// the last character. Sections sort by file, then start, then end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceSection {
    file: &'static str,
    start: (u32, u32),
    end: (u32, u32),
}

impl SourceSection {
    /// The section of a probe that has no source: an empty file name and line 0.
    pub const NONE: Self = Self::new("", (0, 0), (0, 0));

    /// The section of `file` between two `(line, column)` positions.
    pub const fn new(file: &'static str, start: (u32, u32), end: (u32, u32)) -> Self {
        Self { file, start, end }
    }

    /// Whether this is [`SourceSection::NONE`].
    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }

    /// The file's path, as [`file!`] gives it.
    pub fn file(&self) -> &'static str {
        self.file
    }

    /// The line on which the section starts.
    pub fn line(&self) -> u32 {
        self.start.0
    }

    /// The column at which the section starts.
    pub fn column(&self) -> u32 {
        self.start.1
    }

    /// The line on which the section ends.
    pub fn end_line(&self) -> u32 {
        self.end.0
    }

    /// The column just after the section's last character.
    pub fn end_column(&self) -> u32 {
        self.end.1
    }

    /// The start, as `(line, column)`.
    pub fn start(&self) -> (u32, u32) {
        self.start
    }

    /// The end, as `(line, column)`.
    pub fn end(&self) -> (u32, u32) {
        self.end
    }

    /// Whether `other` lies wholly inside this section.
    pub fn contains(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end && self.file == other.file
    }
}

impl fmt::Display for SourceSection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_none() {
            return f.write_str("(no source)");
        }
        write!(f, "{}:{}:{}", self.file, self.line(), self.column())
    }
}

/// One line of one file, as a user names it.
///
/// Tools take `impl Into<LineLocation>`, so a `(file, line)` pair works too, and so does a bare
/// line number, which means that line of the calling file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineLocation {
    file: Cow<'static, str>,
    line: u32,
}

impl LineLocation {
    /// Line `line` of `file`, which may be any unique suffix of the path, with either slash.
    pub fn new(file: impl AsRef<str>, line: u32) -> Self {
        Self { file: file.as_ref().to_owned().into(), line }
    }

    /// The file's name as it was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, starting at 1.
    pub fn line(&self) -> u32 {
        self.line
    }
}

impl From<u32> for LineLocation {
    #[track_caller]
    fn from(line: u32) -> Self {
        Self { file: Location::caller().file().into(), line }
    }
}

impl<F: AsRef<str>> From<(F, u32)> for LineLocation {
    fn from((file, line): (F, u32)) -> Self {
        Self::new(file, line)
    }
}

impl From<&LineLocation> for LineLocation {
    fn from(location: &LineLocation) -> Self {
        location.clone()
    }
}

impl From<SourceSection> for LineLocation {
    fn from(section: SourceSection) -> Self {
        Self { file: section.file().into(), line: section.line() }
    }
}

impl fmt::Display for LineLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

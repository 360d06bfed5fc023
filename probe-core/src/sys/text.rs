//! Text that is formatted without allocating.

use std::{fmt, io};

/// A path or other short text. It is filled in place, because a thread with little stack may fork.
pub(crate) struct StackText {
    bytes: [u8; Self::CAPACITY],
    length: usize,
}

impl StackText {
    pub(crate) const CAPACITY: usize = 1024;
    pub(crate) const EMPTY: Self = Self { bytes: [0; Self::CAPACITY], length: 0 };

    pub(crate) fn set(&mut self, text: fmt::Arguments<'_>) -> io::Result<&str> {
        let mut cursor = io::Cursor::new(&mut self.bytes[..]);
        io::Write::write_fmt(&mut cursor, text)?;
        self.length = cursor.position() as usize;
        Ok(self.as_str())
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

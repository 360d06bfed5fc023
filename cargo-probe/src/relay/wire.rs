//! What passes between the attribute in the compiler and the rewriter in `cargo probe`.
//!
//! Both compile this file. A message is its length and then numbers and texts:
//!
//! | From | Message | Holds |
//! |---|---|---|
//! | Attribute | The first | The compiler's command line |
//! | Attribute | A call | The macro's name, the place of the call, and two streams: arguments and item |
//! | Rewriter | [`PRINT`] | A stream, which the attribute answers with its text |
//! | Rewriter | [`RESULT`] | A stream, which ends the call |
//!
//! A stream is its tokens and then [`END`]. The attribute gives each token a place, and a group one
//! for each delimiter. It keeps the tokens and their spans, which both sides number in the order in
//! which they were sent, a group before its contents. Span 0 is the call's, span 1 is the mixed
//! site, and a group has three: its own, and those of its delimiters. The rewriter names a span by
//! two numbers, for its location and its hygiene.

use std::io::{self, Read, Write};

/// The argument with which the attribute starts the rewriter.
pub const FLAG: &str = "--rewrite-for-the-attribute";

pub const PRINT: u32 = 0;
pub const RESULT: u32 = 1;

pub const END: u32 = 0;
/// With its text.
pub const IDENT: u32 = 1;
/// With its character, and whether the next is joined to it.
pub const PUNCT: u32 = 2;
/// With its text.
pub const LITERAL: u32 = 3;
/// With its delimiter, one of `({[` or a space, and last its stream.
pub const GROUP: u32 = 4;
/// With its number: a token that the attribute has sent.
pub const KEPT: u32 = 5;
/// With a token's number, in place of a whole stream: that group's contents, never opened.
pub const KEPT_CONTENTS: u32 = 6;

/// In the number of a span's location: the empty span at its start.
pub const AT_START: u32 = 1 << 31;
/// Likewise at its end.
pub const AT_END: u32 = 1 << 30;

/// A place starts with these flags. Two lines and columns follow, then the file and the source text.
pub const HAS_NEW_FILE: u32 = 1;
pub const HAS_SOURCE: u32 = 2;
/// Nothing follows, because it is the last place again.
pub const IS_SAME: u32 = 4;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, number: u32) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn text(&mut self, text: &str) {
        self.number(text.len() as u32);
        self.0.extend_from_slice(text.as_bytes());
    }
}

pub fn send(message: &[u8], pipe: &mut dyn Write) -> io::Result<()> {
    pipe.write_all(&[&(message.len() as u32).to_le_bytes()[..], message].concat())
}

pub struct Reader {
    pub bytes: Vec<u8>,
    position: usize,
}

impl Reader {
    pub fn receive(pipe: &mut dyn Read) -> io::Result<Self> {
        let mut length = [0; 4];
        pipe.read_exact(&mut length)?;
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        pipe.read_exact(&mut bytes)?;
        Ok(Self { bytes, position: 0 })
    }

    pub fn number(&mut self) -> u32 {
        let &[a, b, c, d] = self.take(4) else { unreachable!() };
        u32::from_le_bytes([a, b, c, d])
    }

    pub fn text(&mut self) -> &str {
        let length = self.number() as usize;
        std::str::from_utf8(self.take(length)).expect("it was sent as text")
    }

    fn take(&mut self, length: usize) -> &[u8] {
        self.position += length;
        &self.bytes[self.position - length..self.position]
    }
}

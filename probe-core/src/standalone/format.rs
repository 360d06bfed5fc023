//! The layout of a dump, shared with its reader. Numbers have 32 bits and are little-endian.
//!
//! A dump is [`MAGIC`], [`VERSION`], its kind, how many dumps the program has written before it, its
//! records, [`END`], and the [`Checksum`] of all that. A record starts with its unit's slots.
//!
//! - [`KEYED`]: then comes the unit's key, and each count. Only units that have run are there.
//! - [`DESCRIBED`]: then come its type name, its site table and a byte for each of its `cfg`s, each of
//!   the three after its length, and each count in 64 bits.
//!
//! The program's file describes keyed units. Each is [`MARK`], `KEY SLOTS CFGS SYMBOL` with a `0` or
//! `1` for each `cfg`, a zero byte, the site table and a zero byte. The symbol's path ends in two
//! more words than the unit's type name.

/// The start of a dump.
pub const MAGIC: &[u8; 8] = b"probedmp";
/// Follows [`MAGIC`].
pub const VERSION: u32 = 1;
/// The kind of dump that firmware writes.
pub const KEYED: u32 = 1;
/// The kind of dump that WebAssembly writes.
pub const DESCRIBED: u32 = 2;
/// Stands in place of a record's slots.
pub const END: u32 = u32::MAX;
/// A keyed count that has reached this stays there.
pub const SATURATED: u32 = u32::MAX;
/// The start of a description in the program's file.
pub const MARK: &str = "\u{1}probe unit ";
/// The extension by which a dump is known among the recordings of a run.
pub const EXTENSION: &str = "dump";

/// FNV-1a, which takes the least code of those that notice any one wrong byte.
#[derive(Clone, Copy)]
pub struct Checksum(pub u32);

impl Checksum {
    /// That of no bytes.
    pub const START: Self = Self(0x811c_9dc5);

    /// That of `bytes` after those so far.
    #[must_use]
    pub fn after(self, bytes: &[u8]) -> Self {
        Self(
            bytes
                .iter()
                .fold(self.0, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)),
        )
    }
}

//! The layout of the files that a recording process writes, shared with their reader.
//!
//! `NAME.counts` is 64-bit words in the machine's byte order: a header of [`ALIGNMENT`] words, then
//! records. A record is `kind << 32 | length`, where the length counts all its words, then its
//! owner, then its contents. A first word of 0 ends the records. Owner 0 is the process; others
//! stand for named threads.
//!
//! `NAME.map` describes units and is shared by all processes of one program. Each unit is a line of
//! `FIRST_SLOT SLOTS NAME_BYTES TABLE_BYTES CFGS`, with a `0` or `1` for each `cfg`, and then its
//! type name and its site table. The line `end` follows the last.
//!
//! `NAME.tests` is what a test program prints for `--list --format=terse`.

/// The first word of the header.
pub const MAGIC: u64 = u64::from_le_bytes(*b"probecnt");
/// The second word of the header.
pub const VERSION: u64 = 1;
/// The header word that holds the least length of the file, in bytes.
pub const LENGTH_WORD: usize = 2;
/// The header word that is not 0 if some counts were lost.
pub const LOST_WORD: usize = 3;
/// Records are multiples of this many words, so that two threads never share a cache line.
pub const ALIGNMENT: usize = 16;
/// The words of a record before its contents.
pub const RECORD_HEADER: usize = 2;
/// Names the run that started a process, which may outlive it. The value is the path of the run's
/// *seal*, a file that a process empties if it cannot record. Unlike creating a file, that takes no
/// room on the disk, no descriptor and no right to write to the folder.
pub const RUN_VARIABLE: &std::ffi::CStr = c"PROBE_RUN";
/// The name of the seal for a process that does not know its run.
pub const COMMON_SEAL: &str = "intact";

/// A record to pass over.
pub const PADDING: u64 = 1;
/// A record of counters, to be read with [`chunks`].
pub const COUNTERS: u64 = 2;
/// The path of the program. This and the kinds below hold text, padded with zero bytes.
pub const PROGRAM: u64 = 3;
/// The name of a map file, without its extension.
pub const MAP: u64 = 4;
/// The name of the owner's thread.
pub const THREAD: u64 = 5;
/// The value of `NEXTEST_BINARY_ID`.
pub const NEXTEST_BINARY: u64 = 6;
/// The value of `NEXTEST_TEST_NAME`.
pub const NEXTEST_TEST: u64 = 7;
/// Two words, not text: the ids of the process and of its parent. A fork keeps both.
pub const PROCESS_IDS: u64 = 8;
/// The value of [`RUN_VARIABLE`].
pub const RUN: u64 = 9;
/// The name of the program's list of tests, without its extension.
pub const TEST_LIST: u64 = 10;
/// No contents: the process is a build script, or was started by one.
pub const IN_BUILD_SCRIPT: u64 = 11;
/// No contents: the process only lists tests, so the plain program would not have run it.
pub const ONLY_LISTS: u64 = 12;

/// The bit of a counter that is no part of its count. It is set while a listener may want the slot.
pub const ARMED_BIT: u64 = 1 << 63;
/// The words of a chunk before its counters: its header, and the address of the unit.
pub(crate) const CHUNK_PREFIX: usize = 2;

/// The word that starts the chunk of a unit's counters.
pub(crate) fn chunk_header(first_slot: u32, slots: u32) -> u64 {
    u64::from(slots) << 32 | u64::from(first_slot)
}

/// The first slot and the counters of each chunk in `words`. A header of 0 ends them.
pub fn chunks<T>(mut words: &[T], read: fn(&T) -> u64) -> impl Iterator<Item = (usize, &[T])> {
    std::iter::from_fn(move || {
        let ([header, _], rest) = words.split_first_chunk::<CHUNK_PREFIX>()?;
        let header = Some(read(header)).filter(|&header| header != 0)?;
        let (counters, rest) = rest.split_at_checked((header >> 32) as usize)?;
        words = rest;
        Some((header as u32 as usize, counters))
    })
}

/// The kind, owner and contents of each record in `words`, or `None` for one of a wrong length.
pub fn records<T>(
    mut words: &[T],
    read: fn(&T) -> u64,
) -> impl Iterator<Item = Option<(u64, u64, &[T])>> {
    std::iter::from_fn(move || {
        let first = Some(read(words.first()?)).filter(|&first| first != 0)?;
        let length = first as u32 as usize;
        let split = words.split_at_checked(length).filter(|_| length >= RECORD_HEADER);
        words = split.map_or(&[], |(_, rest)| rest);
        Some(split.map(|(record, _)| (first >> 32, read(&record[1]), &record[RECORD_HEADER..])))
    })
}

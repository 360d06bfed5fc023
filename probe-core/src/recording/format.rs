//! The layout of the files that a recording process writes, shared with their reader.
//!
//! `NAME.counts` is 64-bit words in the machine's byte order: a header of [`ALIGNMENT`] words, then
//! records. A record is `kind << 32 | length`, where the length counts all its words, then its
//! owner, then its contents. A first word of 0 ends the records. Owner 0 is the process; others
//! stand for threads that may be tests', and for their [`HELPERS`]. Times are nanoseconds since 1970.
//!
//! `NAME.map` describes units and is shared by all processes of one program. Each unit is a line of
//! `FIRST_SLOT SLOTS NAME_BYTES TABLE_BYTES CFGS`, with a `0` or `1` for each `cfg`, and then its
//! type name and its site table. The line `end` follows the last.
//!
//! `NAME.tests` is what a test program prints for `--list --format=terse`.
//!
//! A file of counters is named by a decimal number, and the others by 16 hexadecimal digits.

pub use crate::counting::chunk::{ARMED_BIT, chunks};
use std::ffi::CStr;

/// The first word of the header.
pub const MAGIC: u64 = u64::from_le_bytes(*b"probecnt");
/// The second word of the header.
pub const VERSION: u64 = 2;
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
pub const RUN_VARIABLE: &CStr = c"PROBE_RUN";
/// The name of the seal for a process that does not know its run.
pub const COMMON_SEAL: &str = "intact";
/// Gives a compiler, and so the procedural macros in it, another folder to record in. With an empty
/// value they record nothing.
pub const COMPILER_VARIABLE: &CStr = c"PROBE_COMPILER_RECORDS";
/// Picks a mutant. Its value is the mutant's key, a space, and the steps that a thread may take. Key 0
/// is no mutant's. A process that has a pick records nothing.
pub const PICK_VARIABLE: &CStr = c"PROBE_MUTANT";
/// With the id of a session after it, this names a link in the folder of the recordings. Its target is
/// the pick of each process in that session that lacks the variable. On Windows it names a file that
/// holds the pick, by the id of a test's process, for it and its descendants.
pub const PICK_LINK: &str = "pick-";
/// `SIGVTALRM`, which a process sends to its group when a thread has taken all its steps. On
/// Windows it ends the test's process, with the code that a shell would give for that.
pub const OUT_OF_STEPS: i32 = if cfg!(any(
    target_os = "illumos",
    target_os = "solaris",
    target_arch = "mips",
    target_arch = "mips64"
)) {
    28
} else {
    26
};
/// Where nextest names a process's test.
pub const NEXTEST_TEST_VARIABLE: &CStr = c"NEXTEST_TEST_NAME";
/// The bit that turns a thread's owner into that of the threads that it starts, and they in turn.
pub const HELPERS: u64 = 1;

/// A record to pass over.
pub const PADDING: u64 = 1;
/// Counters, to be read with [`chunks`].
pub const COUNTERS: u64 = 2;
/// Text, which is padded with zero bytes: the path of the program.
pub const PROGRAM: u64 = 3;
/// One word: the name of a map.
pub const MAP: u64 = 4;
/// Text: the name of the owner's thread.
pub const THREAD: u64 = 5;
/// Text: the value of `NEXTEST_BINARY_ID`.
pub const NEXTEST_BINARY: u64 = 6;
/// Text: the value of [`NEXTEST_TEST_VARIABLE`].
pub const NEXTEST_TEST: u64 = 7;
/// Three words: the ids of the process and of its parent, and the time when it began to record.
pub const PROCESS: u64 = 8;
/// Text: the value of [`RUN_VARIABLE`].
pub const RUN: u64 = 9;
/// One word: the name of the program's list of tests.
pub const TEST_LIST: u64 = 10;
/// No contents: the process is a build script, or was started by one.
pub const IN_BUILD_SCRIPT: u64 = 11;
/// No contents: the process only lists tests, so the plain program would not have run it.
pub const ONLY_LISTS: u64 = 12;
/// The process was forked by a thread of this owner, and is otherwise what its parent is. Three
/// words: the high and the low half of the name of the parent's file, and how many maps that had.
pub const FORK: u64 = 13;
/// The owner's thread was started by libtest. Three words, which change while it runs.
pub const TEST: u64 = 14;
/// A thread of the owner started a process and saw it end. Three words: its id, and two times
/// between which it lived.
pub const CHILD: u64 = 15;

/// The word of a [`TEST`] that tells how many of its helpers have not ended.
pub const RUNNING_HELPERS: usize = 0;
/// The word of a [`TEST`] that tells when its thread ended, or is 0.
pub const TEST_END: usize = 1;
/// The word of a [`TEST`] that tells when its last helper ended, or is 0.
pub const HELPERS_END: usize = 2;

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

//! What firmware calls for its counts, in a build that has none to write.

/// Gives `sink` the counts so far, a few bytes at a time, for `cargo probe report --dump`.
///
/// This writes nothing, unless the program is from `cargo probe build`.
#[inline(always)]
pub fn write_counts(sink: impl FnMut(&[u8])) {
    let _ = sink;
}

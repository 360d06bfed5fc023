//! All that the library is in a program without `std`: the attribute and the events do nothing.

/// Gives `sink` the counts so far, a few bytes at a time, for `cargo probe report --dump`.
///
/// Only a program from `cargo probe build` has probes. In any other, this writes nothing.
#[inline(always)]
pub fn write_counts(sink: impl FnMut(&[u8])) {
    let _ = sink;
}

#[doc(hidden)]
#[path = "generated/no_spans.rs"]
pub mod __private;

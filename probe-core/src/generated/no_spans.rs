//! What `event_span!` gives in a program without `std`.

/// The guard of a span, which nothing hears.
pub struct Span(());

#[inline(always)]
pub fn no_span() -> Span {
    Span(())
}

//! The kinds of event, which listeners and tapes share.

/// What happened at a probe.
///
/// Every probe has `Enter`. A function's `Enter` is followed by one `Return`, `Unwind` or `Cancel`,
/// just before its arguments are dropped. A listener in a narrow scope hears only the part of a call
/// that runs in that scope, so hand the scope to a future that may change thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The function, statement or outcome is about to run. An `async fn` enters at its first poll.
    Enter,
    /// The function returned.
    Return,
    /// A panic is leaving the function.
    Unwind,
    /// An `.await` in the `async fn` is giving up the thread.
    Suspend,
    /// The suspended `async fn` is being polled again, perhaps on another thread.
    Resume,
    /// The suspended `async fn` was dropped. One that is dropped at an `.await`
    /// [hidden in a macro call](crate::Site::hides_suspensions) seems to return instead.
    Cancel,
    /// A function with `#[probe(values)]` returned an `Err`. This takes the place of `Return`.
    ErrorReturn,
    /// An [`event!`](crate::event) was reached.
    Occur,
    /// An [`event_span!`](crate::event_span) began.
    Begin,
    /// The guard of an [`event_span!`](crate::event_span) was dropped.
    End,
}

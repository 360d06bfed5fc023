//! The adapter that generated code puts round the operand of `.await`.

use crate::counting::UnitRef;
use crate::events::Call;
use std::pin::Pin;
use std::task::{Context, Poll};

impl UnitRef {
    /// Tells the listeners of `call` when `future` suspends it.
    #[inline(always)]
    #[track_caller]
    pub fn watch<F: IntoFuture>(self, future: F, call: &Call) -> Watched<'_, F::IntoFuture> {
        Watched { future: future.into_future(), call }
    }
}

/// A plain struct, because an `async` wrapper would double the future's size and depth.
pub struct Watched<'a, F> {
    future: F,
    call: &'a Call,
}

impl<F: Future> Future for Watched<'_, F> {
    type Output = F::Output;

    #[inline]
    #[track_caller]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let call = self.call;
        call.resume();
        // SAFETY: the future is never moved out, and `Watched` has no destructor.
        let poll = unsafe { self.map_unchecked_mut(|watched| &mut watched.future) }.poll(context);
        if poll.is_pending() {
            call.suspend();
        }
        poll
    }
}

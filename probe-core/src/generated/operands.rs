//! The adapters that generated code puts round the operand of `?` and `for`.
//!
//! They are methods of the unit so that a call can start with a token that has the operand's own
//! span, which keeps panic locations where they were.

use crate::counting::{Frame, UnitRef};
use core::ops::ControlFlow;
use core::task::Poll;

impl UnitRef {
    /// Hits `slot` if `?` will go on with `value`, and the next slot if it will return.
    #[inline(always)]
    pub fn question<T: Question>(self, value: T, frame: Frame, slot: usize) -> T {
        frame.hit_slot(slot + value.returns_early() as usize);
        value
    }

    /// [`question`](Self::question) for unoptimised coverage, which then compiles it once for each type.
    #[inline(never)]
    pub fn question_by_call<T: Question>(self, value: T, frame: Frame, slot: usize) -> T {
        frame.count_by_call(slot + value.returns_early() as usize);
        value
    }

    /// Hits `slot` when the loop runs out of items.
    #[inline(always)]
    #[track_caller]
    pub fn iterate<I: IntoIterator, C>(
        self,
        items: I,
        counters: C,
        slot: usize,
    ) -> Items<I::IntoIter, C> {
        Items { iterator: items.into_iter(), counters, slot }
    }

    /// [`iterate`](Self::iterate) for unoptimised coverage.
    #[inline(never)]
    #[track_caller]
    pub fn iterate_by_call<I: IntoIterator>(
        self,
        items: I,
        frame: Frame,
        slot: usize,
    ) -> Items<I::IntoIter, ByCall> {
        Items { iterator: items.into_iter(), counters: ByCall(frame), slot }
    }

    /// Counters for a loop in async code.
    ///
    /// # Safety
    ///
    /// They may be given only slots that the unit has.
    #[inline(always)]
    pub unsafe fn on_any_thread(self) -> OnAnyThread {
        OnAnyThread(self)
    }
}

/// The types that `?` takes on stable Rust.
#[diagnostic::on_unimplemented(
    message = "the `?` operator can only be applied to values that implement `Try`",
    label = "the `?` operator cannot be applied to type `{Self}`"
)]
pub trait Question {
    fn returns_early(&self) -> bool;
}

macro_rules! question {
    ($(<$($parameter:ident),*> $type:ty: $early:pat),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameter),*> Question for $type {
            #[inline(always)]
            #[allow(clippy::redundant_pattern_matching, reason = "one form for every type")]
            fn returns_early(&self) -> bool {
                matches!(self, $early)
            }
        }
    )*};
}

question! {
    <T> Option<T>: None,
    <T, E> Result<T, E>: Err(_),
    <B, C> ControlFlow<B, C>: ControlFlow::Break(_),
    <T, E> Poll<Result<T, E>>: Poll::Ready(Err(_)),
    <T, E> Poll<Option<Result<T, E>>>: Poll::Ready(Some(Err(_))),
}

/// Where a loop counts: in its function's frame or, in async code, on whichever thread runs it.
pub trait Counters: Copy {
    fn hit(self, slot: usize);
}

impl Counters for Frame {
    #[inline(always)]
    fn hit(self, slot: usize) {
        self.hit_slot(slot);
    }
}

#[derive(Clone, Copy)]
pub struct ByCall(Frame);

impl Counters for ByCall {
    #[inline(never)]
    fn hit(self, slot: usize) {
        self.0.count_by_call(slot);
    }
}

#[derive(Clone, Copy)]
pub struct OnAnyThread(UnitRef);

impl Counters for OnAnyThread {
    #[inline(always)]
    fn hit(self, slot: usize) {
        // SAFETY: the caller of `on_any_thread` vouches for the slots.
        unsafe { self.0.frame() }.hit_slot(slot);
    }
}

pub struct Items<I, C> {
    iterator: I,
    counters: C,
    slot: usize,
}

impl<I: Iterator, C: Counters> Iterator for Items<I, C> {
    type Item = I::Item;

    #[inline(always)]
    #[track_caller]
    #[expect(clippy::redundant_pattern_matching, reason = "unoptimised, `is_none` is a call")]
    fn next(&mut self) -> Option<I::Item> {
        let item = self.iterator.next();
        if let None = item {
            self.counters.hit(self.slot);
        }
        item
    }
}

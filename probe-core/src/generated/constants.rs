//! Probes that count at run time, and do nothing while the compiler evaluates them.
//!
//! Stable Rust cannot tell the two apart. So only `cargo probe` builds this, which lets this one
//! crate use an unstable intrinsic, and goes without it if it does not compile.

use crate::counting::{Frame, UnitRef};
use core::intrinsics::const_eval_select;
use core::mem::MaybeUninit;

/// A [`Frame`] at run time, and nothing at compile time.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ConstFrame(MaybeUninit<Frame>);

const fn no_frame(_: UnitRef) -> ConstFrame {
    ConstFrame(MaybeUninit::uninit())
}

impl UnitRef {
    /// # Safety
    ///
    /// As for [`frame`](Self::frame).
    #[inline(always)]
    pub const unsafe fn const_frame(self) -> ConstFrame {
        #[inline(always)]
        fn look_up(unit: UnitRef) -> ConstFrame {
            // SAFETY: the caller vouches for the slots.
            ConstFrame(MaybeUninit::new(unsafe { unit.frame() }))
        }
        const_eval_select((self,), no_frame, look_up)
    }

    /// # Safety
    ///
    /// As for [`frame`](Self::frame).
    #[inline(never)]
    pub const unsafe extern "C" fn const_frame_by_call(self) -> ConstFrame {
        #[inline(always)]
        fn look_up(unit: UnitRef) -> ConstFrame {
            // SAFETY: the caller vouches for the slots.
            ConstFrame(MaybeUninit::new(unsafe { unit.frame_by_call() }))
        }
        const_eval_select((self,), no_frame, look_up)
    }

    /// # Safety
    ///
    /// As for [`count_by_call`](Self::count_by_call).
    #[inline(never)]
    pub const unsafe extern "C" fn const_count_by_call(self, slot: usize) -> ConstFrame {
        const fn nothing(_: UnitRef, _: usize) -> ConstFrame {
            ConstFrame(MaybeUninit::uninit())
        }
        #[inline(always)]
        fn count(unit: UnitRef, slot: usize) -> ConstFrame {
            // SAFETY: the caller vouches for the slots.
            ConstFrame(MaybeUninit::new(unsafe { unit.count_by_call(slot) }))
        }
        const_eval_select((self, slot), nothing, count)
    }
}

const fn nothing(_: ConstFrame, _: usize) {}

impl ConstFrame {
    #[inline(always)]
    pub const fn count<const SLOT: usize>(self) {
        #[inline(always)]
        fn count<const SLOT: usize>(frame: ConstFrame, _: usize) {
            // SAFETY: the frame was made at run time too, because it is a local.
            unsafe { frame.0.assume_init() }.count::<SLOT>();
        }
        const_eval_select((self, SLOT), nothing, count::<SLOT>);
    }

    #[inline(never)]
    pub const extern "C" fn count_by_call(self, slot: usize) {
        self.hit_slot(slot);
    }

    #[inline(always)]
    pub const fn hit_slot(self, slot: usize) {
        #[inline(always)]
        fn hit(frame: ConstFrame, slot: usize) {
            // SAFETY: as in `count`.
            unsafe { frame.0.assume_init() }.hit_slot(slot);
        }
        const_eval_select((self, slot), nothing, hit);
    }
}

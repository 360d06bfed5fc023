//! What takes the place of `dbg!` and `ensure!`, which quote their arguments and must not quote probes.

use super::is_panicking;
use crate::counting::Frame;

/// Each rule gets the user's arguments as they were written.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_stand_in {
    (dbg ($probed:expr $(,)?) ($written:expr $(,)?)) => {
        match $probed {
            value => {
                // The runtime may lack std, but whoever calls `dbg!` has it.
                extern crate std as __probe_std;
                __probe_std::eprintln!(
                    "[{}:{}:{}] {} = {:#?}",
                    ::core::file!(),
                    ::core::line!(),
                    ::core::column!(),
                    ::core::stringify!($written),
                    &&value as &dyn ::core::fmt::Debug,
                );
                value
            }
        }
    };
    (dbg ($($probed:expr),+ $(,)?) ($($written:expr),+ $(,)?)) => {
        ($($crate::__private::stand_in!(dbg ($probed) ($written))),+,)
    };
    (ensure $check:expr, $call:expr) => {{
        let __probe_check = $check;
        $call;
        __probe_check.pass();
    }};
    (failed_condition $written:expr $(,)?) => {
        ::core::concat!("Condition failed: `", ::core::stringify!($written), "`")
    };
}

impl Frame {
    /// Starts an `ensure!`, which hits `slot` if it goes on and the next slot if it returns.
    #[inline(always)]
    pub fn check(self, slot: usize) -> Check {
        Check { frame: self, slot, was_panicking: is_panicking() }
    }
}

/// An `ensure!` under way. Its condition has no way out but a panic.
pub struct Check {
    frame: Frame,
    slot: usize,
    was_panicking: bool,
}

impl Check {
    #[inline(always)]
    pub fn pass(self) {
        let check = core::mem::ManuallyDrop::new(self);
        check.frame.hit_slot(check.slot);
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        if is_panicking() == self.was_panicking {
            self.frame.hit_slot(self.slot + 1);
        }
    }
}

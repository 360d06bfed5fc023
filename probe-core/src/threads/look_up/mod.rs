//! Finds the current thread's counters for a unit, which every call of a probed function does.

use super::attachment::{FIRST_PAGE, counters_of};
use crate::counting::{UnitRef, Word};
use std::sync::atomic::Ordering::Relaxed;

#[cfg(probe_inlinable)]
mod inlinable;
#[cfg_attr(
    all(
        any(debug_assertions, probe_recording),
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_pointer_width = "64",
        not(any(probe_portable, miri))
    ),
    path = "by_offset.rs"
)]
mod quick;

#[cfg(probe_inlinable)]
pub(crate) use inlinable::in_mirror;
pub(crate) use quick::glance;
pub(super) use quick::prepare;

/// An unoptimised build makes a call of each atomic or thread-local access, which a glance may spare.
#[cfg(debug_assertions)]
macro_rules! look_up {
    ($unit:expr) => {{
        let mut counters = $crate::threads::look_up::glance!($unit);
        if counters as usize == 0 {
            counters = $crate::threads::look_up::by_call($unit);
        }
        counters
    }};
}

#[cfg(not(debug_assertions))]
macro_rules! look_up {
    ($unit:expr) => {
        $crate::threads::look_up::in_table($unit)
    };
}
pub(crate) use look_up;

#[cfg(debug_assertions)]
pub(crate) extern "C" fn by_call(unit: UnitRef) -> *const Word {
    in_table(unit)
}

#[inline(always)]
pub(crate) extern "C" fn in_table(unit: UnitRef) -> *const Word {
    let counters = in_first_page(unit);
    if counters.is_null() {
        crate::counting::machine::call_seldom!(counters_of, unit)
    } else {
        counters
    }
}

/// The counters, or null if it takes the slow path to find them.
#[inline(always)]
pub(crate) extern "C" fn in_first_page(unit: UnitRef) -> *const Word {
    let index = unit.fast_index.load(Relaxed) as usize;
    // SAFETY: a page is never freed, and a fast index is always within the first.
    unsafe { (*FIRST_PAGE.get()).get_unchecked(index).load(Relaxed) }
}

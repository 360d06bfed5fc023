//! The switch that picks one mutant of those that `cargo probe mutants` has built in.
//!
//! With none picked, each site only counts how often it is reached. With one, it counts a *step*, so
//! that an endless loop shows long before it would on a clock, whatever the load.

use crate::counting::UnitRef;
use crate::recording::pick;
use std::cell::Cell;

thread_local!(static STEPS: Cell<u64> = const { Cell::new(0) });

/// The number of the variant to run at `site`, where 0 is the original.
#[inline(always)]
fn switch(unit: UnitRef, slot: usize, site: u64) -> u8 {
    let Some((key, most_steps)) = pick::get() else {
        if slot < unit.slots as usize {
            // SAFETY: the unit has the slot.
            unsafe { unit.count_by_call(slot) };
        }
        return 0;
    };
    if STEPS.replace(STEPS.get() + 1) == most_steps {
        pick::give_up();
    }
    u8::try_from(key.wrapping_sub(site)).unwrap_or(0)
}

impl UnitRef {
    #[cfg(not(probe_const))]
    #[inline(never)]
    pub extern "C" fn mutant(self, slot: usize, site: u64) -> u8 {
        switch(self, slot, site)
    }

    /// The compiler always evaluates the original.
    #[cfg(probe_const)]
    #[inline(never)]
    pub const extern "C" fn mutant(self, slot: usize, site: u64) -> u8 {
        const fn original(_: UnitRef, _: usize, _: u64) -> u8 {
            0
        }
        std::intrinsics::const_eval_select((self, slot, site), original, switch)
    }
}

macro_rules! on_the_switch {
    ($($qualifier:ident)?) => {
        impl UnitRef {
            /// Negates `value` under each variant whose bit is set in `mask`.
            #[inline(never)]
            pub $($qualifier)? extern "C" fn flip(
                self,
                slot: usize,
                site: u64,
                mask: u8,
                value: bool,
            ) -> bool {
                value != (mask.wrapping_shr(self.mutant(slot, site) as u32) & 1 == 1)
            }

            /// A site without a counter or variants, for a loop that may have no other.
            #[inline(never)]
            pub $($qualifier)? extern "C" fn step(self) {
                self.mutant(usize::MAX, 0);
            }
        }
    };
}

#[cfg(probe_const)]
on_the_switch!(const);
#[cfg(not(probe_const))]
on_the_switch!();

//! The switch that picks one mutant of those that `cargo probe mutants` has built in.
//!
//! With none picked, each site only counts how often it is reached. With one, it takes a *step*, so
//! that an endless loop shows long before it would on a clock, whatever the load.

use crate::counting::UnitRef;
use crate::recording::pick;
use std::cell::Cell;

/// A thread that is out of steps is stopped only in a loop that has gone round so often. Other work
/// tends to be slow rather than endless, as it is without a cache.
const ENDLESS: u32 = 100_000;

thread_local!(static STEPS: Cell<u64> = const { Cell::new(0) });

/// The number of the variant to run at `site`, where 0 is the original.
#[inline(always)]
fn switch(unit: UnitRef, slot: usize, site: u64) -> u8 {
    let Some((key, _)) = pick::get() else {
        if slot < unit.slots as usize {
            // SAFETY: the unit has the slot.
            unsafe { unit.count_by_call(slot) };
        }
        return 0;
    };
    STEPS.set(STEPS.get() + 1);
    u8::try_from(key.wrapping_sub(site)).unwrap_or(0)
}

#[inline(always)]
fn go_round(rounds: u32) -> u32 {
    let steps = STEPS.replace(STEPS.get() + 1);
    if rounds >= ENDLESS && pick::get().is_some_and(|(_, most_steps)| steps > most_steps) {
        pick::give_up();
    }
    rounds.saturating_add(1)
}

/// Calls `function` at run time. While the compiler evaluates the code, this is 0.
macro_rules! at_run_time {
    ($function:ident($($argument:ident: $type:ty),*) -> $output:ty) => {{
        #[cfg(probe_const)]
        let result = {
            const fn zero($(_: $type),*) -> $output {
                0
            }
            std::intrinsics::const_eval_select(($($argument,)*), zero, $function)
        };
        #[cfg(not(probe_const))]
        let result = $function($($argument),*);
        result
    }};
}

macro_rules! methods {
    ($($qualifier:ident)?) => {
        impl UnitRef {
            #[inline(never)]
            pub $($qualifier)? extern "C" fn mutant(self, slot: usize, site: u64) -> u8 {
                at_run_time!(switch(self: UnitRef, slot: usize, site: u64) -> u8)
            }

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

            /// Starts a round of a loop that has had `rounds`, and returns their new number.
            #[inline(never)]
            pub $($qualifier)? extern "C" fn round(self, rounds: u32) -> u32 {
                at_run_time!(go_round(rounds: u32) -> u32)
            }
        }
    };
}

#[cfg(probe_const)]
methods!(const);
#[cfg(not(probe_const))]
methods!();

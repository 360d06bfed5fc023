//! Changes a word so that no interrupt comes between its reading and its writing.

use core::sync::atomic::Ordering::{Acquire, Release};
use core::sync::atomic::{AtomicU32, AtomicUsize};

pub(super) trait Update<T> {
    /// Stores what `new` gives, if anything, and returns whether it did. `new` may run several times.
    fn change(&self, new: impl FnMut(T) -> Option<T>) -> bool;
}

macro_rules! update {
    ($($atomic:ty: $number:ty),*) => {$(
        impl Update<$number> for $atomic {
            #[cfg(target_has_atomic = "32")]
            #[inline(always)]
            fn change(&self, new: impl FnMut($number) -> Option<$number>) -> bool {
                self.fetch_update(Release, Acquire, new).is_ok()
            }

            #[cfg(not(target_has_atomic = "32"))]
            #[inline(always)]
            fn change(&self, mut new: impl FnMut($number) -> Option<$number>) -> bool {
                masked(|| new(self.load(Acquire)).map(|it| self.store(it, Release)).is_some())
            }
        }
    )*};
}

update!(AtomicU32: u32, AtomicUsize: usize);

/// ARMv6-M has no exclusive store, so it holds interrupts off.
#[cfg(not(target_has_atomic = "32"))]
#[inline(always)]
fn masked(work: impl FnOnce() -> bool) -> bool {
    #[cfg(not(target_arch = "arm"))]
    compile_error!("probes need atomic instructions, or else a Cortex-M0 that can mask interrupts");
    let mask: u32;
    // SAFETY: the mask is put back as it was.
    unsafe {
        core::arch::asm!("mrs {}, PRIMASK", "cpsid i", out(reg) mask, options(nostack));
        let result = work();
        core::arch::asm!("msr PRIMASK, {}", in(reg) mask, options(nostack));
        result
    }
}

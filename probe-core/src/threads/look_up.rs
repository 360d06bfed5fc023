//! Finds the current thread's counters for a unit, which every call of a probed function does.

use super::attachment::{FIRST_PAGE, counters_of};
use crate::counting::{UnitRef, Word};
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use version::look_up;
pub(super) use version::prepare;

/// The compiler inlines a small function in other crates only if it calls nothing. An atomic or a
/// `thread_local!` counts as a call there, and a call in assembly does not.
#[cfg(probe_inlinable)]
#[inline(always)]
pub(crate) extern "C" fn in_table(unit: UnitRef) -> *const Word {
    let mut counters = in_first_page(unit);
    if counters as usize == 0 {
        std::intrinsics::cold_path();
        // SAFETY: this is a call by the function's own convention.
        unsafe {
            std::arch::asm!(
                "call {counters_of}",
                counters_of = in(reg) counters_of as extern "C" fn(_) -> _,
                in("rdi") unit.0,
                lateout("rax") counters,
                clobber_abi("C"),
            );
        }
    }
    counters
}

#[cfg(not(probe_inlinable))]
#[inline(always)]
pub(crate) extern "C" fn in_table(unit: UnitRef) -> *const Word {
    let counters = in_first_page(unit);
    if counters.is_null() {
        crate::counting::machine::call_seldom!(counters_of, unit)
    } else {
        counters
    }
}

#[cfg(probe_inlinable)]
#[inline(always)]
pub(crate) extern "C" fn in_first_page(unit: UnitRef) -> *const Word {
    let index: usize;
    // SAFETY: the block is a relaxed load. Only this thread writes to its page, which is never freed
    // and has every fast index.
    unsafe {
        std::arch::asm!(
            "movzx {index:e}, word ptr [{unit} + {fast_index}]",
            fast_index = const std::mem::offset_of!(crate::counting::unit::Unit, fast_index),
            unit = in(reg) unit.0,
            index = lateout(reg) index,
            options(nostack, preserves_flags, pure, readonly),
        );
        *FIRST_PAGE.get().cast::<*const Word>().add(index)
    }
}

/// The counters, or null if it takes the slow path to find them.
#[cfg(not(probe_inlinable))]
#[inline(always)]
pub(crate) extern "C" fn in_first_page(unit: UnitRef) -> *const Word {
    let index = unit.fast_index.load(Relaxed) as usize;
    // SAFETY: a page is never freed, and a fast index is always within the first.
    unsafe { (*FIRST_PAGE.get()).get_unchecked(index).load(Relaxed) }
}

/// An unoptimised build makes a call of each atomic or thread-local access, so it uses assembly.
#[cfg(all(
    debug_assertions,
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(any(probe_portable, miri))
))]
pub(crate) mod version {
    use super::{FIRST_PAGE, Relaxed, UnitRef, Word};

    /// Tells the assembly where each thread keeps its first page, if that is the same for all.
    pub(crate) fn prepare(unit: UnitRef) {
        let address = FIRST_PAGE.with(|page| page.as_ptr().addr());
        unit.page_offset.store(crate::sys::offset_in_every_thread(address).unwrap_or(0), Relaxed);
    }

    pub(crate) extern "C" fn by_call(unit: UnitRef) -> *const Word {
        super::in_table(unit)
    }

    macro_rules! look_up {
        ($unit:expr) => {{
            let mut counters: *const $crate::counting::Word;
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as for x86-64.
            unsafe {
                std::arch::asm!(
                    "ldrsw {found}, [{unit}, #{page_offset}]",
                    "cbz {found}, 2f",
                    "mrs {thread}, tpidr_el0",
                    "ldr {found}, [{thread}, {found}]",
                    "ldrh {unit:w}, [{unit}, #{fast_index}]",
                    "ldr {found}, [{found}, {unit}, lsl #3]",
                    "2:",
                    page_offset = const std::mem::offset_of!($crate::counting::unit::Unit, page_offset),
                    fast_index = const std::mem::offset_of!($crate::counting::unit::Unit, fast_index),
                    unit = inout(reg) $unit.0 => _,
                    found = out(reg) counters,
                    thread = out(reg) _,
                    options(nostack),
                );
            }
            #[cfg(target_arch = "x86_64")]
            // SAFETY: this is the start of `in_table`. It yields null if the page's place is unknown.
            unsafe {
                std::arch::asm!(
                    "movsxd {found}, dword ptr [{unit} + {page_offset}]",
                    "test {found}, {found}",
                    "jz 2f",
                    "mov {found}, fs:[{found}]",
                    "movzx {unit:e}, word ptr [{unit} + {fast_index}]",
                    "mov {found}, [{found} + {unit} * 8]",
                    "2:",
                    page_offset = const std::mem::offset_of!($crate::counting::unit::Unit, page_offset),
                    fast_index = const std::mem::offset_of!($crate::counting::unit::Unit, fast_index),
                    unit = inout(reg) $unit.0 => _,
                    found = out(reg) counters,
                    options(nostack),
                );
            }
            if counters as usize == 0 {
                counters = $crate::threads::look_up::version::by_call($unit);
            }
            counters
        }};
    }
    pub(crate) use look_up;
}

#[cfg(not(all(
    debug_assertions,
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(any(probe_portable, miri))
)))]
mod version {
    pub(crate) fn prepare(_: super::UnitRef) {}

    macro_rules! look_up {
        ($unit:expr) => {
            $crate::threads::look_up::in_table($unit)
        };
    }
    pub(crate) use look_up;
}

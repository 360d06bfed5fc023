//! The quickest look-up, in assembly that reaches the thread's first page by its offset.
//!
//! In a library, the compiler takes each access to a thread-local for a call, and saves registers
//! round it, even though the linker then removes that call from a program.

use super::FIRST_PAGE;
use crate::counting::UnitRef;
use std::sync::atomic::Ordering::Relaxed;

/// Tells the assembly where each thread keeps its first page, if that is the same for all.
pub(crate) fn prepare(unit: UnitRef) {
    let address = FIRST_PAGE.with(|page| page.as_ptr().addr());
    unit.page_offset.store(crate::sys::offset_in_every_thread(address).unwrap_or(0), Relaxed);
}

/// The counters, or null if it takes more to find them, as it does if the page's place is unknown.
macro_rules! glance {
    ($unit:expr) => {{
        let counters: *const $crate::counting::Word;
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
        // SAFETY: this is `in_first_page`.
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
        counters
    }};
}
pub(crate) use glance;

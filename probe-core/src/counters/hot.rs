//! The instructions that run on every call and at every probe.
//!
//! There are two versions with one meaning. The portable one uses relaxed atomics. The x86-64 one
//! uses assembly, because an unoptimised build makes a real call of each atomic operation and an
//! optimised one keeps no memory in registers across it. `--cfg probe_portable` picks the first.
//!
//! They are macros so that an unoptimised build does not copy arguments from helper to helper.

use std::sync::atomic::AtomicU64;

/// Written by one thread, read by any.
pub(crate) type Counter = AtomicU64;

#[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(probe_portable)))]
mod version {
    use super::Counter;
    use std::arch::asm;

    /// Increments a counter and yields whether its slot is armed.
    ///
    /// `nomem` holds because Rust code never touches a counter here: `read` is assembly too. The
    /// flag is only a hint to take the cold path, which synchronises for itself.
    macro_rules! count {
        ($counters:expr, $unit:expr, const $slot:expr, $armed:block) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {counter}]",
                "cmp byte ptr [{unit} + {flag}], 0",
                "jne {armed}",
                counters = in(reg) $counters as usize,
                unit = in(reg) $unit as usize,
                counter = const $slot * 8,
                flag = const $crate::unit::ARMED_OFFSET + $slot,
                armed = label $armed,
                options(nomem, nostack),
            )
        };
        ($counters:expr, $unit:expr, $slot:expr, $armed:block) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {slot} * 8]",
                "cmp byte ptr [{unit} + {slot} + {flags}], 0",
                "jne {armed}",
                counters = in(reg) $counters as usize,
                unit = in(reg) $unit as usize,
                slot = in(reg) $slot,
                flags = const $crate::unit::ARMED_OFFSET,
                armed = label $armed,
                options(nomem, nostack),
            )
        };
    }
    pub(crate) use count;

    macro_rules! increment {
        ($counters:expr, $slot:expr) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {counter}]",
                counters = in(reg) $counters as usize,
                counter = const $slot * 8,
                options(nomem, nostack),
            )
        };
    }
    pub(crate) use increment;

    #[inline(always)]
    pub(crate) fn read(counter: &Counter) -> u64 {
        let value;
        // SAFETY: an aligned load through a valid reference.
        unsafe {
            asm!("mov {}, [{}]", lateout(reg) value, in(reg) counter, options(nostack, preserves_flags));
        }
        value
    }
}

#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(probe_portable))))]
mod version {
    use super::Counter;
    use std::sync::atomic::Ordering::Relaxed;

    macro_rules! count {
        ($counters:expr, $unit:expr, const $slot:expr, $armed:block) => {
            $crate::counters::hot::count!($counters, $unit, $slot, $armed)
        };
        ($counters:expr, $unit:expr, $slot:expr, $armed:block) => {{
            use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
            $crate::counters::hot::increment!($counters, $slot);
            let flag = $unit.byte_add($crate::unit::ARMED_OFFSET + $slot).cast::<AtomicBool>();
            if (*flag).load(Relaxed) $armed
        }};
    }
    pub(crate) use count;

    macro_rules! increment {
        ($counters:expr, $slot:expr) => {{
            use std::sync::atomic::Ordering::Relaxed;
            let counter = &*$counters.add($slot);
            counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
        }};
    }
    pub(crate) use increment;

    #[inline]
    pub(crate) fn read(counter: &Counter) -> u64 {
        counter.load(Relaxed)
    }
}

pub(crate) use version::{count, increment, read};

/// This thread's counters for `unit`, or null if the slow path must find them.
#[cfg(not(all(
    target_os = "linux",
    target_arch = "x86_64",
    debug_assertions,
    not(probe_portable)
)))]
#[inline(always)]
pub(crate) fn look_up(unit: crate::unit::UnitRef) -> *mut Counter {
    use std::sync::atomic::Ordering::Relaxed;
    let index = unit.fast_index.load(Relaxed);
    // SAFETY: a page is never freed, and a fast index is always within the first.
    unsafe { (*super::thread::FIRST_PAGE.get()).get_unchecked(index).load(Relaxed) }
}

/// Unoptimised, `thread_local!` is four calls deep, so this asks the C library instead.
#[cfg(all(target_os = "linux", target_arch = "x86_64", debug_assertions, not(probe_portable)))]
#[inline(always)]
pub(crate) fn look_up(unit: crate::unit::UnitRef) -> *mut Counter {
    let counters;
    // SAFETY: a unit starts with its fast index. A nonzero one means that the key exists, and is
    // within the page that a thread keeps under that key. The call follows the C convention.
    unsafe {
        std::arch::asm!(
            "mov rax, [r12]",
            "test rax, rax",
            "jz 2f",
            "mov edi, [rdi]",
            "call rsi",
            "test rax, rax",
            "jz 2f",
            "mov rdi, [r12]",
            "mov rax, [rax + rdi * 8]",
            "2:",
            in("r12") unit.0,
            in("rdi") &super::thread::exit::KEY,
            in("rsi") crate::sys::pthread::pthread_getspecific,
            out("rax") counters,
            clobber_abi("C"),
        );
    }
    counters
}

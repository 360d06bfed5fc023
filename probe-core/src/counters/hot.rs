//! The instructions that run on every call and at every probe.
//!
//! There are two versions with one meaning. The portable one increments with relaxed atomics and
//! then reads the slot's flag. On x86-64 Linux one `inc` does both, because the counter's sign bit
//! [mirrors the flag](super::arming). `--cfg probe_portable` picks the first.
//!
//! They are macros so that an unoptimised build does not copy arguments from helper to helper.

use std::sync::atomic::AtomicU64;

/// Written by one thread, read by any.
pub(crate) type Counter = AtomicU64;

#[cfg(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_pointer_width = "64",
    not(probe_portable)
))]
mod version {
    use super::Counter;
    use crate::unit::UnitRef;

    pub(crate) const TESTS_SIGN: bool = true;

    /// The current thread's counters for one function. It must not leave the thread, so a closure
    /// makes its own and async code makes one for each probe.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Frame {
        pub(crate) counters: *mut Counter,
    }

    impl Frame {
        /// # Safety
        ///
        /// One of the frame's slots must have been armed, so that its counters are in a chunk.
        #[inline(always)]
        pub(crate) unsafe fn unit(self) -> UnitRef {
            // SAFETY: the word before a chunk's counters is the address of their unit.
            let address = unsafe { self.counters.sub(1).cast::<usize>().read() };
            UnitRef(std::ptr::with_exposed_provenance(address))
        }
    }

    macro_rules! frame {
        ($counters:expr, $unit:expr) => {
            Frame { counters: $counters }
        };
    }

    /// Increments a counter, and runs `$armed` if its slot may be armed.
    ///
    /// `nomem` holds because Rust code touches a counter only with atomics. The sign is only a
    /// hint to take the cold path, which synchronises for itself.
    macro_rules! count {
        ($frame:expr, const $slot:expr, $armed:block) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {counter}]",
                "js {armed}",
                counters = in(reg) $frame.counters as usize,
                counter = const $slot * 8,
                armed = label $armed,
                options(nomem, nostack),
            )
        };
        ($frame:expr, $slot:expr, $armed:block) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {slot} * 8]",
                "js {armed}",
                counters = in(reg) $frame.counters as usize,
                slot = in(reg) $slot,
                armed = label $armed,
                options(nomem, nostack),
            )
        };
    }

    macro_rules! increment {
        ($frame:expr, const $slot:expr) => {
            std::arch::asm!(
                "inc qword ptr [{counters} + {counter}]",
                counters = in(reg) $frame.counters as usize,
                counter = const $slot * 8,
                options(nomem, nostack),
            )
        };
    }

    pub(crate) use {count, frame, increment};
}

#[cfg(not(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_pointer_width = "64",
    not(probe_portable)
)))]
mod version {
    use super::Counter;
    use crate::unit::UnitRef;

    pub(crate) const TESTS_SIGN: bool = false;

    /// The current thread's counters for one function. It must not leave the thread, so a closure
    /// makes its own and async code makes one for each probe.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Frame {
        pub(crate) counters: *mut Counter,
        pub(crate) unit: UnitRef,
    }

    impl Frame {
        /// # Safety
        ///
        /// Only the other version needs anything.
        #[inline(always)]
        pub(crate) unsafe fn unit(self) -> UnitRef {
            self.unit
        }
    }

    macro_rules! frame {
        ($counters:expr, $unit:expr) => {
            Frame { counters: $counters, unit: $unit }
        };
    }

    macro_rules! count {
        ($frame:expr, const $slot:expr, $armed:block) => {
            $crate::counters::hot::count!($frame, $slot, $armed)
        };
        ($frame:expr, $slot:expr, $armed:block) => {{
            use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
            $crate::counters::hot::increment!($frame, const $slot);
            let flag = $frame.unit.0.byte_add($crate::unit::ARMED_OFFSET + $slot);
            if (*flag.cast::<AtomicBool>()).load(Relaxed) $armed
        }};
    }

    macro_rules! increment {
        ($frame:expr, const $slot:expr) => {{
            use std::sync::atomic::Ordering::Relaxed;
            let counter = &*$frame.counters.add($slot);
            counter.store(counter.load(Relaxed).wrapping_add(1), Relaxed);
        }};
    }

    pub(crate) use {count, frame, increment};
}

pub use version::Frame;
pub(crate) use version::{TESTS_SIGN, count, frame, increment};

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

//! The version for x86-64 Linux.
//!
//! Assembly is used because an optimised build keeps no memory in registers across an atomic, and
//! an unoptimised one makes a call of each atomic or thread-local access.
//!
//! `nomem` holds because Rust code touches a counter only with atomics. The sign is only a hint to
//! take the cold path, which synchronises for itself.

use super::{Counter, look_up};
use crate::counters::thread::FIRST_PAGE;
use crate::unit::UnitRef;
use std::arch::asm;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) const TESTS_SIGN: bool = true;

/// The current thread's counters for one function. It must not leave the thread, so a closure
/// makes its own and async code makes one for each probe.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame {
    pub(crate) counters: *mut Counter,
}

/// Tells the assembly where each thread keeps its first page, if that is the same for all.
pub(crate) fn prepare(unit: UnitRef) {
    if cfg!(debug_assertions) {
        let offset = FIRST_PAGE.with(|page| offset_in_every_thread(page.as_ptr().addr()));
        unit.page_offset.store(offset.unwrap_or(0), Relaxed);
    }
}

/// The distance from the thread pointer to the thread-local at `address`, if that is one of the
/// executable's. Those lie right below the thread pointer; a shared library's may lie anywhere.
fn offset_in_every_thread(address: usize) -> Option<i32> {
    /// ELF's program header.
    #[repr(C)]
    struct Segment {
        kind: u32,
        _flags_to_file_size: [u32; 9],
        memory_size: usize,
        alignment: usize,
    }
    const AT_PHDR: usize = 3;
    const AT_PHNUM: usize = 5;
    const PT_TLS: u32 = 7;
    unsafe extern "C" {
        safe fn getauxval(key: usize) -> usize;
    }
    let first = NonNull::new(getauxval(AT_PHDR) as *mut Segment)?;
    // SAFETY: the executable's headers stay mapped.
    let segments = unsafe { NonNull::slice_from_raw_parts(first, getauxval(AT_PHNUM)).as_ref() };
    let own = segments.iter().find(|segment| segment.kind == PT_TLS)?;
    let thread_pointer: usize;
    // SAFETY: the first word of a thread's control block is its own address.
    unsafe { asm!("mov {}, fs:0", out(reg) thread_pointer, options(nostack, readonly)) };
    let distance = thread_pointer.checked_sub(address)?;
    (distance < own.memory_size + own.alignment).then_some(-i32::try_from(distance).ok()?)
}

#[cfg(debug_assertions)]
extern "C" fn look_up_by_call(unit: UnitRef) -> *mut Counter {
    look_up(unit)
}

impl UnitRef {
    /// Looks up the current thread's counters.
    #[cfg(not(debug_assertions))]
    #[inline(always)]
    pub extern "C" fn frame(self) -> Frame {
        Frame { counters: look_up(self) }
    }

    /// Looks up the current thread's counters.
    #[cfg(debug_assertions)]
    #[inline(always)]
    pub extern "C" fn frame(self) -> Frame {
        let mut counters: *mut Counter;
        // SAFETY: this is the start of `look_up`. It yields null if the page's place is not known.
        unsafe {
            asm!(
                "movsxd {found}, dword ptr [{unit} + {page_offset}]",
                "test {found}, {found}",
                "jz 2f",
                "mov {found}, fs:[{found}]",
                "movzx {unit:e}, word ptr [{unit} + {fast_index}]",
                "mov {found}, [{found} + {unit} * 8]",
                "2:",
                page_offset = const std::mem::offset_of!(crate::unit::Unit, page_offset),
                fast_index = const std::mem::offset_of!(crate::unit::Unit, fast_index),
                unit = inout(reg) self.0 => _,
                found = out(reg) counters,
                options(nostack),
            );
        }
        if counters as usize == 0 {
            counters = look_up_by_call(self);
        }
        Frame { counters }
    }
}

impl Frame {
    #[inline(always)]
    pub extern "C" fn hit<const SLOT: usize>(self) {
        // SAFETY: the frame has a counter for each slot of its unit.
        unsafe {
            asm!(
                "inc qword ptr [{counters} + {slot} * 8]",
                "js {armed}",
                counters = in(reg) self.counters as usize,
                slot = const SLOT,
                armed = label { self.announce(SLOT) },
                options(nomem, nostack),
            );
        }
    }

    #[inline(always)]
    pub extern "C" fn hit_slot(self, slot: usize) {
        // SAFETY: as in `hit`.
        unsafe {
            asm!(
                "inc qword ptr [{counters} + {slot} * 8]",
                "js {armed}",
                counters = in(reg) self.counters as usize,
                slot = in(reg) slot,
                armed = label { self.announce(slot) },
                options(nomem, nostack),
            );
        }
    }

    /// A probe that no listener can choose.
    #[inline(always)]
    pub extern "C" fn count<const SLOT: usize>(self) {
        // SAFETY: as in `hit`.
        unsafe {
            asm!(
                "inc qword ptr [{counters} + {slot} * 8]",
                counters = in(reg) self.counters as usize,
                slot = const SLOT,
                options(nomem, nostack),
            );
        }
    }

    /// Counts the first slot, and returns whether it may be armed.
    #[cfg(not(debug_assertions))]
    #[inline(always)]
    pub extern "C" fn count_entry(self) -> bool {
        // SAFETY: a unit with probes has a first slot.
        unsafe {
            asm!(
                "inc qword ptr [{counters}]",
                "js {armed}",
                counters = in(reg) self.counters as usize,
                armed = label { return true },
                options(nomem, nostack),
            );
        }
        false
    }

    /// Counts the first slot, and returns whether it may be armed.
    #[cfg(debug_assertions)]
    #[inline(always)]
    pub extern "C" fn count_entry(self) -> bool {
        let sign: u8;
        // SAFETY: a unit with probes has a first slot.
        unsafe {
            asm!(
                "inc qword ptr [{counters}]",
                "sets {sign}",
                counters = in(reg) self.counters as usize,
                sign = lateout(reg_byte) sign,
                options(nomem, nostack),
            );
        }
        sign != 0
    }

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

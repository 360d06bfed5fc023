//! Lets the host take a dump, even after a trap.

use super::{write_counts, write_dump};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::memory_grow;
#[cfg(target_arch = "wasm64")]
use core::arch::wasm64::memory_grow;

const PAGE: usize = 1 << 16;

/// The bytes of each dump.
#[unsafe(no_mangle)]
extern "C" fn probe_dump_length() -> usize {
    let mut length = 0;
    write_dump(0, &mut |bytes| length += bytes.len());
    length
}

/// Writes a dump and returns its address, or 0 if the memory cannot grow.
#[unsafe(no_mangle)]
extern "C" fn probe_dump() -> usize {
    // The pages are its own, because the allocator may be the code that has trapped.
    static START: AtomicUsize = AtomicUsize::new(0);
    static PAGES: AtomicUsize = AtomicUsize::new(0);
    let pages = probe_dump_length().div_ceil(PAGE);
    if START.load(Relaxed) == 0 || PAGES.load(Relaxed) < pages {
        START.store(memory_grow::<0>(pages).checked_mul(PAGE).unwrap_or(0), Relaxed);
        PAGES.store(pages, Relaxed);
    }
    let start = START.load(Relaxed);
    let mut next = core::ptr::with_exposed_provenance_mut::<u8>(start);
    if start != 0 {
        // SAFETY: the pages have room for the length that a dump has now.
        write_counts(|bytes| unsafe {
            next.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            next = next.add(bytes.len());
        });
    }
    start
}

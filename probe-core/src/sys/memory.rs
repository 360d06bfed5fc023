//! Memory for counters, which is never freed.
//!
//! It comes straight from the system: the global allocator may be the very code that is being
//! counted, and a signal handler may have interrupted `malloc`.

use std::alloc::Layout;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// Small requests share regions of this size, each aligned to it.
const REGION: usize = 1 << 18;
/// Every request is rounded up to this, so that two threads never write to one cache line.
const GRAIN: usize = 128;

/// The first free byte of the current region. At a multiple of `REGION` there is none.
static FREE: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());

/// Zeroed memory, or `None` if there is none.
pub(crate) fn zeroed(layout: Layout) -> Option<NonNull<u8>> {
    let size = layout.size().next_multiple_of(GRAIN);
    if size == 0 || layout.align() > GRAIN {
        return None;
    }
    if size > REGION / 2 {
        return from_system(size);
    }
    let fits = |free: *mut u8| size <= free.addr().wrapping_neg() % REGION;
    let take = |free: *mut u8| fits(free).then(|| free.wrapping_add(size));
    if let Ok(start) = FREE.fetch_update(AcqRel, Acquire, take) {
        return NonNull::new(start);
    }
    // What is left over, here or in a region that this replaces, is never touched.
    let twice = from_system(2 * REGION)?.as_ptr();
    let start = twice.map_addr(|address| address.next_multiple_of(REGION));
    FREE.swap(start.wrapping_add(size), AcqRel);
    NonNull::new(start)
}

/// # Safety
///
/// A `T` whose bytes are all zero must be valid.
pub(crate) unsafe fn zeroed_slice<T>(length: usize) -> Option<&'static [T]> {
    let start = zeroed(Layout::array::<T>(length).ok()?)?;
    // SAFETY: the memory is large enough, aligned and never freed.
    Some(unsafe { std::slice::from_raw_parts(start.cast().as_ptr(), length) })
}

/// Moves `value` into memory from [`zeroed`].
pub(crate) fn leak<T>(value: T) -> Option<&'static T> {
    let place = zeroed(Layout::new::<T>())?.cast::<T>();
    // SAFETY: the memory is fresh, fits a `T` and is never freed.
    unsafe {
        place.write(value);
        Some(place.as_ref())
    }
}

#[cfg(windows)]
use super::map_zeroed as from_system;

#[cfg(not(windows))]
fn from_system(size: usize) -> Option<NonNull<u8>> {
    #[cfg(unix)]
    if let Some(flag) = super::MAP_ANONYMOUS {
        return super::map_zeroed(size, flag);
    }
    let layout = Layout::from_size_align(size, GRAIN).ok()?;
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { std::alloc::GlobalAlloc::alloc_zeroed(&std::alloc::System, layout) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_get_zeroed_memory_that_is_theirs_alone() {
        let take = |turn: usize| {
            let size = [1, 128, 1000, 70_000, REGION / 2, REGION / 2 + 1][turn % 6];
            let start = zeroed(Layout::from_size_align(size, GRAIN).unwrap()).unwrap();
            assert_eq!(start.addr().get() % GRAIN, 0);
            // SAFETY: the memory is this thread's, unless the test fails.
            let bytes = unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), size) };
            assert!(*bytes == *vec![0; size]);
            bytes.fill(1);
        };
        std::thread::scope(|threads| {
            (0..3).for_each(|_| _ = threads.spawn(|| (0..60).for_each(take)));
        });
    }
}

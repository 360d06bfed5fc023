//! What the runtime needs from the operating system.
//!
//! The few C functions are declared here so that probe-core adds no dependency to a user's build.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(unix, windows))]
mod lock;
mod memory;
mod text;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(any(unix, windows))]
pub(crate) use lock::*;
pub(crate) use memory::{leak, zeroed, zeroed_slice};
pub(crate) use text::StackText;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) const LARGE_PAGE: usize = 2 << 20;

/// Locks `mutex` whether or not a panic poisoned it: a probed program must go on regardless.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Nanoseconds since 1970.
pub(crate) fn now() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

#[cfg(any(unix, windows))]
pub(crate) fn exists(path: &str) -> std::io::Result<bool> {
    match metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
        found => found.map(|_| true),
    }
}

/// Asks for whole pages of memory to be backed by large ones, which are far cheaper to fault in.
pub(crate) fn prefer_large_pages(_start: NonNull<u8>, _size: usize) {
    #[cfg(all(target_os = "linux", target_arch = "x86_64", not(miri)))]
    {
        use std::ffi::{c_int, c_void};
        const MADV_HUGEPAGE: c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
        }
        // SAFETY: this advice changes no contents, and a refusal does no harm.
        unsafe { madvise(_start.as_ptr().cast(), _size, MADV_HUGEPAGE) };
    }
}

/// Runs `work` and restores `errno`, which the probed program may be about to read.
#[inline]
pub(crate) fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let before = errno::get();
    let result = work();
    errno::set(before);
    result
}

#[cfg(unix)]
mod errno {
    use std::ffi::c_int;

    unsafe extern "C" {
        #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__error")]
        #[cfg_attr(
            any(target_os = "android", target_os = "netbsd", target_os = "openbsd"),
            link_name = "__errno"
        )]
        #[cfg_attr(any(target_os = "illumos", target_os = "solaris"), link_name = "___errno")]
        safe fn __errno_location() -> *mut c_int;
    }

    #[inline]
    pub(super) fn get() -> c_int {
        // SAFETY: the C library returns the address of this thread's `errno`.
        unsafe { *__errno_location() }
    }

    #[inline]
    pub(super) fn set(value: c_int) {
        // SAFETY: as in `get`.
        unsafe { *__errno_location() = value }
    }
}

#[cfg(windows)]
mod errno {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        #[link_name = "GetLastError"]
        pub(super) safe fn get() -> u32;
        #[link_name = "SetLastError"]
        pub(super) safe fn set(value: u32);
    }
}

#[cfg(not(any(unix, windows)))]
mod errno {
    pub(super) fn get() {}
    pub(super) fn set((): ()) {}
}

#[cfg(all(unix, not(target_vendor = "apple")))]
pub(crate) mod pthread {
    use std::ffi::{c_int, c_void};

    pub(crate) type Key = std::ffi::c_uint;

    unsafe extern "C" {
        pub(crate) fn pthread_key_create(
            key: *mut Key,
            at_exit: extern "C" fn(*mut c_void),
        ) -> c_int;
        pub(crate) fn pthread_key_delete(key: Key) -> c_int;
        pub(crate) fn pthread_setspecific(key: Key, value: *const c_void) -> c_int;
    }
}

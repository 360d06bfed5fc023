//! The system calls that counting and recording need, none of which uses the global allocator.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{io, ptr};

pub(crate) use std::fs::{metadata, rename as publish};
pub(crate) use std::os::unix::process::parent_id;

const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const MAP_PRIVATE: c_int = 2;
const MAP_FIXED: c_int = 0x10;
const RLIMIT_FSIZE: c_int = 1;
/// `None` where its value is not known.
pub(super) const MAP_ANONYMOUS: Option<c_int> =
    if cfg!(any(target_vendor = "apple", target_os = "freebsd")) {
        Some(0x1000)
    } else if cfg!(all(target_os = "linux", not(any(target_arch = "mips", target_arch = "mips64"))))
    {
        Some(0x20)
    } else {
        None
    };

/// `off_t` has 32 bits only in the old interface of 32-bit glibc and Android.
#[cfg(any(target_env = "gnu", target_os = "android"))]
type Offset = std::ffi::c_long;
#[cfg(not(any(target_env = "gnu", target_os = "android")))]
type Offset = i64;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        size: usize,
        access: c_int,
        flags: c_int,
        fd: c_int,
        offset: Offset,
    ) -> *mut c_void;
    safe fn getpagesize() -> c_int;
    fn truncate(path: *const c_char, size: Offset) -> c_int;
    fn getrlimit(resource: c_int, limits: *mut [Offset; 2]) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    safe fn pthread_atfork(
        before: extern "C" fn(),
        parent: extern "C" fn(),
        child: extern "C" fn(),
    ) -> c_int;
}

pub(crate) fn page_size() -> usize {
    getpagesize() as usize
}

/// The size in bytes to which this process may write a file.
pub(crate) fn file_size_limit() -> u64 {
    let mut limits = [-1; 2];
    // SAFETY: an `rlimit` is two numbers as wide as `off_t`.
    unsafe { getrlimit(RLIMIT_FSIZE, &mut limits) };
    limits[0].try_into().unwrap_or(u64::MAX)
}

pub(crate) fn create_new(path: &str) -> io::Result<File> {
    File::create_new(path)
}

/// The file can be mapped too.
pub(crate) fn open_to_append(path: &str) -> io::Result<File> {
    File::options().read(true).append(true).open(path)
}

/// Cuts a file to no bytes without opening it. `path` ends in a zero byte.
pub(crate) fn empty_file(path: &str) -> io::Result<()> {
    let path =
        CStr::from_bytes_with_nul(path.as_bytes()).map_err(|_| io::ErrorKind::InvalidInput)?;
    // SAFETY: `path` is a C string.
    if unsafe { truncate(path.as_ptr(), 0) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

pub(super) fn map_zeroed(size: usize, anonymous: c_int) -> Option<ptr::NonNull<u8>> {
    // SAFETY: the system chooses a place that is not in use.
    let start =
        unsafe { mmap(ptr::null_mut(), size, PROT_READ_WRITE, MAP_PRIVATE | anonymous, -1, 0) };
    ptr::NonNull::new(start.cast()).filter(|_| start as isize != -1)
}

/// Maps `size` bytes of `file` for good.
pub(crate) fn map_shared(
    file: &File,
    offset: usize,
    size: usize,
) -> io::Result<&'static [AtomicU64]> {
    // SAFETY: the system chooses a place that is not in use.
    unsafe { map_shared_at(file, offset, size, None) }
}

/// Like [`map_shared`], in place of what lies at the address `over`.
///
/// # Safety
///
/// Only words whose values may change at any time may lie there.
pub(crate) unsafe fn map_shared_at(
    file: &File,
    offset: usize,
    size: usize,
    over: Option<usize>,
) -> io::Result<&'static [AtomicU64]> {
    let at = ptr::without_provenance_mut(over.unwrap_or(0));
    let flags = if over.is_some() { MAP_SHARED | MAP_FIXED } else { MAP_SHARED };
    // SAFETY: the caller vouches for the place.
    let start =
        unsafe { mmap(at, size, PROT_READ_WRITE, flags, file.as_raw_fd(), offset as Offset) };
    if start as isize == -1 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the mapping has this size, is aligned to a page and is never removed.
    Ok(unsafe { std::slice::from_raw_parts(start.cast(), size / size_of::<AtomicU64>()) })
}

/// Not a `Once`, for which a forked child could wait for ever.
pub(crate) struct ForkHandlers(AtomicBool);

impl ForkHandlers {
    pub(crate) const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// Repeats do nothing.
    pub(crate) fn install(
        &self,
        before: extern "C" fn(),
        in_parent: extern "C" fn(),
        in_child: extern "C" fn(),
    ) {
        if !self.0.load(Relaxed) && !self.0.swap(true, Relaxed) {
            pthread_atfork(before, in_parent, in_child);
        }
    }
}

/// Reads an environment variable. Call it only before `main`, when no thread can change one.
pub(crate) fn with_variable<T>(name: &CStr, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
    // SAFETY: `getenv` takes a C string and returns one, or null.
    unsafe { getenv(name.as_ptr()).as_ref().map(|value| read(CStr::from_ptr(value).to_bytes())) }
}

/// The path of the running program, or nothing.
#[cfg(not(target_vendor = "apple"))]
pub(crate) fn program_path(buffer: &mut [u8]) -> &[u8] {
    unsafe extern "C" {
        fn readlink(link: *const c_char, target: *mut c_char, size: usize) -> isize;
    }
    // SAFETY: the buffer has the size given.
    let length =
        unsafe { readlink(c"/proc/self/exe".as_ptr(), buffer.as_mut_ptr().cast(), buffer.len()) };
    &buffer[..length.max(0) as usize]
}

#[cfg(target_vendor = "apple")]
pub(crate) fn program_path(buffer: &mut [u8]) -> &[u8] {
    unsafe extern "C" {
        fn _NSGetExecutablePath(path: *mut c_char, size: &mut u32) -> c_int;
    }
    // SAFETY: the buffer has the size given.
    unsafe { _NSGetExecutablePath(buffer.as_mut_ptr().cast(), &mut (buffer.len() as u32)) };
    CStr::from_bytes_until_nul(buffer).map_or(&[], CStr::to_bytes)
}

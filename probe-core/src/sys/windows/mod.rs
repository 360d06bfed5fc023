//! The system calls that counting and recording need, none of which uses the global allocator.

#[cfg(probe_recording)]
mod ancestors;
mod files;
mod process;

#[cfg(probe_recording)]
pub(crate) use ancestors::*;
pub(crate) use files::*;
pub(crate) use process::*;

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU64;

type Handle = *mut c_void;
/// An argument that is left out.
type Null = Option<&'static u8>;

const PAGE_READWRITE: u32 = 4;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn VirtualAlloc(at: Null, size: usize, kind: u32, access: u32) -> *mut u8;
    fn CreateFileMappingW(
        file: Handle,
        security: Null,
        access: u32,
        size_high: u32,
        size_low: u32,
        name: Null,
    ) -> HandleOrNull;
    fn MapViewOfFile(
        mapping: Handle,
        access: u32,
        offset_high: u32,
        offset_low: u32,
        size: usize,
    ) -> *const AtomicU64;
    safe fn GetModuleHandleExW(flags: u32, address: usize, module: &mut Handle) -> i32;
}

/// The granularity of allocations, at a multiple of which a view of a file must start.
pub(crate) fn page_size() -> usize {
    1 << 16
}

pub(super) fn map_zeroed(size: usize) -> Option<NonNull<u8>> {
    const MEM_COMMIT_AND_RESERVE: u32 = 0x3000;
    NonNull::new(VirtualAlloc(None, size, MEM_COMMIT_AND_RESERVE, PAGE_READWRITE))
}

/// Maps `size` bytes of `file` for good. The system writes them out however the process ends.
pub(crate) fn map_shared(
    file: &File,
    offset: usize,
    size: usize,
) -> io::Result<&'static [AtomicU64]> {
    const FILE_MAP_WRITE: u32 = 2;
    // SAFETY: the handles are open. A view keeps its mapping alive, and is aligned to a page.
    unsafe {
        let mapping = CreateFileMappingW(file.as_raw_handle(), None, PAGE_READWRITE, 0, 0, None);
        let mapping = OwnedHandle::try_from(mapping).map_err(|_| io::Error::last_os_error())?;
        let (high, low) = ((offset as u64 >> 32) as u32, offset as u32);
        let start = MapViewOfFile(mapping.as_raw_handle(), FILE_MAP_WRITE, high, low, size);
        check(!start.is_null())?;
        Ok(std::slice::from_raw_parts(start, size / size_of::<AtomicU64>()))
    }
}

/// Makes `FreeLibrary` leave the library at `address` in memory, unless this code is in it too.
pub(crate) fn keep_loaded(address: usize) {
    const PIN: u32 = 1;
    const UNCHANGED_REFCOUNT: u32 = 2;
    const FROM_ADDRESS: u32 = 4;
    static HERE: u8 = 0;
    let module_at = |address, flag| {
        let mut module = ptr::null_mut();
        GetModuleHandleExW(FROM_ADDRESS | flag, address, &mut module);
        module
    };
    super::keeping_errno(|| {
        let own = module_at((&raw const HERE).addr(), UNCHANGED_REFCOUNT);
        if module_at(address, UNCHANGED_REFCOUNT) != own {
            module_at(address, PIN);
        }
    });
}

fn check(has_succeeded: bool) -> io::Result<()> {
    if has_succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

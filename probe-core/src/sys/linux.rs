//! What only Linux tells: about loaded files, thread-locals and the children of a thread.

use std::ffi::{c_int, c_uint};

/// ELF's program header.
#[cfg(target_pointer_width = "64")]
#[repr(C)]
#[allow(dead_code, reason = "which fields are read depends on the build")]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_size: usize,
    memory_size: usize,
    alignment: usize,
}

#[cfg(target_pointer_width = "32")]
#[repr(C)]
#[allow(dead_code, reason = "which fields are read depends on the build")]
struct Segment {
    kind: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_size: usize,
    memory_size: usize,
    flags: u32,
    alignment: usize,
}

/// The distance from the thread pointer to the thread-local at `address`, if that is one of the
/// executable's. Those lie right beside the thread pointer; a shared library's may lie anywhere.
#[cfg(all(
    any(debug_assertions, probe_recording),
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(any(probe_portable, miri))
))]
pub(crate) fn offset_in_every_thread(address: usize) -> Option<i32> {
    use std::ptr::NonNull;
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
    let pointer: usize;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the first word of a thread's control block is its own address.
    let block = unsafe {
        std::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly));
        pointer - (own.memory_size + own.alignment)..pointer
    };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it only reads a register. The block follows a header of two words, or its alignment.
    let block = unsafe {
        std::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem));
        pointer..pointer + own.alignment.max(16) + own.memory_size
    };
    block.contains(&address).then(|| address.wrapping_sub(pointer).cast_signed().try_into().ok())?
}

/// Makes `dlclose` leave the shared library at `address` in memory, unless this code is in it too.
/// Only constructors may call it. musl never unloads a library.
pub(crate) fn keep_loaded(_address: usize) {
    #[cfg(all(target_env = "gnu", not(any(target_feature = "crt-static", miri))))]
    loader::keep_loaded(_address);
}

#[cfg(all(target_env = "gnu", not(any(target_feature = "crt-static", miri))))]
mod loader {
    use super::Segment;
    use std::ffi::{c_char, c_int, c_void};
    use std::ops::Range;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const PT_LOAD: u32 = 1;
    const RTLD_LAZY: c_int = 1;
    const RTLD_NOLOAD: c_int =
        if cfg!(any(target_arch = "mips", target_arch = "mips64")) { 8 } else { 4 };
    const RTLD_NODELETE: c_int = 0x1000;

    /// The start of `dl_phdr_info`.
    #[repr(C)]
    struct LoadedFile {
        base: usize,
        name: *const c_char,
        segments: *const Segment,
        segment_count: u16,
    }

    struct Search {
        address: usize,
        found: Option<(Range<usize>, *const c_char)>,
    }

    #[expect(improper_ctypes, reason = "C only passes the search on")]
    unsafe extern "C" {
        safe fn dl_iterate_phdr(
            visit: extern "C" fn(&LoadedFile, usize, &mut Search) -> c_int,
            search: &mut Search,
        ) -> c_int;
        fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    }

    /// The addresses of the file that was last dealt with.
    static KNOWN: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

    pub(super) fn keep_loaded(address: usize) {
        if KNOWN[0].load(Relaxed) <= address && address < KNOWN[1].load(Relaxed) {
            return;
        }
        let mut search = Search { address, found: None };
        dl_iterate_phdr(visit, &mut search);
        let Some((addresses, name)) = search.found else { return };
        KNOWN[0].store(addresses.start, Relaxed);
        KNOWN[1].store(addresses.end, Relaxed);
        if !addresses.contains(&KNOWN.as_ptr().addr()) {
            // SAFETY: the name is the loader's own for a file that is loaded, so no code runs.
            crate::sys::keeping_errno(|| unsafe {
                dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)
            });
        }
    }

    extern "C" fn visit(file: &LoadedFile, _size: usize, search: &mut Search) -> c_int {
        // SAFETY: the loader gives the address and the number of the file's headers.
        let all = unsafe { std::slice::from_raw_parts(file.segments, file.segment_count.into()) };
        // They are in order of address.
        let mut loaded = all.iter().filter(|segment| segment.kind == PT_LOAD);
        let Some((first, last)) = loaded.clone().next().zip(loaded.next_back()) else { return 0 };
        let at = |address: usize| file.base.wrapping_add(address);
        let addresses = at(first.address)..at(last.address + last.memory_size);
        search.found = addresses.contains(&search.address).then_some((addresses, file.name));
        search.found.is_some().into()
    }
}

/// Whether the calling thread itself started the process `child`, which nobody has collected yet.
pub(crate) fn is_child_of_this_thread(child: c_int) -> bool {
    const P_PID: c_int = 1;
    const WNOHANG: c_int = 1;
    const WEXITED: c_int = 4;
    const WNOWAIT: c_int = 0x100_0000;
    const WNOTHREAD: c_int = 0x2000_0000;
    unsafe extern "C" {
        safe fn waitid(kind: c_int, id: c_uint, info: &mut [u64; 16], options: c_int) -> c_int;
    }
    waitid(P_PID, child as c_uint, &mut [0; 16], WEXITED | WNOHANG | WNOWAIT | WNOTHREAD) == 0
}

pub(crate) fn at_exit(call: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(call: extern "C" fn()) -> c_int;
    }
    atexit(call);
}

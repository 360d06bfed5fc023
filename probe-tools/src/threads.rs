//! Numbers the threads that tools see, from 1, and names them.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// std's own ids cannot be read while a thread starts or ends, and have no stable number.
pub(crate) fn number() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: Cell<u32> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(LAST.fetch_add(1, Relaxed) + 1);
    }
    NUMBER.get()
}

/// Its name is the system's, because `std::thread::current` may abort while a thread ends.
#[derive(Clone, Copy)]
pub(crate) struct Thread {
    pub(crate) number: u32,
    name: [u8; 32],
}

impl Thread {
    pub(crate) fn current() -> Self {
        Self { number: number(), name: system_name() }
    }

    pub(crate) fn name(&self) -> String {
        CStr::from_bytes_until_nul(&self.name).unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn system_name() -> [u8; 32] {
    let mut name = [0; 32];
    // SAFETY: the thread is alive, and the buffer has the size given.
    unsafe { libc::pthread_getname_np(libc::pthread_self(), name.as_mut_ptr().cast(), name.len()) };
    name
}

#[cfg(windows)]
fn system_name() -> [u8; 32] {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThread() -> isize;
        fn GetThreadDescription(thread: isize, text: &mut *const u16) -> i32;
        fn LocalFree(memory: *const u16) -> isize;
    }
    let (mut name, mut text) = ([0; 32], std::ptr::null());
    // SAFETY: the system gives a text that ends in a zero, and that the caller frees.
    unsafe {
        if GetThreadDescription(GetCurrentThread(), &mut text) >= 0 {
            let units = (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0);
            let mut room = &mut name[..31];
            for character in char::decode_utf16(units).flatten() {
                let _ = std::io::Write::write_fmt(&mut room, format_args!("{character}"));
            }
            LocalFree(text);
        }
    }
    name
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple", windows)))]
fn system_name() -> [u8; 32] {
    [0; 32]
}

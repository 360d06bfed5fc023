//! Does some last work when the process exits, while its other threads are still there.

/// Call it once. `work` must not unwind, and may be called twice.
pub fn at_exit(work: extern "C" fn()) {
    // SAFETY: it takes only a function.
    unsafe { libc::atexit(work) };
    #[cfg(windows)]
    windows::before_exit_process(work);
}

/// Here `std::process::exit` calls `ExitProcess`, which runs none of the program's handlers. So the
/// program's own pointer to that function is made to lead here first.
#[cfg(windows)]
mod windows {
    use std::sync::OnceLock;

    type Exit = extern "system" fn(u32) -> !;

    static CHAIN: OnceLock<(extern "C" fn(), Exit)> = OnceLock::new();

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualProtect(start: *mut Exit, size: usize, new: u32, old: &mut u32) -> i32;
    }

    unsafe extern "C" {
        #[cfg_attr(target_arch = "x86", link_name = "\x01__imp__ExitProcess@4")]
        static mut __imp_ExitProcess: Exit;
    }

    extern "system" fn exit(code: u32) -> ! {
        let (work, exit) = CHAIN.wait();
        work();
        exit(code)
    }

    pub fn before_exit_process(work: extern "C" fn()) {
        const PAGE_READWRITE: u32 = 4;
        let (entry, mut before) = (&raw mut __imp_ExitProcess, 0);
        // SAFETY: the entry is in the table of imports, and `main` has not begun.
        unsafe {
            if CHAIN.set((work, entry.read())).is_ok()
                && VirtualProtect(entry, size_of::<Exit>(), PAGE_READWRITE, &mut before) != 0
            {
                entry.write_volatile(exit);
                VirtualProtect(entry, size_of::<Exit>(), before, &mut 0);
            }
        }
    }
}

//! Learns when a thread ends, so that its block can go to another.

pub(super) use version::watch;

/// A pthread key's destructor runs after Rust's thread-local ones, and allocates nothing.
#[cfg(all(unix, not(target_vendor = "apple")))]
mod version {
    use crate::sys::pthread::{Key, pthread_key_create, pthread_key_delete, pthread_setspecific};
    use std::ffi::c_void;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    const UNMADE: usize = usize::MAX;
    const DELETED: usize = usize::MAX - 1;

    /// Not a `OnceLock`, for which a forked child could wait for ever.
    static KEY: AtomicUsize = AtomicUsize::new(UNMADE);

    /// Threads that outlive an unloaded library must not call into it.
    #[used]
    #[unsafe(link_section = ".fini_array")]
    static DESTRUCTOR: extern "C" fn() = {
        extern "C" fn unload() {
            let key = KEY.swap(DELETED, SeqCst);
            if key < DELETED {
                // SAFETY: the key is this module's.
                unsafe { pthread_key_delete(key as Key) };
            }
        }
        unload
    };

    extern "C" fn thread_ends(_: *mut c_void) {
        crate::threads::attachment::detach();
    }

    /// Returns whether the thread may take a block.
    pub(in crate::threads) fn watch() -> bool {
        let mut new = 0;
        // SAFETY: `new` is valid for the write, and is deleted only if no thread has seen it.
        unsafe {
            if KEY.load(SeqCst) == UNMADE
                && pthread_key_create(&mut new, thread_ends) == 0
                && KEY.compare_exchange(UNMADE, new as usize, SeqCst, SeqCst).is_err()
            {
                pthread_key_delete(new);
            }
        }
        let key = KEY.load(SeqCst);
        // SAFETY: nothing follows the key's value, which must not be null.
        let is_set =
            key < DELETED && unsafe { pthread_setspecific(key as Key, std::ptr::dangling()) } == 0;
        // A process that is exiting needs no blocks back.
        is_set || KEY.load(SeqCst) == DELETED
    }
}

/// A pthread key's destructor would run after the loader has freed the thread-locals.
#[cfg(target_vendor = "apple")]
mod version {
    use std::cell::Cell;
    use std::ffi::c_void;

    unsafe extern "C" {
        fn _tlv_atexit(work: extern "C" fn(*mut c_void), argument: *mut c_void);
    }

    thread_local!(static IS_WATCHED: Cell<bool> = const { Cell::new(false) });

    extern "C" fn thread_ends(_: *mut c_void) {
        crate::threads::attachment::detach();
    }

    pub(in crate::threads) fn watch() -> bool {
        // The list must not grow while it runs, so a thread that attaches again keeps its block.
        if !IS_WATCHED.replace(true) {
            // SAFETY: a library that has thread-locals is never unloaded.
            unsafe { _tlv_atexit(thread_ends, std::ptr::null_mut()) };
        }
        true
    }
}

/// The loader calls this at the end of each thread, and nothing is allocated to ask for that.
#[cfg(windows)]
mod version {
    use std::ffi::c_void;

    /// The callbacks run in the order of their sections, and that of std is `.CRT$XLB`. With MinGW
    /// it frees every thread-local, so ours must come first.
    #[used]
    #[cfg_attr(target_env = "msvc", unsafe(link_section = ".CRT$XLY"))]
    #[cfg_attr(not(target_env = "msvc"), unsafe(link_section = ".CRT$XLAB"))]
    static CALLBACK: extern "system" fn(*mut c_void, u32, *mut c_void) = {
        extern "system" fn notice(_: *mut c_void, reason: u32, _: *mut c_void) {
            const DLL_THREAD_DETACH: u32 = 3;
            if reason == DLL_THREAD_DETACH {
                crate::threads::attachment::detach();
            }
        }
        notice
    };

    pub(in crate::threads) fn watch() -> bool {
        // SAFETY: it reads a static, so that the linker keeps it.
        unsafe { (&raw const CALLBACK).read_volatile() };
        true
    }
}

#[cfg(not(any(unix, windows)))]
mod version {
    struct Watch;

    impl Drop for Watch {
        fn drop(&mut self) {
            crate::threads::attachment::detach();
        }
    }

    thread_local!(static WATCH: Watch = const { Watch });

    pub(in crate::threads) fn watch() -> bool {
        // A thread that attaches after its watch has gone keeps its block for good.
        let _ = WATCH.try_with(|_| ());
        true
    }
}

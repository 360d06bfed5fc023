//! Hands a stopped thread to a native debugger.

use std::io::Write;

/// Without a debugger, a trap would end the program.
#[inline(never)]
pub(super) fn into_native_debugger() {
    if system::is_debugged() {
        system::trap();
    } else {
        let _ = writeln!(std::io::stderr(), "probe: no native debugger is attached; going on");
    }
}

#[cfg(any(target_os = "linux", target_os = "android"))]
mod system {
    pub(super) fn is_debugged() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:"));
        tracer.is_some_and(|tracer| tracer.trim() != "0")
    }

    pub(super) fn trap() {
        // SAFETY: it takes no pointers.
        unsafe { libc::raise(libc::SIGTRAP) };
    }
}

#[cfg(target_os = "macos")]
mod system {
    pub(super) fn is_debugged() -> bool {
        const PROC_FLAG_TRACED: u32 = 2;
        // SAFETY: zeros are a valid `proc_bsdinfo`, which has the size given.
        unsafe {
            let mut about: libc::proc_bsdinfo = std::mem::zeroed();
            let (place, size) = ((&raw mut about).cast(), size_of_val(&about) as libc::c_int);
            libc::proc_pidinfo(libc::getpid(), libc::PROC_PIDTBSDINFO, 0, place, size);
            about.pbi_flags & PROC_FLAG_TRACED != 0
        }
    }

    pub(super) fn trap() {
        // SAFETY: it takes no pointers.
        unsafe { libc::raise(libc::SIGTRAP) };
    }
}

#[cfg(windows)]
mod system {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn IsDebuggerPresent() -> i32;
        #[link_name = "DebugBreak"]
        pub(super) safe fn trap();
    }

    pub(super) fn is_debugged() -> bool {
        IsDebuggerPresent() != 0
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_os = "macos", windows)))]
mod system {
    pub(super) fn is_debugged() -> bool {
        false
    }

    pub(super) fn trap() {}
}

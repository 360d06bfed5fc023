//! Swaps this process's standard streams, which its children inherit.

pub use system::*;

#[cfg(unix)]
mod system {
    pub use libc::{STDERR_FILENO as STDERR, STDIN_FILENO as STDIN, STDOUT_FILENO as STDOUT};
    use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
    use std::{fs::File, io};

    pub const NOWHERE: &str = "/dev/null";

    pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    pub fn replace(stream: RawFd, new: impl Into<OwnedFd>) -> io::Result<()> {
        // SAFETY: it takes no pointers, and a standard stream has no owner that could close it twice.
        let result = unsafe { libc::dup2(new.into().as_raw_fd(), stream) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsHandle, IntoRawHandle, OwnedHandle};
    use std::{fs::File, io};
    use windows_sys::Win32::Foundation::CloseHandle;
    use windows_sys::Win32::System::Console::{GetStdHandle, STD_HANDLE, SetStdHandle};
    pub use windows_sys::Win32::System::Console::{
        STD_ERROR_HANDLE as STDERR, STD_INPUT_HANDLE as STDIN, STD_OUTPUT_HANDLE as STDOUT,
    };

    pub const NOWHERE: &str = "NUL";

    pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    pub fn replace(stream: STD_HANDLE, new: impl Into<OwnedHandle>) -> io::Result<()> {
        let all = [STDIN, STDOUT, STDERR];
        // SAFETY: std asks for a stream's handle at each use. Two streams may share one.
        unsafe {
            let old = GetStdHandle(stream);
            if SetStdHandle(stream, new.into().into_raw_handle()) == 0 {
                return Err(io::Error::last_os_error());
            }
            if all.iter().all(|&other| GetStdHandle(other) != old) {
                CloseHandle(old);
            }
        }
        Ok(())
    }
}

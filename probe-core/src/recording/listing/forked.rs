//! Lists the tests in a fork of the program.

use super::{MOST_SECONDS, Main, is_there};
use crate::recording::output::{Output, create_whole};
use crate::recording::process;
use std::ffi::{c_int, c_uint};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

unsafe extern "C" {
    fn fork() -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    safe fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn alarm(seconds: c_uint) -> c_uint;
    safe fn _exit(code: c_int) -> !;
}

/// The child calls `finish` last, and leaves no list if that fails.
pub(super) unsafe fn list(main: Main, path: &str, finish: impl Fn() -> bool) -> io::Result<()> {
    if is_there(path) {
        return Ok(());
    }
    // SAFETY: the caller vouches for `main`.
    create_whole(path, |output| unsafe { list_in_child(main, &output, finish) })
}

unsafe fn list_in_child(main: Main, output: &Output, finish: impl Fn() -> bool) -> io::Result<()> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    // SAFETY: the child only lists, and ends without returning.
    let child = unsafe { fork() };
    if child == 0 {
        alarm(MOST_SECONDS);
        process::leave_run();
        let words = [c"test", c"--list", c"--format=terse"].map(|word| word.as_ptr());
        let arguments = [words[0], words[1], words[2], std::ptr::null()];
        // SAFETY: the descriptors are open, and the arguments are C strings that outlive the call.
        unsafe {
            if dup2(output.file.as_raw_fd(), 1) < 0 || dup2(nowhere.as_raw_fd(), 2) < 0 {
                _exit(1);
            }
            #[cfg(target_vendor = "apple")]
            replace_arguments(words.len() as c_int, arguments.as_ptr());
            let has_listed = main(words.len() as c_int, arguments.as_ptr()) == 0;
            _exit(if has_listed && finish() { 0 } else { 1 });
        }
    }
    let mut status = 0;
    if child > 0 && waitpid(child, &mut status, 0) == child && status == 0 {
        Ok(())
    } else {
        Err(io::ErrorKind::Other.into())
    }
}

/// Here std asks the system for the arguments, and ignores those of `main`.
#[cfg(target_vendor = "apple")]
unsafe fn replace_arguments(count: c_int, arguments: *const *const std::ffi::c_char) {
    unsafe extern "C" {
        safe fn _NSGetArgc() -> *mut c_int;
        safe fn _NSGetArgv() -> *mut *const *const std::ffi::c_char;
    }
    // SAFETY: both are the addresses of variables, and this process has one thread.
    unsafe { (*_NSGetArgc(), *_NSGetArgv()) = (count, arguments) };
}

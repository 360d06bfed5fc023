//! Learns which tests a test program holds, without starting it a second time.
//!
//! Before the program's own constructors run, a forked child calls libtest's `main` with `--list`.
//! So the constructors run once, in the folder and the environment that Cargo gave the program.

use super::output::{Output, create_whole};
use super::{folder, maps, process};
use crate::sys::StackText;
use std::ffi::{c_char, c_int, c_uint};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;

/// The C entry point of a program.
pub type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;

/// A child inherits the locks of any thread that a shared library has started, and may hang.
const MOST_SECONDS: c_uint = 60;

unsafe extern "C" {
    fn fork() -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    safe fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn alarm(seconds: c_uint) -> c_uint;
    safe fn _exit(code: c_int) -> !;
}

pub(crate) struct TestList {
    pub(crate) name: u64,
    /// Whether probes run under libtest's own code, as those of a global allocator do.
    pub(crate) harness_runs_probes: bool,
}

/// Writes the list of this program's tests, unless an earlier process has. Without a list, what
/// the tests count is only unattributed. `has_counted` tells whether its thread has run a probe.
///
/// # Safety
///
/// `main` must be that of a program with libtest's harness, and must not have been called.
pub(crate) unsafe fn list_tests(main: Main, has_counted: fn() -> bool) -> io::Result<TestList> {
    let (folder, name) = (folder().ok_or(io::ErrorKind::Unsupported)?, maps::program_key());
    let [mut path, mut marker] = [StackText::EMPTY; 2];
    let path = path.set(format_args!("{folder}/{name:016x}.tests"))?;
    let marker = marker.set(format_args!("{path}.counted"))?;
    if !fs::exists(path)? {
        let finish = || !has_counted() || File::create(marker).is_ok();
        // SAFETY: the caller vouches for `main`.
        create_whole(path, |output| unsafe { list_in_child(main, &output, finish) })?;
    }
    Ok(TestList { name, harness_runs_probes: fs::exists(marker)? })
}

/// The child calls `finish` last, and fails if that does.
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
unsafe fn replace_arguments(count: c_int, arguments: *const *const c_char) {
    unsafe extern "C" {
        safe fn _NSGetArgc() -> *mut c_int;
        safe fn _NSGetArgv() -> *mut *const *const c_char;
    }
    // SAFETY: both are the addresses of variables, and this process has one thread.
    unsafe { (*_NSGetArgc(), *_NSGetArgv()) = (count, arguments) };
}

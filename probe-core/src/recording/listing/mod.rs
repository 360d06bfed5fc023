//! Learns which tests a test program holds, without running its constructors a second time.
//!
//! Before those run, a child calls libtest's `main` with `--list`. So they run once, in the folder
//! and the environment that Cargo gave the program.

#[cfg_attr(unix, path = "forked.rs")]
#[cfg_attr(windows, path = "spawned.rs")]
mod child;

use super::{folder, maps};
use crate::sys::{self, StackText};
use std::ffi::{c_char, c_int};
use std::io;

/// The C entry point of a program.
pub type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;

/// A child may hang, as on a lock that a shared library's thread held when it was forked.
const MOST_SECONDS: u32 = 60;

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
    let finish = || !has_counted() || sys::create_new(marker).is_ok() || is_there(marker);
    // SAFETY: the caller vouches for `main`.
    unsafe { child::list(main, path, finish) }?;
    Ok(TestList { name, harness_runs_probes: sys::exists(marker)? })
}

fn is_there(path: &str) -> bool {
    sys::exists(path).unwrap_or(false)
}

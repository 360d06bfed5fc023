//! Lists the tests in a second process of the program, which knows itself by its command line.

use super::{MOST_SECONDS, Main, is_there};
use crate::recording::output::create_whole;
use crate::recording::process;
use crate::sys;
use std::io;
use std::time::Duration;

const COMMAND_LINE: &str = "cargo-probe-lister --list --format=terse";

/// The child calls `finish` last, and leaves no list if that fails.
pub(super) unsafe fn list(main: Main, path: &str, finish: impl Fn() -> bool) -> io::Result<()> {
    if sys::has_command_line(COMMAND_LINE) {
        process::leave_run();
        let listed = create_whole(path, |output| {
            // SAFETY: the caller vouches for `main`. Here std asks the system for the arguments.
            let code = unsafe { sys::print_to(&output.file).map(|()| main(0, std::ptr::null())) }?;
            if code == 0 && finish() { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
        });
        sys::end_at_once(listed.is_err().into());
    }
    if !is_there(path) {
        sys::run_again(COMMAND_LINE, Duration::from_secs(MOST_SECONDS.into()))?;
    }
    sys::metadata(path).map(drop)
}

//! `debug` and `dap`: one session, which lives in this process, under a prompt or an editor.

mod breakpoints;
mod channel;
pub mod dap;
mod flags;
mod launch;
#[cfg_attr(unix, path = "program/unix.rs")]
#[cfg_attr(windows, path = "program/windows.rs")]
mod program;
mod prompt;
mod session;
mod sources;

pub use prompt::debug;

use std::fmt::Display;
use std::io::Write;

/// A closed stdout must not end the program.
fn say(text: impl Display) {
    let mut stdout = std::io::stdout();
    let _ = write!(stdout, "{text}").and_then(|()| stdout.flush());
}

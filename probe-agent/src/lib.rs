//! What `cargo probe trace`, `profile` and `debug` link into the user's programs. Its API is for
//! that command alone, and changes without notice.
//!
//! The command uses this crate twice. It depends on it for the [`protocol`]. It also carries the
//! sources, and compiles them for the user's programs with `--cfg probe_in_program`, which adds
//! the constructor and the symbols that only those programs may have.
#![doc(hidden)]

mod debug;
mod exit;
pub mod protocol;
mod session;
mod signals;

pub use session::answer_question;

// Without a priority, it runs after the constructors of the program's own crate.
#[used]
#[cfg_attr(
    all(probe_in_program, target_vendor = "apple"),
    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
)]
#[cfg_attr(all(probe_in_program, windows), unsafe(link_section = ".CRT$XCV"))]
#[cfg_attr(
    all(probe_in_program, not(any(windows, target_vendor = "apple"))),
    unsafe(link_section = ".init_array")
)]
static START: extern "C" fn() = session::start;

type Failure = Box<dyn std::error::Error + Send + Sync>;

//! The code that `trace`, `profile` and `debug` link into the user's programs.
//!
//! These files are the sources of a crate that is built apart, where they can name only std,
//! probe-core and probe-tools. They are a module here too, so both sides share one protocol.

#[cfg(unix)]
pub mod debug;
pub mod request;
pub mod session;
pub mod signals;
